/* Taking a finished count again, in another layout. */
#include "engine/instruments/counting/recount.h"

#include "engine/base/macros.h"
#include "engine/base/port_memory.h"
#include "engine/instruments/counting/stepping.h"
#include "engine/plan/keys.h"

#define UNIFORM_ITERATIONS 128.0
#define UNIFORM_PROBE 16 /* Iterations. */
#define PROBE_EFFORT 0x1p20
#define BUDGET_EFFORT 0x1p26 /* Of all layouts together, for the plugin, */
#define BUDGET_STEPS 8000    /* and for the trap flag. */

void recount_init(struct recount *recount)
{
    static struct execution *list;

    if (!list)
        list = port_resize(NULL, MAX_EXECUTIONS * sizeof *list);
    recount->again.difference.executions = list;
}

bool recount_is_needed(const struct stepping *first, const struct event_plan *plan)
{
    if (first->iterations == 0 || first->misleads ||
        (stepping_is_straight_line(first) && !stepping_has_models(first)))
        return false;
    for (size_t i = 0; i < plan->count; i++)
        if (plan->events[i].reason[0] && stepping_kind(first, plan->events[i].key) != TALLY_KINDS)
            return true;
    return false;
}

/* The first count has finished with its two observations, so their lists can be used again. */
static struct stepping *start_from(struct recount *recount, const struct stepping *first)
{
    struct stepping *again = &recount->again;

    again->observer = first->observer;
    again->shorter.executions = first->shorter.executions;
    again->longer.executions = first->longer.executions;
    again->unit = first->taken.unit;
    again->base = first->taken.base;
    again->next = first->taken.next;
    return again;
}

static bool fail(struct stepping *first, const struct stepping *again)
{
    first->iterations = 0;
    first->problem = again->problem;
    return false;
}

/* A model needs all iterations to fill. A count that takes them all has been made already. */
static uint64_t probe_length(const struct stepping *first, uint64_t whole)
{
    double affordable = PROBE_EFFORT / (double)MAX(first->taken.longer.effort, 1) * (double)whole;

    if (stepping_has_models(first))
        return whole;
    if (!first->observer.by_plugin)
        return 1;
    return (uint64_t)MAX(
        MIN(affordable, (double)MIN(whole, first->uniform ? UNIFORM_PROBE : whole)), 1);
}

bool recount_probe(struct recount *recount, struct stepping *first, struct measurement *m,
                   unsigned layout, double per_operation[RECOUNTED])
{
    struct stepping *again = start_from(recount, first);
    uint64_t whole = stepping_longer_length(again, &m->subject);
    uint64_t length = probe_length(first, whole);
    const struct tally *tally = length == whole         ? &first->taken.longer
                                : length == again->base ? &first->taken.shorter
                                                        : NULL;

    again->observer.layout = layout;
    if (layout > 0 || !tally) {
        if (!stepping_observe(again, &m->setup, &m->subject, length, true, &m->outcome))
            return fail(first, again);
        tally = &again->longer.tally;
    }
    recount->first_path = layout > 0 ? recount->first_path : tally->path;
    recount->probe_is_short = (double)tally->effort < PROBE_EFFORT / 4;
    recount->paths_differ |= tally->path != recount->first_path;

    double operations = subject_operations(&m->subject, length * MAX(again->unit, 1));
    for (enum tallied kind = 0; kind < TALLY_KINDS; kind++)
        per_operation[kind] = (double)tally->counts[kind] / operations;
    per_operation[TALLY_KINDS] =
        per_operation[TALLY_INSTRUCTIONS] +
        (double)tally->string_weight / STRING_WEIGHT_PER_INSTRUCTION / operations;
    return true;
}

unsigned recount_plan(struct recount *recount, const struct stepping *first,
                      const struct setup *setup, const struct subject *subject)
{
    struct stepping *again = start_from(recount, first);
    double each =
        (double)first->taken.longer.effort / (double)stepping_longer_length(again, subject);
    double most = first->observer.by_plugin ? MIN(UNIFORM_ITERATIONS, PROBE_EFFORT / each) : 1;

    if (first->uniform && !stepping_has_models(first))
        again->next = MIN(again->next, MAX((uint64_t)most, 1));

    double affordable = (first->observer.by_plugin ? BUDGET_EFFORT : BUDGET_STEPS) /
                        (each * (double)(2 * again->base + again->next));
    if (setup->job->settings[KEY_LAYOUTS])
        return setup->layouts;
    return (unsigned)MIN(setup->layouts, MAX(affordable, ROUNDS_FOR_INTERVAL));
}

bool recount_advance(struct recount *recount, struct stepping *first, struct measurement *m,
                     unsigned layout)
{
    struct stepping *again = &recount->again;
    bool longer = again->has_shorter;
    uint64_t length = longer ? stepping_longer_length(again, &m->subject) : again->base;

    again->observer.layout = layout;
    again->has_shorter = !longer;
    return (stepping_observe(again, &m->setup, &m->subject, length, longer, &m->outcome) &&
            (!longer || difference_take(again, &m->subject))) ||
           fail(first, again);
}
