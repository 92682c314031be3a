/* Counts that need no counter: how many iterations to observe, and the mean over them. */
#include "engine/instruments/counting/stepping.h"

#include <float.h>
#include <string.h>

#include "engine/base/macros.h"
#include "engine/base/port_memory.h"
#include "engine/catalog/kernels.h"
#include "engine/instruments/counting/difference.h"
#include "engine/plan/keys.h"
#include "engine/plan/plan.h"
#include "engine/port/link.h"
#include "engine/sampling/chunks.h"

/* Work that comes round within so many iterations, or instructions, is found. */
#define PERIOD_ITERATIONS 100000
#define PERIOD_EFFORT 30e6
#define BUDGET_EFFORT 0x1p29
#define INSTRUCTIONS_PER_US 1000 /* What a time in the plan or the kernel is taken for. */
#define CHUNK_EFFORT 1024
#define EVEN 0.025

/* The iterations of a count for which no span is sought. */
#define UNIFORM_ITERATIONS 16384
#define UNEVEN_ITERATIONS 262144
/* Long iterations get fewer, so that a count takes about so many instructions. */
#define UNIFORM_EFFORT 0x1p24
#define UNEVEN_EFFORT 0x1p27
/* Where counting stops between iterations, what runs meanwhile may take any time. */
#define INTERRUPTED_ITERATIONS 64
#define GROWTH 128          /* Of N, from one entry to the next. */
#define LONE_EFFORT 0x1p30  /* An iteration that is longer is not compared with another. */
#define DEFAULT_STEPS 50000 /* What the trap flag spends on further iterations, by default. */
#define LISTING_STEPS 6000  /* The same where a counter has the count. */
#define WARM_MODEL_FROM 16  /* Fewer iterations are so long that one warms a model. */
#define THREADED_ITERATIONS 0x100000 /* At most, for the plugin, */
#define THREADED_STEPPED 64          /* and for the trap flag. */
#define THREADED_US 30000
/* On a busy host, handing work to a thread takes milliseconds. The plugin still covers so many
 * iterations, if they fit into this time. */
#define THREADED_LEAST 32
#define THREADED_LONGEST_US 300000
#define NO_BUDGET DBL_MAX /* The plugin takes no steps. */

/* One case is measured at a time, so each takes over the lists of the one before. Firmware would
 * need longer to free them than a short case takes. They are not zeroed, for the same reason. */
void stepping_init(struct stepping *stepping)
{
    static struct execution(*lists)[MAX_EXECUTIONS];

    if (!lists)
        lists = port_resize(NULL, 3 * sizeof *lists);
    stepping->shorter.executions = lists[0];
    stepping->longer.executions = lists[1];
    stepping->difference.executions = lists[2];
}

enum tallied stepping_kind(const struct stepping *stepping, const char *key)
{
    for (enum tallied kind = 0; kind < (stepping->observer.by_plugin ? TALLY_KINDS : 1); kind++)
        if (strcmp(key, tally_key(kind)) == 0)
            return kind;
    return TALLY_KINDS;
}

bool stepping_has_models(const struct stepping *stepping)
{
    return stepping->observer.models_caches || stepping->observer.models_branches;
}

bool stepping_is_straight_line(const struct stepping *stepping)
{
    return stepping->difference.tally.counts[TALLY_BRANCHES] == stepping->iterations &&
           stepping->uniform && stepping->longer.tally.string_weight == 0;
}

/* The iterations that a count should cover, going by an observation of `seen` of them. `budget` is
 * the most steps that the trap flag may spend on them. */
