/* One entry into a kernel: writing the order, and taking from the report what can be trusted. */
#include <stdio.h>
#include <string.h>

#include "measure.h"

#define SAMPLE_US 4   /* Short, so that most samples miss whatever disturbs the core. */
#define ROUND_US 2000 /* What a round of long iterations aims to spend on samples. */
#define SAMPLES 15
#define PROFILE_MS 250
#define TRACE_STEPS 50000 /* The budget where a counter has the count, and stepping only lists. */
#define STEP_ALLOWANCE_US 50 /* Per step, added to the timeout. */

static uint64_t ticks_in(const struct measurement *m, uint64_t microseconds)
{
    uint64_t hz = m->machine->clock.tsc_hz;

    return (hz ? hz : 3000000000) / 1000 * microseconds / 1000;
}

static struct order *new_order(const struct measurement *m, const struct subject *subject,
                               enum task task)
{
    static const uint64_t page_sizes[] = {4096, 2 << 20, 1 << 30};
    const struct job *job = m->what->job;

    bc_mailbox.order = (struct order){
        .task = task,
        .kernel = subject->kernel,
        .params = m->what->params,
        .cpu = m->pmu->cpu,
        .has_avx = pmu_has_feature(&m->pmu->cpu, "avx"),
        .has_clflushopt = pmu_has_feature(&m->pmu->cpu, "clflushopt"),
        .seed = (uint64_t)job_number(job, KEY_SEED, 0),
        .page_bytes = page_sizes[job_number(job, KEY_PAGES, 0)],
        .timeout_ms = (uint64_t)job_number(job, KEY_TIMEOUT, 0),
        .iterations = subject->iterations,
        .paired = subject->paired,
        .warm_ups = subject->warm_ups,
        .samples = subject->samples,
        .in_blocks = kernel_attribute(subject->kernel, BC_WARM_UPS_) != NULL,
        .first_runs = (unsigned)kernel_number(subject->kernel, BC_FIRST_WARM_UPS_, 0),
    };
    return &bc_mailbox.order;
}

static void sanitise(struct report *report)
{
    struct ending *ending = &report->ending;

    if ((unsigned)ending->status > STATUS_TIMEOUT || ending->frame_count > MAX_FRAMES ||
        report->samples > MAX_SAMPLES)
        *ending = (struct ending){.status = STATUS_FAULT,
                                  .reason = "the kernel wrote over its own samples"};
    ending->reason[sizeof ending->reason - 1] = '\0';
    ending->kind[sizeof ending->kind - 1] = '\0';
    for (size_t i = 0; i < MAX_WORK_UNITS; i++)
        report->work[i].unit[sizeof report->work[i].unit - 1] = '\0';
}

/* A trap handler has no library with which to word this. */
static void explain(struct ending *ending, uint64_t timeout_ms)
{
    if (ending->status == STATUS_TIMEOUT)
        snprintf(ending->reason, sizeof ending->reason, "it was still running after %g s",
                 (double)timeout_ms / 1000);
    else if (ending->status == STATUS_FAULT && !ending->reason[0])
        snprintf(ending->reason, sizeof ending->reason,
                 ending->has_address ? "%s at address 0x%llx" : "%s", ending->kind,
                 (unsigned long long)ending->address);
}

/* A kernel prints much the same at every entry, so the log is the first's, or the fatal one's. */
static void keep_log(struct measurement *m, const struct report *report)
{
    size_t kept = MIN(report->log_bytes, MAX_LOG);

    if (kept == 0 || (m->log_bytes > 0 && report->ending.status == STATUS_OK))
        return;
    for (size_t i = 0; i < kept; i++)
        m->log[i] = (char)(report->log[i] ? report->log[i] : ' ');
    m->log[kept] = '\0';
    m->log_bytes = report->log_bytes;
}

static const char *enter(struct measurement *m, const struct counting *counting,
                         struct ending *ending)
{
    struct report *report = &bc_mailbox.report;
    uint64_t timeout_ms = bc_mailbox.order.timeout_ms;
    bool is_own = bc_mailbox.order.kernel == m->subject.kernel;

    memset(report, 0, offsetof(struct report, log));
    const char *problem = port_enter(counting);
    sanitise(report);
    explain(&report->ending, timeout_ms);
    *ending = report->ending;
    if (is_own) {
        keep_log(m, report);
        if (report->page_bytes && (!m->page_bytes || report->page_bytes < m->page_bytes))
            m->page_bytes = report->page_bytes;
    }
    return problem;
}

double work_amount(const struct subject *subject, const char *unit)
{
    for (size_t i = 0; i < MAX_WORK_UNITS; i++)
        if (strcmp(subject->work[i].unit, unit) == 0)
            return subject->work[i].amount;
    return MISSING;
}

/* The operations by which the two samples of a pair differ. */
static double operations(const struct subject *subject, uint64_t iterations)
{
    const struct bc_snippet_ *snippet = subject->kernel->snippet;
    double declared = work_amount(subject, "ops");

    return (double)iterations * (snippet ? (double)snippet->copies : 1) *
           (IS_MISSING(declared) ? 1 : declared);
}

static uint64_t fixed_iterations(const struct bc_kernel_ *kernel)
{
    if (kernel_attribute(kernel, BC_ONCE_) || (kernel->snippet && !kernel->snippet->has_loop))
        return 1;
    return (uint64_t)kernel_number(kernel, BC_ITERATIONS_, 0);
}

