/* What the engine asks of a processor: who it is, its clock, its counters and its controls. */
#ifndef PMU_PMU_H
#define PMU_PMU_H

#include "hw.h"

#define PMU_TEXT 160 /* Room for an event's name or a reason. */

/* Identity */

struct pmu_cache {
    unsigned level;
    const char *kind; /* "data", "code" or "unified" */
    uint64_t bytes;
};

enum pmu_maker { PMU_OTHER_MAKER, PMU_INTEL, PMU_AMD, PMU_HYGON, PMU_ZHAOXIN };

struct pmu_design;

struct pmu_cpu {
    char vendor[13], brand[49];
    unsigned family, model, stepping;
    const char *uarch; /* This core's design, such as "Golden Cove"; NULL if unknown. */
    const char *kind;  /* "performance", "efficiency", "low-power", or NULL if all are alike. */
    uint32_t kind_id;  /* Equal on two cores of a machine exactly if they are of one kind. */
    uint32_t apic_id;
    unsigned thread_bits; /* Low bits of the APIC ID that tell SMT siblings apart. */
    bool hypervisor, emulated, invariant_tsc;
    struct pmu_cache caches[6];
    unsigned cache_count;

    /* For pmu/ itself. */
    enum pmu_maker maker;
    const struct pmu_design *design; /* Never NULL. */
    uint32_t core_id;                /* Intel's core type and generation, as in leaf 0x1A. */
    uint32_t features[14];
};

/* Uses CPUID alone, so it also works in ring 3. */
void pmu_identify(const struct pmu_hw *hw, struct pmu_cpu *cpu);

/* `name` is an instruction set as the compilers' target attribute spells it: "avx2", "sse4.2". */
bool pmu_feature_is_known(const char *name);
bool pmu_has_feature(const struct pmu_cpu *cpu, const char *name);

/* The clock */

struct pmu_clock {
    uint64_t tsc_hz; /* 0 if nothing gave a rate. */
    const char *source;
    bool doubtful; /* Two sources disagree. */
    struct {
        const char *source;
        uint64_t hz;
    } readings[8];
    unsigned reading_count;
};

/* Asks CPUID, the MSRs and each timer (a few milliseconds each; every wait is bounded). */
void pmu_find_clock(const struct pmu_hw *hw, const struct pmu_cpu *cpu,
                    const struct pmu_timer *const *timers, size_t timer_count,
                    struct pmu_clock *clock);

/* Counters */

#define PMU_MAX_PMCS 20 /* Counters read by RDPMC in one pass. */
#define PMU_MAX_MSRS 8  /* MSRs read in one pass. */
#define PMU_MAX_READS (PMU_MAX_PMCS + PMU_MAX_MSRS)

/* One core's counters and sensors. */
struct pmu {
    struct pmu_cpu cpu;
    unsigned version, general_width, fixed_width;
    uint32_t general, fixed; /* Bitmaps of the counters that may be used. */
    struct {
        char counter[16]; /* "general 3", "fixed 1" */
        const char *reason;
        bool broken; /* It failed its test, rather than being taken or having a known erratum. */
    } rejected[PMU_MAX_PMCS];
    unsigned rejected_count;
    const char *no_counters; /* Why there are none, else NULL. */
    bool microcode_known;
    uint32_t microcode;

    /* For pmu/ itself. */
    struct pmu_layout {
        uint32_t select, count, stride; /* General counter 0's MSRs, and the step to the next. */
        uint32_t fixed_count, fixed_stride;
        uint32_t global_control, global_clear; /* 0 if there are none. */
        bool narrow_writes;                    /* A write to a count keeps 32 bits. */
    } layout;
    uint64_t select_bits;    /* What an event may set in a select. */
    uint32_t missing_events; /* Architectural events, by their bit in leaf 0xA. */
    uint64_t held;           /* The counters that firmware uses. */
    bool proved;             /* By pmu_probe(), so MSRs are within reach. */
    bool freezes_in_smm, has_smi_msr, hwp_was_on;
    double joules_per_count; /* 0 if energy cannot be read. */
};