static uint64_t enough(const struct subject *subject, const struct observation *last, uint64_t seen,
                       bool uniform, double budget)
{
    double effort = (double)last->tally.effort / (double)seen;
    bool interrupted = subject_runs_once(subject) || last->stretches > 1;
    uint64_t fixed = subject_runs_once(subject) ? 0 : fixed_iterations(subject->kernel);
    uint64_t most = (uniform ? UNIFORM_ITERATIONS : UNEVEN_ITERATIONS) / subject_copies(subject);
    uint64_t count = effort < LONE_EFFORT && !subject->kernel->snippet ? 2 : 1;

    if (fixed && (double)fixed * effort <= budget)
        return fixed;
    most = fixed ? fixed : interrupted ? INTERRUPTED_ITERATIONS : most;
    if (budget == NO_BUDGET)
        budget = uniform ? UNIFORM_EFFORT : UNEVEN_EFFORT;
    while (2 * count <= most && 2 * (double)count * effort <= budget)
        count *= 2;
    return count;
}

/* The steps that the trap flag may spend on a sample. */
static double step_budget(const struct stepping *stepping, const struct setup *setup,
                          const struct event_plan *plan)
{
    uint64_t most = events_counted(plan, "instructions") ? LISTING_STEPS : DEFAULT_STEPS;
    uint64_t half = stepping->observer.steps / 2 + 1;

    if (stepping->observer.by_plugin)
        return NO_BUDGET;
    return (double)(setup->job->settings[KEY_STEPS] ? half : MIN(half, most));
}

static bool is_wanted(const struct stepping *stepping, const struct setup *setup,
                      const struct event_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        if (stepping_kind(stepping, plan->events[i].key) != TALLY_KINDS)
            return true;
    return job_number(setup->job, KEY_PROFILE, 0) != PROFILE_NO;
}

static bool begin(struct stepping *stepping, const struct setup *setup,
                  const struct event_plan *plan, const struct subject *subject)
{
    const struct observer *observer = &stepping->observer;

    observer_init(&stepping->observer, setup, plan);
    stepping->base = stepping->next = 1;
    stepping->unit = subject_runs_once(subject);
    if (!is_wanted(stepping, setup, plan))
        return false;
    if (kernel_reads_in_registers(subject->kernel))
        return error_set(&stepping->problem, "stepping touches memory, which this snippet forbids");
    stepping->observer.watches_pauses = kernel_has(subject->kernel, BC_PROGRAM_);
    if (observer->by_plugin)
        return true;
    if (kernel_has(subject->kernel, BC_PROGRAM_))
        return error_set(&stepping->problem, "a whole program is too long to be stepped");
    /* On real silicon the pilot shows that trying is hopeless. Emulated time varies too much. */
    bool too_slow =
        !setup->pmu->cpu.emulated && subject->iteration_ticks > 20.0 * (double)observer->steps;
    return (observer->steps > 0 && !too_slow) || observer_refuse(observer, &stepping->problem);
}

uint64_t stepping_longer_length(const struct stepping *stepping, const struct subject *subject)
{
    bool starts_afresh = subject->kernel->snippet || kernel_has(subject->kernel, BC_FIRST_CALL_);

    return stepping->next + (starts_afresh ? 0 : stepping->base);
}

bool stepping_observe(struct stepping *stepping, const struct setup *setup,
                      const struct subject *subject, uint64_t count, bool longer,
                      struct case_outcome *outcome)
{
    struct observation *observation = longer ? &stepping->longer : &stepping->shorter;

    if (observe(&stepping->observer, setup, subject, stepping->unit ? count : 1,
                stepping->unit ? stepping->unit : count, longer, observation, outcome))
        return true;
    if (observation->ending.status == STATUS_OK)
        return observer_refuse(&stepping->observer, &stepping->problem);
    return error_set(&stepping->problem, "while its instructions were counted: %s",
                     observation->ending.reason);
}