static uint64_t iterations_to_fill(const struct subject *subject, uint64_t ticks)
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
    struct order *order = new_order(m, subject, TASK_PILOT);
    const struct report *report = &bc_mailbox.report;
    uint64_t slow_ticks = ticks_in(m, MIN(order->timeout_ms * 1000 / 8, 250000));

    order->iterations = fixed_iterations(subject->kernel);
    order->sample_ticks = ticks_in(m, SAMPLE_US);
    order->slow_ticks = slow_ticks;
    enter(m, &(struct counting){.pmu = m->pmu}, ending);
    memcpy(subject->work, report->work, sizeof subject->work);
    if (ending->status != STATUS_OK)
        return false;

    subject->iteration_ticks = (double)MAX(report->ticks, 1) / (double)MAX(report->iterations, 1);
    choose_method(m, subject, slow_ticks);
    return true;
}

static uint64_t step_budget(const struct measurement *m)
{
    uint64_t standard = m->machine->default_steps;

    if (events_counted(m, "instructions"))
        standard = MIN(standard, TRACE_STEPS);
    return (uint64_t)job_number(m->what->job, KEY_STEPS, (int64_t)standard);
}

static bool try_stepping(struct measurement *m, uint64_t budget, struct ending *ending)
{
    const struct bc_kernel_ *kernel = m->subject.kernel;
    struct order *order = new_order(m, &m->subject, TASK_STEP);

    /* Emulated time varies, and whether a count exists must not. */
    if (budget == 0 ||
        (!m->pmu->cpu.emulated && m->subject.iteration_ticks > 20.0 * (double)budget))
        return false;
    order->iterations = fixed_iterations(kernel);
    order->paired = kernel->snippet || !kernel_attribute(kernel, BC_ONCE_);
    order->steps = budget;
    order->timeout_ms = order->timeout_ms * 4 + 3 * budget * STEP_ALLOWANCE_US / 1000;
    memset(&bc_mailbox.trace, 0, sizeof bc_mailbox.trace);
    enter(m, &(struct counting){.pmu = m->pmu}, ending);
    return ending->status == STATUS_OK && bc_mailbox.report.instructions >= 0;
}

/* A kernel that watches the clock may fail when it is stepped. That costs only this figure. */
void entry_step(struct measurement *m)
{
    const struct report *report = &bc_mailbox.report;
    struct ending ending = {.status = STATUS_OK};
    uint64_t budget = step_budget(m);

    if (kernel_reads_in_registers(m->subject.kernel)) {
        error_set(&m->not_stepped, "stepping touches memory, which this snippet forbids");
    } else if (try_stepping(m, budget, &ending)) {
        m->stepped = (double)report->instructions / operations(&m->subject, report->iterations);
        m->trace_divisor = operations(&m->subject, report->iterations);
        if (!m->subject.kernel->snippet)
            m->trace_divisor = (double)report->iterations;
        *m->executions = bc_mailbox.trace;
    } else if (ending.status != STATUS_OK) {
        error_set(&m->not_stepped, "while it was stepped: %s", ending.reason);
    } else {
        error_set(&m->not_stepped, "an iteration is too long for the step budget (steps = %llu)",
                  (unsigned long long)budget);
    }
}

static const char *try_profiling(struct measurement *m, const struct pmu_event *event,
                                 struct ending *ending)
{
    struct order *order = new_order(m, &m->subject, TASK_PROFILE);

    if (!m->subject.kernel->snippet)
        order->iterations = iterations_to_fill(&m->subject, ticks_in(m, 500));
    order->sample_ticks = ticks_in(m, PROFILE_MS * UINT64_C(1000));
    order->timeout_ms += PROFILE_MS;
    memset(&bc_mailbox.trace, 0, sizeof bc_mailbox.trace);
    return enter(m, &(struct counting){.pmu = m->pmu, .profile = event}, ending);
}

void entry_profile(struct measurement *m)
{
    const char *problem = m->profile_event.reason;
    struct ending ending = {.status = STATUS_OK};

    m->profile_source = m->profile_event.key;
    if (!*problem)
        problem = try_profiling(m, &m->profile_event, &ending);
    if (problem && job_number(m->what->job, KEY_PROFILE, 0) == PROFILE_YES) {
        m->profile_source = "timer";
        problem = try_profiling(m, NULL, &ending);
    }
    if (problem || ending.status != STATUS_OK)
        error_set(&m->not_profiled, "%s", problem ? problem : ending.reason);
    else
        *m->profile = bc_mailbox.trace;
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
    struct order *order = new_order(m, subject, TASK_SAMPLE);
    const struct report *report = &bc_mailbox.report;
    const char *too_short = pass->span_ms ? stretch(m, subject, pass->span_ms, order) : NULL;
    uint64_t iterations = order->iterations;
    bool reference = order->reference = m->estimating && pass == &m->passes[m->time_pass];

    struct pmu_undo undo;
    const char *refusal = msr_events_set_up(m, pass, &undo);
    const char *problem = enter(m, &counting, ending);
    pmu_restore(&port_hw, &undo);
    if (ending->status != STATUS_OK)
        return false;
    *round = (struct round){
        .aggregate = stats_aggregate_named(kernel_attribute(subject->kernel, BC_AGGREGATE_)),
        .operations = operations(subject, iterations),
    };
    round_reduce(&counting, report->samples, reference, m->scratch, round);
    round->not_counted = refusal ? refusal : problem ? problem : too_short;
    m->dropped_smi += report->dropped_smi;
    m->dropped_nmi += report->dropped_nmi;
    m->smis_seen |= order->reads.smi_kind != PMU_SMI_UNKNOWN;
    return true;
}