/* Identifies the calling core and proves each counter. Leaves every register as it was. */
void pmu_probe(const struct pmu_hw *hw, struct pmu *pmu);
/* Fills in what CPUID claims, unproved, for a port whose operating system owns the counters. */
void pmu_describe(const struct pmu_hw *hw, struct pmu *pmu);
/* Replaces the general counters that CPUID claimed with the `count` (at least 1) that an operating
 * system offers. It may offer some even though CPUID shows this program none. */
void pmu_set_general_counters(struct pmu *pmu, unsigned count);

/* Events */

#define PMU_MAX_GROUP 10 /* Events that one name, such as `topdown`, can stand for. */

enum pmu_role {
    PMU_PLAIN,
    PMU_CYCLES,
    PMU_PER_CYCLE, /* Is divided by cycles, which must therefore be in its pass. */
    PMU_TOPDOWN_INPUT,
    PMU_TOPDOWN_SHARE
};

struct pmu_event {
    char key[PMU_TEXT];    /* The canonical name: a metric's key. */
    char label[PMU_TEXT];  /* From `name=`; else empty. */
    char reason[PMU_TEXT]; /* Why this core cannot count it; empty if it can. */
    char encoding[64];     /* For the record. */
    bool internal;         /* Only an input of pmu_derive(); not reported. */
    double scale;          /* Units per count: 1, or joules for energy. */
    const char *unit;      /* "J", or NULL for a count. */
    bool is_msr;           /* Read by RDMSR, not from a counter. */
    uint64_t config;       /* Event select without ring and enable bits, as perf's `config`. */
    uint64_t filter;       /* Value of its offcore or frontend MSR, as perf's `config1`. */

    /* For pmu/ itself. */
    uint64_t counters; /* Where it may be counted: bit i is general i, bit 32 + i is fixed i. */
    uint32_t msr;      /* If is_msr. */
    uint8_t filters;   /* The MSRs of which any one may hold `filter`; see enum pmu_filter. */
    bool alone;        /* No other general counter may run. */
    bool paired;       /* Also takes the next counter (AMD's merge). */
    bool spares_one;   /* Its pass must leave a general counter over, for SMIs. */
    bool must_move;    /* An MSR that stands still is not implemented. */
    enum pmu_role role;
    unsigned part; /* Which top-down input or share. */
};

/* Is this an event on any processor? If not, says why, with suggestions for a misspelt name. */
bool pmu_check_event(const char *text, char *error, size_t error_size);
/* Turns a name that passed pmu_check_event() into this core's events; returns how many (>= 1). */
size_t pmu_resolve(const struct pmu *pmu, const char *text, struct pmu_event out[PMU_MAX_GROUP]);
/* Confines a resolved event to one counter, and to passes in which SMIs are seen if they can be, so
 * that a wrong count is that counter's fault. False if it cannot count the event. */
bool pmu_pin_event(const struct pmu *pmu, struct pmu_event *event, bool fixed, unsigned index);

/* Passes */

/* The events that are counted at one time. */
struct pmu_pass {
    struct pmu_slot {
        size_t event;     /* Index into the scheduled events. */
        bool companion;   /* A repeat of `cycles`, here only so that a ratio has one pass. */
        char counter[16]; /* "general 3", "fixed 1", "msr 0x611" */
        uint8_t place;    /* The counter's bit, as in pmu_event.counters. */
        uint8_t filter;   /* The enum pmu_filter in use, if the event has filters. */
    } slots[PMU_MAX_READS];
    size_t count;
    unsigned span_ms; /* If not 0, a shorter sample means nothing (energy). */
};

/* Packs events with distinct keys into at most `count` passes and returns how many. An event that
 * fits nowhere gets a reason. */
size_t pmu_schedule(const struct pmu *pmu, struct pmu_event *events, size_t count,
                    struct pmu_pass *passes);