/* After a longer entry has failed: tries fewer iterations, if they are more than have a count. */
static bool retreat(struct stepping *stepping, struct subject *subject)
{
    const struct ending *ending = &stepping->longer.ending;
    uint64_t fewer = MAX(stepping->next / 8, 1);

    if (stepping->iterations > 0 && ending->status != STATUS_OK &&
        !subject->span.cut_short.message[0])
        error_set(&subject->span.cut_short, "%s", ending->reason);
    if (stepping->next == 1 || (stepping->iterations > 0 &&
                                (ending->status != STATUS_FAULT || fewer <= stepping->iterations)))
        return false;
    stepping->next = fewer;
    stepping->is_last = true;
    return true;
}

static double effort_each(const struct stepping *stepping)
{
    return (double)stepping->longer.tally.effort /
           (double)((stepping->base + stepping->next) * MAX(stepping->unit, 1));
}

static bool seeks_span(const struct stepping *stepping, const struct subject *subject)
{
    return stepping->observer.by_plugin && !kernel_chooses_its_samples(subject->kernel) &&
           !subject->span.was_found;
}

static bool begin_search(struct stepping *stepping, const struct setup *setup,
                         const struct subject *subject)
{
    static const struct span_rule rule = {.per_microsecond = INSTRUCTIONS_PER_US,
                                          .period_effort = PERIOD_EFFORT,
                                          .period_iterations = PERIOD_ITERATIONS,
                                          .chunk_effort = CHUNK_EFFORT,
                                          .budget = BUDGET_EFFORT,
                                          .in_powers_of_two = true};

    return span_begin(&stepping->search, &rule, setup, subject->kernel, effort_each(stepping));
}

static bool all_are_equal(const double *costs, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (costs[i] != costs[0])
            return false;
    return true;
}

/* A model starts empty. So that it is warm, the count is taken again after N more iterations. */
static bool warm_models(struct stepping *stepping, const struct subject *subject)
{
    stepping->is_last = true;
    stepping->has_shorter = false;
    stepping->base = stepping->next;
    return stepping_has_models(stepping) && !subject->kernel->snippet &&
           stepping->next >= WARM_MODEL_FROM;
}

/* Plans the count of the span that has been found. Unless that has whole periods, its length is a
 * power of two that a small change to the code does not move. */
static bool count_span(struct stepping *stepping, struct subject *subject, size_t chunks)
{
    const struct span *span = &subject->span;

    subject->warm_up =
        (struct warm_up){span->chunking.iterations, span->warm_up * span->chunking.samples};
    subject->in_chunks = !span->is_even;
    stepping->unit = fixed_iterations(subject->kernel);
    stepping->next = (span->has_whole_periods ? span->chunking.count : chunks) *
                     chunk_iterations(span->chunking) / MAX(stepping->unit, 1);
    if (!warm_models(stepping, subject))
        stepping->base = 1;
    return true;
}

static bool search_span(struct stepping *stepping, const struct setup *setup,
                        struct subject *subject, struct case_outcome *outcome)
{
    static double costs[MAX_CHUNKS], efforts[MAX_CHUNKS];
    struct span_search *search = &stepping->search;
    struct span_evidence evidence = {.costs = costs, .efforts = efforts};
    struct ending ending;

    if (!observe_chunks(&stepping->observer, setup, subject, search, outcome, &ending))
        return span_shorten(search, &ending, &subject->span);
    entry_keep_work(subject);
    evidence.count = chunks_sum_threads(setup, search->chunking, costs);
    evidence.has_figures = entry_changed_figures(subject);
    for (size_t i = 0; i < evidence.count; i++)
        efforts[i] = (double)bc_mailbox.chunks.efforts[i];
    span_examine(search, &evidence);
    evidence.is_even =
        series_unevenness(&(const double *){costs + evidence.shape.start}, 1,
                          evidence.count - evidence.shape.start, setup->scratch) <= EVEN;
    if (!span_suffices(search, &evidence) && span_lengthen(search, &evidence))
        return true;
    span_conclude(search, &evidence, setup->scratch, &subject->span);
    stepping->is_searching = false;
    if (stepping->uniform && all_are_equal(costs, evidence.count))
        return warm_models(stepping, subject);
    return count_span(stepping, subject, evidence.count);
}

