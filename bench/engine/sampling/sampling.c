/* The entries that time a kernel: the pilot, which chooses how to sample it, and the rounds. */
#include "engine/sampling/sampling.h"

#include "engine/base/macros.h"
#include "engine/base/stats.h"
#include "engine/catalog/kernels.h"
#include "engine/entry/msr_events.h"
#include "engine/plan/keys.h"
#include "engine/plan/plan.h"
#include "engine/port/mailbox.h"
#include "engine/port/port.h"
#include "engine/sampling/chunks.h"
#include "pmu/base/msr.h"
#include "pmu/passes/program.h"

#define SAMPLE_US 4 /* Short, so that most samples miss whatever disturbs the core. */
/* Longer, so that it matters little how far apart threads start, or who wins a lock at first. */
#define THREADED_SAMPLE_US 100
#define ROUND_US 2000 /* What a round of long iterations aims to spend on samples. */
#define SAMPLES 15
/* An iteration that takes longer is not repeated by the pilot, and gets no warm-up. */
#define SLOW_US 250000
#define EMULATED_SLOW_US 20000
/* A Google Benchmark case has just left its set-up, so so many samples warm the caches first. */
#define REGISTERED_WARM_UP_SAMPLES 64

uint64_t sample_ticks(const struct setup *setup)
{
    return ticks_in(setup, setup->team.size > 1 ? THREADED_SAMPLE_US : SAMPLE_US);
}

static uint64_t slow_ticks(const struct setup *setup)
{
    return ticks_in(setup, MIN((uint64_t)job_number(setup->job, KEY_TIMEOUT, 0) * 1000 / 8,
                               setup->pmu->cpu.emulated ? EMULATED_SLOW_US : SLOW_US));
}

static void choose_samples(const struct setup *setup, struct subject *subject)
{
    const struct bc_kernel_ *kernel = subject->kernel;

    subject->paired =
        kernel->snippet || kernel_attribute(kernel, BC_ITERATIONS_) || subject->iterations > 1;
    subject->paired &= kernel->snippet || !kernel_attribute(kernel, BC_ONCE_);

    double pair =
        subject->iteration_ticks * (double)subject->iterations * (subject->paired ? 3 : 1);
    double affordable = (double)ticks_in(setup, ROUND_US) / pair;
    int64_t samples = kernel_number(kernel, BC_SAMPLES_, (int64_t)MIN(affordable, SAMPLES) | 1);
    subject->samples = (unsigned)job_number(setup->job, KEY_SAMPLES, samples);
    subject->samples = (unsigned)MIN(subject->samples, pairs_per_thread(setup->threads));
    subject->warm_ups = pair > (double)slow_ticks(setup) ? 0 : subject->samples < SAMPLES ? 1 : 2;
    subject->warm_ups = (unsigned)kernel_number(kernel, BC_WARM_UPS_, subject->warm_ups);
    if (kernel_is_registered(kernel) && subject->paired && !subject->span.was_found)
        subject->warm_up = (struct warm_up){subject->iterations, REGISTERED_WARM_UP_SAMPLES};
}

void sampling_follow_span(const struct setup *setup, struct subject *subject)
{
    struct span *span = &subject->span;

    subject->warm_up =
        (struct warm_up){span->chunking.iterations, span->warm_up * span->chunking.samples};
    subject->iterations = span->chunking.iterations;
    choose_samples(setup, subject);
}

bool entry_pilot(const struct setup *setup, struct subject *subject, struct case_outcome *outcome)
{
    struct order *order = entry_new_order(setup, subject, TASK_PILOT);
    const struct report *report = &bc_mailbox.report;
    bool first_call = order->sampling.first_call;

    order->sampling.iterations = fixed_iterations(subject->kernel);
    order->pilot.sample_ticks = sample_ticks(setup);
    order->pilot.slow_ticks = slow_ticks(setup);
    order->pilot.slow_first_ticks =
        setup->pmu->cpu.emulated || kernel_chooses_its_samples(subject->kernel)
            ? order->pilot.slow_ticks
            : ticks_in(setup, order->timeout_ms * 1000 / 3);
    if (first_call)
        order->pilot.slow_first_ticks = 0;
    entry_make(&(struct counting){.pmu = setup->pmu}, outcome);
    entry_keep_work(subject);
    if (outcome->ending.status != STATUS_OK)
        return false;

    for (size_t i = 0; i < MAX_OWN_FIGURES; i++)
        subject->pilot_figures[i] = report->figures[i].value;
    subject->start = report->start;
    subject->stop = report->stop;
    subject->iteration_ticks =
        (double)MAX(report->pilot.ticks, 1) / (double)MAX(report->pilot.iterations, 1);
    subject->iterations = iterations_to_fill(subject, sample_ticks(setup));
    choose_samples(setup, subject);
    if (subject->warm_ups == 0 && !kernel_chooses_its_samples(subject->kernel))
        subject->warm_ups =
            report->pilot.first_ticks > report->pilot.ticks + report->pilot.ticks / 20;
    if (first_call)
        subject->span.chunking = (struct chunking){1, 1, 1};
    subject->in_chunks = first_call;
    return true;
}

stats_aggregate *sampling_lengthen(const struct subject *subject, uint64_t ticks,
                                   struct order *order)
{
    const struct span *span = &subject->span;
    uint64_t whole = span_iterations(span);