/* What the sampler does around each sample. None of it faults. */
struct pmu_reads {
    uint32_t pmcs[PMU_MAX_PMCS]; /* RDPMC indices; a reading holds these, then the MSRs. */
    uint32_t msrs[PMU_MAX_MSRS];
    unsigned pmc_count, msr_count;
    enum { PMU_SMI_UNKNOWN, PMU_SMI_BY_MSR, PMU_SMI_BY_PMC } smi_kind;
    uint32_t smi_index; /* The MSR or RDPMC index of the SMI count. */
};

/* Registers that were changed, with their old values. Each call that takes one starts it anew. */
struct pmu_undo {
    struct {
        uint32_t msr;
        uint64_t value;
    } saved[96];
    unsigned count;
};

/* Programs a pass (`pass->count` may be 0: SMIs alone). Returns NULL, or why it could not, with
 * nothing left changed. */
const char *pmu_start(const struct pmu_hw *hw, const struct pmu *pmu,
                      const struct pmu_event *events, const struct pmu_pass *pass,
                      struct pmu_reads *reads, struct pmu_undo *undo);
/* Puts back what pmu_start(), pmu_start_profile() or pmu_apply_controls() changed. */
void pmu_restore(const struct pmu_hw *hw, struct pmu_undo *undo);
/* Turns the readings before and after one sample into one count per slot. */
void pmu_counts(const struct pmu *pmu, const struct pmu_event *events, const struct pmu_pass *pass,
                const uint64_t *before, const uint64_t *after, double *counts);
/* Marks an event absent if its MSR cannot be read, or its filter cannot be set, on the calling
 * core. Before scheduling. */
void pmu_prove_event(const struct pmu_hw *hw, const struct pmu *pmu, struct pmu_event *event);
/* Computes events that are formulas over others (top-down shares, 0 to 1) from one round's values,
 * indexed like `events`. Such events take no slot. */
void pmu_derive(const struct pmu *pmu, const struct pmu_event *events, size_t count,
                double *values);

/* Profiling */

/* What an overflow interrupt's handler does, in order, before it unmasks the APIC's LVTPC. */
struct pmu_rearm {
    struct {
        uint32_t msr;
        uint64_t value;
    } writes[4];
    unsigned count;
};

/* Makes `event` raise the counter interrupt every `period` counts. Returns NULL, or why not. */
const char *pmu_start_profile(const struct pmu_hw *hw, const struct pmu *pmu,
                              const struct pmu_event *event, uint32_t period,
                              struct pmu_rearm *rearm, struct pmu_undo *undo);

/* Sensors and controls */

struct pmu_sensors {
    bool has_activity, has_temperature, has_throttling;
    uint64_t aperf, mperf;
    double celsius;
    bool throttled;
};

void pmu_read_sensors(const struct pmu_hw *hw, const struct pmu *pmu, struct pmu_sensors *sensors);

enum pmu_prefetch { PMU_PREFETCH_AS_FOUND, PMU_PREFETCH_ON, PMU_PREFETCH_OFF };
enum pmu_frequency { PMU_FREQUENCY_FIRMWARE, PMU_FREQUENCY_BASE, PMU_FREQUENCY_MAX };

#define PMU_MAX_CONTROLS 3

struct pmu_control {
    const char *name, *wanted; /* "prefetch", "off" */
    bool applied;              /* Written and read back. */
    bool until_reset;          /* Part of it cannot be undone. */
    char detail[PMU_TEXT];     /* The registers and values, or why it was not applied. */
};

/* Returns how many of `out` were filled: one for each control that is not left as found. Call it
 * before any measurement: where LFENCE is not yet a fence, the last control makes it one. */
size_t pmu_apply_controls(const struct pmu_hw *hw, const struct pmu *pmu,
                          enum pmu_prefetch prefetch, enum pmu_frequency frequency,
                          struct pmu_control out[PMU_MAX_CONTROLS], struct pmu_undo *undo);

#endif