static bool try_next(struct stepping *stepping, const struct subject *subject, uint64_t next)
{
    stepping->next = next;
    stepping->has_shorter = !subject->kernel->snippet;
    stepping->base = subject->kernel->snippet ? next : 1;
    return true;
}

/* One long sample shows most quickly that a loop is uniform, and so has no rare work. */
static bool seek_span(struct stepping *stepping, const struct setup *setup, struct subject *subject)
{
    bool is_plain = stepping->uniform && !fixed_iterations(subject->kernel);

    if (!begin_search(stepping, setup, subject))
        return warm_models(stepping, subject);
    if (!is_plain || stepping->search.warm_up_effort > 0)
        return stepping->is_searching = true;

    uint64_t wanted = span_wanted(&stepping->search, effort_each(stepping));
    if (wanted - wanted / 16 > stepping->next)
        return try_next(stepping, subject, wanted);
    return warm_models(stepping, subject);
}

static size_t run_every_other_time(const struct stepping *stepping)
{
    const struct observation *difference = &stepping->difference;
    size_t found = 0;

    for (size_t i = 0; difference->has_executions && i < difference->execution_count; i++)
        found += 2 * (uint64_t)difference->executions[i].count == stepping->iterations;
    return found;
}

/* Since version 13, GCC gives a small loop two copies of its body. A lone iteration then never
 * enters the loop, so the way into it does not cancel, and a few steps cannot hide that. */
static bool start_from_two(struct stepping *stepping, const struct subject *subject)
{
    if (stepping->observer.by_plugin || stepping->uniform || stepping->unit ||
        subject->kernel->snippet ||
        2 * run_every_other_time(stepping) <= stepping->difference.execution_count)
        return false;
    stepping->base = 2;
    stepping->has_shorter = false;
    return stepping->is_last = true;
}

/* After a count: chooses the next N, or returns false if this one stands. */
static bool go_further(struct stepping *stepping, const struct setup *setup,
                       struct subject *subject, double budget)
{
    bool is_snippet = subject->kernel->snippet != NULL, by_plugin = stepping->observer.by_plugin,
         fixed = fixed_iterations(subject->kernel) > 1;
    uint64_t covered = stepping->next, seen = is_snippet ? covered : stepping->base + covered;
    uint64_t wanted = enough(subject, &stepping->longer, seen, stepping->uniform, budget);

    stepping->first_only = !by_plugin && covered < MAX(enough(subject, &stepping->longer, seen,
                                                              stepping->uniform, NO_BUDGET),
                                                       span_iterations(&subject->span));
    /* Copies without a branch cannot differ, however many of them run. */
    if (is_snippet && by_plugin && !fixed && !stepping_has_models(stepping) && stepping->uniform &&
        stepping->difference.tally.counts[TALLY_BRANCHES] == 0)
        return false;
    if (stepping->is_last ||
        (!by_plugin && !fixed && !is_snippet && stepping_is_straight_line(stepping)))
        return false;
    if (fixed && wanted > covered)
        return try_next(stepping, subject, wanted);
    if (seeks_span(stepping, subject))
        return seek_span(stepping, setup, subject);
    if (wanted > covered)
        return try_next(stepping, subject, MIN(wanted, covered * GROWTH));
    return start_from_two(stepping, subject) || warm_models(stepping, subject);
}

static uint64_t iterations_beside_threads(const struct stepping *stepping,
                                          const struct setup *setup, const struct subject *subject)
{
    uint64_t usual = iterations_to_fill(subject, ticks_in(setup, THREADED_US));
    uint64_t longest = iterations_to_fill(subject, ticks_in(setup, THREADED_LONGEST_US));

    if (!stepping->observer.by_plugin)
        return MIN(usual, THREADED_STEPPED);
    return MIN(MAX(usual, MIN(longest, THREADED_LEAST)), THREADED_ITERATIONS);
}