    order->sampling.iterations = iterations_to_fill(subject, ticks);
    if (!subject->in_chunks)
        return stats_aggregate_named(kernel_attribute(subject->kernel, BC_AGGREGATE_));
    order->sampling.warm_ups = 0;
    order->sampling.samples = 1;
    if (fixed_iterations(subject->kernel))
        order->sampling.samples = (unsigned)MIN(whole / order->sampling.iterations,
                                                pairs_per_thread(order->team.threads));
    else
        order->sampling.iterations = (order->sampling.iterations + whole - 1) / whole * whole;
    order->sampling.paired = false;
    return stats_mean;
}

/* Energy is updated about once a millisecond, so its samples have to be long. */
static const char *stretch(const struct setup *setup, const struct subject *subject,
                           unsigned span_ms, struct order *order, stats_aggregate **aggregate)
{
    uint64_t span = ticks_in(setup, span_ms * UINT64_C(1000));

    if (!kernel_attribute(subject->kernel, BC_SAMPLES_)) {
        order->sampling.samples = 1;
        order->sampling.warm_ups = 0;
    }
    *aggregate = sampling_lengthen(subject, span, order);
    order->timeout_ms += span_ms * UINT64_C(10);
    if ((double)order->sampling.iterations * subject->iteration_ticks < (double)span)
        return "this kernel fixes its iterations, and a sample is too short for this event";
    return NULL;
}

/* `order` is a copy, which the kernel cannot have changed. */
static void reduce(const struct setup *setup, const struct subject *subject,
                   const struct counting *counting, const struct order *order,
                   stats_aggregate *aggregate, unsigned thread)
{
    const struct pair *pairs = bc_mailbox.pairs + thread * pairs_per_thread(setup->threads);
    unsigned samples = (unsigned)MIN(bc_mailbox.report.samples, pairs_per_thread(setup->threads));
    bool in_chunks = order->task == TASK_CHUNKS;
    struct round *round = &setup->by_thread[thread];

    *round = (struct round){
        .aggregate = aggregate,
        .operations = subject_operations(subject, in_chunks ? span_iterations(&subject->span)
                                                            : order->sampling.iterations),
    };
    if (in_chunks)
        chunks_reduce(setup, counting, thread, order->chunks.chunking,
                      subject->has_reference ? subject->reference : NULL, round);
    else
        round_reduce(counting, pairs, samples, setup->scratch, round);
    if (!subject->kernel->snippet)
        round_clamp(round);
    round_estimate(pairs, order->sampling.chains == NO_CHAINS ? 0 : samples, setup->scratch, round);
}

static enum chain_timing chains_of(const struct setup *setup, const struct event_plan *plan,
                                   const struct pmu_pass *pass)
{
    if (pass != &plan->passes[plan->time_pass] || setup->pmu->cpu.emulated)
        return NO_CHAINS;
    if (plan->estimating)
        return CHAINS_BETWEEN;
    return setup->machine->ring0 ? NO_CHAINS : CHAINS_AFTER;
}

bool entry_round(const struct setup *setup, const struct event_plan *plan,
                 const struct subject *subject, const struct pmu_pass *pass, unsigned layout,
                 struct round *round, struct case_outcome *outcome)
{
    struct counting counting = {.pmu = setup->pmu, .events = plan->events, .pass = pass};
    struct order *order = entry_new_order(
        setup, subject, subject->in_chunks && !pass->span_ms ? TASK_CHUNKS : TASK_SAMPLE);
    const struct report *report = &bc_mailbox.report;
    stats_aggregate *aggregate =
        stats_aggregate_named(kernel_attribute(subject->kernel, BC_AGGREGATE_));
    const char *too_short =
        pass->span_ms ? stretch(setup, subject, pass->span_ms, order, &aggregate) : NULL;

    order->layout.number = layout;
    order->layout.moves_code = true;
    order->chunks.chunking = subject->span.chunking;
    order->sampling.chains = chains_of(setup, plan, pass);

    struct order given = *order;
    struct pmu_undo undo;
    const char *writes = pass->count > 0
                             ? msr_events_writes(setup->kernel, &plan->events[pass->slots[0].event])
                             : NULL;
    const char *refusal = msr_events_set_up(writes, &undo);
    const char *problem = entry_make(&counting, outcome);
    pmu_restore(&port_hw, &undo);
    if (outcome->ending.status != STATUS_OK)
        return false;
    for (unsigned thread = 0; thread < setup->threads; thread++)
        reduce(setup, subject, &counting, &given, aggregate, thread);
    round_average(setup->by_thread, setup->threads, round);
    round->not_counted = refusal ? refusal : problem ? problem : too_short;
    round->dropped_smi = report->dropped_smi;
    round->dropped_nmi = report->dropped_nmi;
    round->smis_unwatched = order->reads.smi_kind == PMU_SMI_UNKNOWN;
    return true;
}

double round_cycles(const struct event_plan *plan, const struct pmu_pass *pass,
                    const struct round *round)
{
    ptrdiff_t cycles = events_find(plan, "cycles");

    for (size_t slot = 0; slot < pass->count && !round->not_counted; slot++)
        if ((ptrdiff_t)pass->slots[slot].event == cycles)
            return round->counts[slot];
    return MISSING;
}
