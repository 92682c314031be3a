/* The entries that follow a kernel instruction by instruction: stepping, and the profile. */
#include <string.h>

#include "measure.h"

#define PROFILE_MS 250
#define TRACE_STEPS 50000 /* The budget where a counter has the count, and stepping only lists. */
#define STEP_ALLOWANCE_US 50 /* Per step, added to the timeout. */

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
    struct order *order = entry_new_order(m, &m->subject, TASK_STEP);

    /* Emulated time varies, and whether a count exists must not. */
    if (budget == 0 ||
        (!m->pmu->cpu.emulated && m->subject.iteration_ticks > 20.0 * (double)budget))
        return false;
    order->iterations = fixed_iterations(kernel);
    order->paired = kernel->snippet || !kernel_attribute(kernel, BC_ONCE_);
    order->steps = budget;
    order->timeout_ms = order->timeout_ms * 4 + 3 * budget * STEP_ALLOWANCE_US / 1000;
    memset(&bc_mailbox.trace, 0, sizeof bc_mailbox.trace);
    entry_make(m, &(struct counting){.pmu = m->pmu}, ending);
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
        m->stepped =
            (double)report->instructions / subject_operations(&m->subject, report->iterations);
        m->trace_divisor = subject_operations(&m->subject, report->iterations);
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
    struct order *order = entry_new_order(m, &m->subject, TASK_PROFILE);

    if (!m->subject.kernel->snippet)
        order->iterations = iterations_to_fill(&m->subject, ticks_in(m, 500));
    order->sample_ticks = ticks_in(m, PROFILE_MS * UINT64_C(1000));
    order->timeout_ms += PROFILE_MS;
    memset(&bc_mailbox.trace, 0, sizeof bc_mailbox.trace);
    return entry_make(m, &(struct counting){.pmu = m->pmu, .profile = event}, ending);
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
