/* The entries that follow a kernel instruction by instruction: stepping, and the profile. */
#include "engine/measure/tracing.h"

#include <string.h>

#include "engine/base/macros.h"
#include "engine/base/memory.h"
#include "engine/base/stats.h"
#include "engine/catalog/kernels.h"
#include "engine/plan/keys.h"
#include "engine/plan/plan.h"
#include "engine/port/port.h"
#include "pmu/base/sizes.h"
#include "pmu/events/resolve.h"

#define PROFILE_MS 250
#define TRACE_STEPS 50000 /* The budget where a counter has the count, and stepping only lists. */
#define STEP_ALLOWANCE_US 50 /* Per step, added to the timeout. */

void tracing_init(struct code_trace *code, const struct setup *setup)
{
    const struct setting *profile = setup->job->settings[KEY_PROFILE];
    struct pmu_event group[PMU_MAX_GROUP];

    code->stepped = MISSING;
    code->executions = allocate(1, sizeof *code->executions);
    code->profile = allocate(1, sizeof *code->profile);
    pmu_resolve(setup->pmu, profile->number == PROFILE_EVENT ? profile->value : "cycles", group);
    code->profile_event = group[0];
}

void tracing_free(struct code_trace *code)
{
    release(code->executions);
    release(code->profile);
}

void tracing_note_bounds(struct code_trace *code)
{
    code->start = bc_mailbox.report.start;
    code->stop = bc_mailbox.report.stop;
}

static uint64_t step_budget(const struct setup *setup, const struct event_plan *plan)
{
    uint64_t standard = setup->machine->default_steps;

    if (events_counted(plan, "instructions"))
        standard = MIN(standard, TRACE_STEPS);
    return (uint64_t)job_number(setup->job, KEY_STEPS, (int64_t)standard);
}

static bool try_stepping(const struct setup *setup, const struct subject *subject, uint64_t budget,
                         struct case_outcome *outcome, struct ending *ending)
{
    const struct bc_kernel_ *kernel = subject->kernel;
    struct order *order = entry_new_order(setup, subject, TASK_STEP);

    /* Emulated time varies, and whether a count exists must not. */
    if (budget == 0 ||
        (!setup->pmu->cpu.emulated && subject->iteration_ticks > 20.0 * (double)budget))
        return false;
    order->iterations = fixed_iterations(kernel);
    order->paired = kernel->snippet || !kernel_attribute(kernel, BC_ONCE_);
    order->steps = budget;
    order->timeout_ms = order->timeout_ms * 4 + 3 * budget * STEP_ALLOWANCE_US / 1000;
    memset(&bc_mailbox.trace, 0, sizeof bc_mailbox.trace);
    entry_try(&(struct counting){.pmu = setup->pmu}, outcome, ending);
    return ending->status == STATUS_OK && bc_mailbox.report.instructions >= 0;
}

/* A kernel that watches the clock may fail when it is stepped. That costs only this figure. */
void tracing_step(struct code_trace *code, const struct setup *setup, const struct event_plan *plan,
                  const struct subject *subject, struct case_outcome *outcome)
{
    const struct report *report = &bc_mailbox.report;
    struct ending ending = {.status = STATUS_OK};
    uint64_t budget = step_budget(setup, plan);

    if (events_find(plan, "instructions") < 0 &&
        job_number(setup->job, KEY_PROFILE, 0) == PROFILE_NO)
        return;
    if (kernel_reads_in_registers(subject->kernel)) {
        error_set(&code->not_stepped, "stepping touches memory, which this snippet forbids");
    } else if (try_stepping(setup, subject, budget, outcome, &ending)) {
        code->stepped =
            (double)report->instructions / subject_operations(subject, report->iterations);
        code->divisor = subject_operations(subject, report->iterations);
        if (!subject->kernel->snippet)
            code->divisor = (double)report->iterations;
        *code->executions = bc_mailbox.trace;
    } else if (ending.status != STATUS_OK) {
        error_set(&code->not_stepped, "while it was stepped: %s", ending.reason);
    } else {
        error_set(&code->not_stepped, "an iteration is too long for the step budget (steps = %llu)",
                  (unsigned long long)budget);
    }
}

static const char *try_profiling(const struct setup *setup, const struct subject *subject,
                                 const struct pmu_event *event, struct case_outcome *outcome,
                                 struct ending *ending)
{
    struct order *order = entry_new_order(setup, subject, TASK_PROFILE);

    if (!subject->kernel->snippet)
        order->iterations = iterations_to_fill(subject, ticks_in(setup, 500));
    order->sample_ticks = ticks_in(setup, PROFILE_MS * UINT64_C(1000));
    order->timeout_ms += PROFILE_MS;
    memset(&bc_mailbox.trace, 0, sizeof bc_mailbox.trace);
    return entry_try(&(struct counting){.pmu = setup->pmu, .profile = event}, outcome, ending);
}

void tracing_profile(struct code_trace *code, const struct setup *setup,
                     const struct subject *subject, struct case_outcome *outcome)
{
    const char *problem = code->profile_event.reason;
    struct ending ending = {.status = STATUS_OK};

    if (job_number(setup->job, KEY_PROFILE, 0) == PROFILE_NO)
        return;
    code->profile_source = code->profile_event.key;
    if (!*problem)
        problem = try_profiling(setup, subject, &code->profile_event, outcome, &ending);
    if (problem && job_number(setup->job, KEY_PROFILE, 0) == PROFILE_YES) {
        code->profile_source = "timer";
        problem = try_profiling(setup, subject, NULL, outcome, &ending);
    }
    if (problem || ending.status != STATUS_OK)
        error_set(&code->not_profiled, "%s", problem ? problem : ending.reason);
    else
        *code->profile = bc_mailbox.trace;
}
