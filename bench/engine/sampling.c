/* The entries that time a kernel: the pilot, which chooses how to sample it, and the rounds. */
#include <string.h>

#include "measure.h"

#define SAMPLE_US 4   /* Short, so that most samples miss whatever disturbs the core. */
#define ROUND_US 2000 /* What a round of long iterations aims to spend on samples. */
#define SAMPLES 15

double work_amount(const struct subject *subject, const char *unit)
{
    for (size_t i = 0; i < MAX_WORK_UNITS; i++)
        if (strcmp(subject->work[i].unit, unit) == 0)
            return subject->work[i].amount;
    return MISSING;
}

double subject_operations(const struct subject *subject, uint64_t iterations)
{
    const struct bc_snippet_ *snippet = subject->kernel->snippet;
    double declared = work_amount(subject, "ops");

    return (double)iterations * (snippet ? (double)snippet->copies : 1) *
           (IS_MISSING(declared) ? 1 : declared);
}

uint64_t fixed_iterations(const struct bc_kernel_ *kernel)
{
    if (kernel_attribute(kernel, BC_ONCE_) || (kernel->snippet && !kernel->snippet->has_loop))
        return 1;
    return (uint64_t)kernel_number(kernel, BC_ITERATIONS_, 0);
}

uint64_t iterations_to_fill(const struct subject *subject, uint64_t ticks)
{
    uint64_t fixed = fixed_iterations(subject->kernel);

    return fixed ? fixed : 1 + (uint64_t)MIN((double)ticks / subject->iteration_ticks, 0x1p40);
}

static void choose_method(const struct measurement *m, struct subject *subject, uint64_t slow_ticks)
{
    const struct bc_kernel_ *kernel = subject->kernel;
    bool fits = subject->iteration_ticks <= (double)ticks_in(m, SAMPLE_US);

    subject->iterations = iterations_to_fill(subject, ticks_in(m, SAMPLE_US));
    subject->paired = kernel->snippet || kernel_attribute(kernel, BC_ITERATIONS_) || fits;
    subject->paired &= kernel->snippet || !kernel_attribute(kernel, BC_ONCE_);

    double pair =
        subject->iteration_ticks * (double)subject->iterations * (subject->paired ? 3 : 1);
    double affordable = (double)ticks_in(m, ROUND_US) / pair;
    int64_t samples = kernel_number(kernel, BC_SAMPLES_, (int64_t)MIN(affordable, SAMPLES) | 1);
    subject->samples = (unsigned)job_number(m->what->job, KEY_SAMPLES, samples);
    subject->warm_ups = pair > (double)slow_ticks ? 0 : subject->samples < SAMPLES ? 1 : 2;
    subject->warm_ups = (unsigned)kernel_number(kernel, BC_WARM_UPS_, subject->warm_ups);
}

bool entry_pilot(struct measurement *m, struct subject *subject, struct ending *ending)
{
    struct order *order = entry_new_order(m, subject, TASK_PILOT);
    const struct report *report = &bc_mailbox.report;
    uint64_t slow_ticks = ticks_in(m, MIN(order->timeout_ms * 1000 / 8, 250000));

    order->iterations = fixed_iterations(subject->kernel);
    order->sample_ticks = ticks_in(m, SAMPLE_US);
    order->slow_ticks = slow_ticks;
    entry_make(m, &(struct counting){.pmu = m->pmu}, ending);
    memcpy(subject->work, report->work, sizeof subject->work);
    if (ending->status != STATUS_OK)
        return false;

    subject->iteration_ticks = (double)MAX(report->ticks, 1) / (double)MAX(report->iterations, 1);
    choose_method(m, subject, slow_ticks);
    return true;
}

/* Energy is updated about once a millisecond, so its samples have to be long. */
static const char *stretch(const struct measurement *m, const struct subject *subject,
                           unsigned span_ms, struct order *order)
{
    uint64_t span = ticks_in(m, span_ms * UINT64_C(1000));

    order->iterations = iterations_to_fill(subject, span);
    if (!kernel_attribute(subject->kernel, BC_SAMPLES_)) {
        order->samples = 1;
        order->warm_ups = 0;
    }
    order->timeout_ms += span_ms * UINT64_C(10);
    if ((double)order->iterations * subject->iteration_ticks < (double)span)
        return "this kernel fixes its iterations, and a sample is too short for this event";
    return NULL;
}

bool entry_round(struct measurement *m, const struct subject *subject, const struct pmu_pass *pass,
                 struct round *round, struct ending *ending)
{
    struct counting counting = {.pmu = m->pmu, .events = m->events, .pass = pass};
    struct order *order = entry_new_order(m, subject, TASK_SAMPLE);
    const struct report *report = &bc_mailbox.report;
    const char *too_short = pass->span_ms ? stretch(m, subject, pass->span_ms, order) : NULL;
    uint64_t iterations = order->iterations;
    bool reference = order->reference = m->estimating && pass == &m->passes[m->time_pass];

    struct pmu_undo undo;
    const char *refusal = msr_events_set_up(m, pass, &undo);
    const char *problem = entry_make(m, &counting, ending);
    pmu_restore(&port_hw, &undo);
    if (ending->status != STATUS_OK)
        return false;
    *round = (struct round){
        .aggregate = stats_aggregate_named(kernel_attribute(subject->kernel, BC_AGGREGATE_)),
        .operations = subject_operations(subject, iterations),
    };
    round_reduce(&counting, report->samples, reference, m->scratch, round);
    round->not_counted = refusal ? refusal : problem ? problem : too_short;
    m->dropped_smi += report->dropped_smi;
    m->dropped_nmi += report->dropped_nmi;
    m->smis_unwatched |= order->reads.smi_kind == PMU_SMI_UNKNOWN;
    return true;
}