/* With a second thread no two entries are alike, so a difference of two would mean nothing. One
 * entry is counted instead, with the few instructions that enter the loop. */
static bool count_beside_threads(struct stepping *stepping, const struct setup *setup,
                                 struct subject *subject, size_t entry,
                                 struct case_outcome *outcome)
{
    if (entry == 0 && !kernel_attribute(subject->kernel, BC_FIRST_CALL_))
        stepping->next = iterations_beside_threads(stepping, setup, subject);
    if (!stepping_observe(stepping, setup, subject, stepping->next, true, outcome))
        return retreat(stepping, subject);
    if (subject->is_only_counted)
        entry_keep_work(subject);
    stepping->shorter.has_executions = true;
    difference_take(stepping, subject);
    stepping->uniform = stepping->is_empty = false;
    stepping->varies = true;
    stepping->first_only = !stepping->observer.by_plugin;
    return false;
}

static bool count(struct stepping *stepping, const struct setup *setup,
                  const struct event_plan *plan, struct subject *subject, size_t entry,
                  struct case_outcome *outcome)
{
    bool is_snippet = subject->kernel->snippet != NULL;
    bool first_call = kernel_attribute(subject->kernel, BC_FIRST_CALL_);
    double budget = step_budget(stepping, setup, plan);

    if (setup->team.size > 1)
        return count_beside_threads(stepping, setup, subject, entry, outcome);
    if (stepping->is_searching)
        return search_span(stepping, setup, subject, outcome);
    if (!stepping->has_shorter) {
        stepping->has_shorter =
            stepping_observe(stepping, setup, subject, stepping->base, false, outcome);
        if (entry == 0 && stepping->has_shorter && !is_snippet && !first_call) {
            stepping->next = MIN(enough(subject, &stepping->shorter, 1, true, budget), GROWTH);
            stepping->observer.watches_pauses =
                fixed_iterations(subject->kernel) || stepping->shorter.stretches > 1;
        }
        return stepping->has_shorter;
    }
    if (!stepping_observe(stepping, setup, subject, stepping_longer_length(stepping, subject), true,
                          outcome))
        return retreat(stepping, subject);
    if (subject->is_only_counted)
        entry_keep_work(subject);
    return difference_take(stepping, subject) && !first_call &&
           go_further(stepping, setup, subject, budget);
}

static bool is_unrolled_twice(const struct stepping *stepping)
{
    return stepping->base == 2 && stepping->difference.execution_count > 0 &&
           run_every_other_time(stepping) == stepping->difference.execution_count;
}

/* The trap flag follows one thread through a few iterations. */
static const char *why_steps_mislead(const struct stepping *stepping, const struct span *span,
                                     const struct case_outcome *outcome)
{
    bool are_alike = stepping->uniform || is_unrolled_twice(stepping) ||
                     (stepping->varies && stepping->longer.tally.stride);

    if (outcome->thread_use.started > 0)
        return "stepping cannot follow the threads that the kernel starts";
    if (!span->was_found || stepping->iterations >= span_iterations(span) ||
        (span->is_even && (are_alike || stepping->iterations >= chunk_iterations(span->chunking))))
        return NULL;
    return "the iterations differ, and too few could be stepped to speak for the loop";
}

bool stepping_advance(struct stepping *stepping, const struct setup *setup,
                      const struct event_plan *plan, struct subject *subject, size_t entry,
                      struct case_outcome *outcome)
{
    if (entry == 0 && !begin(stepping, setup, plan, subject))
        return false;
    if (count(stepping, setup, plan, subject, entry, outcome))
        return true;
    if (!stepping->observer.by_plugin) {
        stepping->misleads = why_steps_mislead(stepping, &subject->span, outcome);
        stepping->varies |=
            subject->span.was_found && !stepping->uniform && !is_unrolled_twice(stepping);
    }
    return false;
}
