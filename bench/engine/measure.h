/* Measuring one case: a pilot entry, a stepped one, the rounds, a comparison and a profile. */
#ifndef ENGINE_MEASURE_H
#define ENGINE_MEASURE_H

#include "cases.h"
#include "stats.h"

#define ALL_SAMPLES_HIT "every sample was hit by an SMI or an NMI"

/* A kernel, and how the pilot decided to sample it. */
struct subject {
    const struct bc_kernel_ *kernel;
    uint64_t iterations;
    bool paired;
    unsigned warm_ups, samples;
    double iteration_ticks;
    struct work work[MAX_WORK_UNITS];
};

/* What is known of one event. Each array has a value per round, and per operation. */
struct series {
    double *values;
    double *cycles; /* Counted in the same pass. */
    const char *counter;
};

enum phase { PHASE_PILOT, PHASE_STEP, PHASE_ROUNDS, PHASE_VERSUS, PHASE_PROFILE, PHASE_DONE };

struct measurement {
    const struct run_case *what;
    const struct machine *machine;
    const struct pmu *pmu;
    struct subject subject;
    unsigned rounds;
    enum phase phase;
    size_t entries; /* Made in this phase. */

    struct pmu_event *events;
    struct series *series;
    struct readings *readings; /* NULL unless the kernel asks for them. */
    size_t event_count;
    struct pmu_pass *passes;
    size_t pass_count;
    size_t time_pass; /* The one that gives ticks, and cycles if they are counted. */

    struct ending ending;
    double *ticks;
    double *estimates; /* Cycles by the reference chain; all missing unless `estimating`. */
    double *wide_typical, *wide_fastest; /* Likewise; see struct round. */
    bool estimating;
    unsigned chains_disagree, clustered; /* Rounds in which that was so. */
    double stepped;                      /* Instructions, or missing. */
    struct error not_stepped;
    struct trace *executions, *profile;
    double trace_divisor;
    uint32_t start, stop;

    struct {
        struct subject subject;
        double *ratios;
        double costs[2]; /* In the present block. */
        uint64_t random;
        bool other_first;
        struct error problem;
    } versus;
    struct pmu_event profile_event;
    const char *profile_source;
    struct error not_profiled;

    uint32_t apic_id;
    uint64_t page_bytes;
    unsigned dropped_smi, dropped_nmi;
    bool smis_unwatched;        /* In some pass. */
    struct pmu_sensors sensors; /* With aperf and mperf as differences. */
    struct pmu_control controls[PMU_MAX_CONTROLS];
    size_t control_count;
    char log[MAX_LOG + 1];
    size_t log_bytes;
    double seconds;

    double *scratch; /* For sorting, as nothing can be allocated on the core. */
};

/* measure.c */

/* Allocates all that the case will need. */
struct measurement *measurement_new(const struct run_case *what, const struct cores *cores);
/* Works on the case's core for a few seconds at most, plus one entry. False once it is done. */
bool measurement_advance(struct measurement *m);
void measurement_free(struct measurement *m);
/* Sorts a copy of a value per round into `scratch`, and returns how many are not missing. */
size_t sort_rounds(const struct measurement *m, const double *rounds);

/* event_list.c */

/* Resolves the events that the job, or else the kernel, asks for. */
void events_gather(struct measurement *m);
/* Adds one, unless its key is there already. */
void events_add(struct measurement *m, const struct pmu_event *event);
/* On the core: drops what cannot be read there and packs the rest into passes. */
void events_schedule(struct measurement *m);
/* The index of the event with this key, or -1. */
ptrdiff_t events_find(const struct measurement *m, const char *key);
bool events_counted(const struct measurement *m, const char *key);

/* entry.c */

/* Writes the mailbox's order, for the caller to adjust. */
struct order *entry_new_order(const struct measurement *m, const struct subject *subject,
                              enum task task);
/* Carries the order out. Returns NULL, or why the counters did not run. */
const char *entry_make(struct measurement *m, const struct counting *counting,
                       struct ending *ending);
uint64_t ticks_in(const struct measurement *m, uint64_t microseconds);

/* tracing.c */

void entry_step(struct measurement *m);
void entry_profile(struct measurement *m);

/* sampling.c */

/* One round of one pass, per operation. */
struct round {
    stats_aggregate *aggregate; /* Of the samples of one length. */
    double operations;          /* By which the two lengths differ. */
    double ticks, estimate, counts[PMU_MAX_READS];
    double wide_typical, wide_fastest; /* CHAIN_WIDE, in cycles per add of one of its chains. */
    bool chains_disagree, clustered;
    const char *not_counted;
};

/* Each makes one entry, and returns false unless it ended well. */
bool entry_pilot(struct measurement *m, struct subject *subject, struct ending *ending);
bool entry_round(struct measurement *m, const struct subject *subject, const struct pmu_pass *pass,
                 struct round *round, struct ending *ending);

double work_amount(const struct subject *subject, const char *unit);
/* The operations by which the two samples of a pair differ. */
double subject_operations(const struct subject *subject, uint64_t iterations);
/* N, if the kernel leaves no choice; else 0. */
uint64_t fixed_iterations(const struct bc_kernel_ *kernel);
uint64_t iterations_to_fill(const struct subject *subject, uint64_t ticks);

/* round.c */

#define ROUND_SCRATCH ((size_t)2 * MAX_SAMPLES * (PMU_MAX_READS + 1))
/* Turns the samples in the mailbox into a round whose aggregate and operations are set. */
void round_reduce(const struct counting *counting, unsigned samples, bool reference,
                  double *scratch, struct round *round);

/* readings.c */

void readings_allocate(struct measurement *m);
/* Takes them from the mailbox, after entry_round(). */
void readings_keep(struct measurement *m, const struct pmu_pass *pass, const struct round *round);
/* Adds them to the metric of an event or, for an `index` of event_count, to that of ticks. */
void readings_write(const struct measurement *m, size_t index, struct text *out);
void readings_free(struct measurement *m);

/* msr_writes.c */

bool msr_events_check(const struct bc_attribute_ *attribute, struct error *error);
void msr_events_gather(struct measurement *m);
/* The writes that an event needs, as text; NULL unless it is a BC_MSR_EVENT. */
const char *msr_events_writes(const struct measurement *m, size_t event);
/* Makes the writes of a pass. Returns NULL, or why it could not, with nothing left changed. */
const char *msr_events_set_up(const struct measurement *m, const struct pmu_pass *pass,
                              struct pmu_undo *undo);

/* selftest.c. These leave all kernels but the selftest's alone. */

/* Replaces the gathered events, and ends a case that cannot be judged here. */
void selftest_prepare(struct measurement *m);
/* On the core, after the last entry. */
void selftest_judge(struct measurement *m);

/* metrics.c and result.c: adding to a `result` line. */

void metrics_write(const struct measurement *m, struct text *out);
void versus_write(const struct measurement *m, struct text *out);
void result_write(const struct measurement *m, struct text *out);

#endif
