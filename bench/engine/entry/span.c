/* The stretch of a loop that its figures cover, and the search for it. */
#include "engine/entry/span.h"

#include "engine/base/macros.h"
#include "engine/catalog/kernels.h"
#include "engine/plan/keys.h"
#include "engine/plan/plan.h"

#define PRECISE 0.02   /* The wander at which an uneven loop has been followed far enough. */
#define UNSETTLED 0.05 /* The wander or the drift beyond which a mean says little. */
#define MARGIN 1.1     /* An entry aims so much further than it must get. */
#define MOST_GROWTH 8  /* From one stage to the next, for precision's sake. */
#define MOST_STAGES 8
#define LEAST_CHUNKS 4
#define ENOUGH_CHUNKS 32
/* A kernel's own figures include its warm-up, which must therefore be a small part of the loop. */
#define DILUTION 100
#define LONG_WARM_UP 0.1 /* Its extra cost, as a share of the span's. */
#define MOST_ITERATIONS 0x1p52

static uint64_t round_up(double value)
{
    uint64_t whole = (uint64_t)MIN(MAX(value, 1), MOST_ITERATIONS);

    return whole + ((double)whole < value);
}

static uint64_t whole(const struct span_search *search, double value)
{
    uint64_t count = round_up(value);

    return search->rule.in_powers_of_two && count > 1
               ? UINT64_C(2) << (63 - __builtin_clzl(count - 1))
               : count;
}

/* The iterations that the settled loop must be seen for. */
static double wanted(const struct span_search *search, double effort)
{
    const struct span_rule *rule = &search->rule;
    double asked = MAX(search->wanted_iterations, search->wanted_effort / effort);
    double period = MIN(rule->period_iterations, rule->period_effort / effort);

    if (search->replaces_default)
        return asked;
    return MAX(asked, MAX(period, MIN(rule->least_iterations, rule->budget / effort / MARGIN)));
}

uint64_t span_wanted(const struct span_search *search, double iteration_effort)
{
    return round_up(wanted(search, iteration_effort));
}

/* Plans an entry of so many iterations, each of that effort. A chunk keeps at least its length,
 * since the effort may be mostly that of a reset before each sample. */
static void plan(struct span_search *search, double iterations, double effort)
{
    struct chunking *next = &search->chunking;
    double chunk = MAX((double)chunk_iterations(*next), search->rule.chunk_effort / effort);

    chunk = MAX(MIN(chunk, iterations / ENOUGH_CHUNKS), iterations / search->most_chunks);
    next->iterations = search->fixed_iterations ? search->fixed_iterations : whole(search, chunk);
    next->samples =
        !search->fixed_iterations
            ? 1
            : whole(search, iterations / search->most_chunks / (double)next->iterations);
    next->count = (unsigned)MIN(
        MAX(whole(search, iterations / (double)chunk_iterations(*next)), LEAST_CHUNKS),
        search->most_chunks);
    search->effort = effort * (double)chunk_iterations(*next) * next->count;
    search->stage++;
}

bool span_begin(struct span_search *search, const struct span_rule *rule, const struct setup *setup,
                const struct bc_kernel_ *kernel, double iteration_effort)
{
    const struct setting *span = setup->job->settings[KEY_SPAN];
    int64_t asked = span ? span->number : -kernel_number(kernel, BC_MIN_TIME_, 0);

    *search = (struct span_search){
        .rule = *rule,
        .wanted_iterations = (double)MAX(asked, 0),
        .wanted_effort = (double)MAX(-asked, 0) * rule->per_microsecond,
        .warm_up_effort =
            (double)kernel_number(kernel, BC_WARM_UP_TIME_, 0) * rule->per_microsecond,
        .replaces_default = span != NULL,
        .fixed_iterations = fixed_iterations(kernel),
        .most_chunks = chunks_per_thread(setup->threads),
    };
    double iterations =
        wanted(search, iteration_effort) + search->warm_up_effort / iteration_effort;
    bool was_asked = asked < 0 || search->warm_up_effort > 0;

    plan(search, MARGIN * iterations, iteration_effort);
    return !kernel_chooses_its_samples(kernel) &&
           iterations >
               (was_asked ? 1 : LEAST_CHUNKS - 1) * (double)MAX(search->fixed_iterations, 1);
}

void span_order(const struct span_search *search, const struct setup *setup, double milliseconds,
                struct order *order)
{
    order->sampling.warm_up = (struct warm_up){0};
    order->chunks.chunking = search->chunking;
    order->chunks.most_effort = round_up(3 * search->effort);
    order->timeout_ms = timeout_with(setup, order->timeout_ms, milliseconds);
}

static double effort_each(const struct span_search *search, const struct span_evidence *evidence,
                          size_t start)
{
    double effort = series_mean(evidence->efforts + start, evidence->count - start);

    return MAX(effort, 1) / (double)chunk_iterations(search->chunking);
}

/* The chunks that the kernel wants left out. */
static size_t least_start(const struct span_search *search, const struct span_evidence *evidence)
{
    size_t start = 0;

    for (double effort = 0; effort < search->warm_up_effort && start + 1 < evidence->count;)
        effort += evidence->efforts[start++];
    return start;
}

void span_examine(const struct span_search *search, struct span_evidence *evidence)
{
    evidence->shape = series_shape(evidence->costs, evidence->count, least_start(search, evidence));
}

static bool covers(const struct span_search *search, const struct span_evidence *evidence,
                   size_t start)
{
    double seen = (double)(evidence->count - start) * (double)chunk_iterations(search->chunking);

    return seen >= wanted(search, effort_each(search, evidence, start));
}

/* The first chunks may be far dearer than the rest, so this goes by the second half. */
bool span_is_too_short(const struct span_search *search, const struct span_evidence *evidence)
{
    double seen = (double)(evidence->count - least_start(search, evidence)) *
                  (double)chunk_iterations(search->chunking);

    return seen < wanted(search, effort_each(search, evidence, evidence->count / 2));
}

static bool is_steady(const struct series_shape *shape, double most_wander)
{
    return __builtin_fabs(shape->drift) <= UNSETTLED &&
           (shape->wander <= most_wander || shape->periods_end);
}

/* The chunks that an entry needs, given its warm-up. What looks like one may be the first of the
 * loop's periods, and the second must have had time to come. */
static double chunks_for_warm_up(const struct span_search *search,
                                 const struct span_evidence *evidence)
{
    double least = (double)least_start(search, evidence), found = (double)evidence->shape.start;

    return MAX(least + 3 * (found - least),
               evidence->has_figures && found > least ? DILUTION * found : 0);
}

bool span_suffices(const struct span_search *search, const struct span_evidence *evidence)
{
    return covers(search, evidence, evidence->shape.start) &&
           (double)evidence->count >= chunks_for_warm_up(search, evidence) &&
           (evidence->is_even || is_steady(&evidence->shape, PRECISE));
}

bool span_lengthen(struct span_search *search, const struct span_evidence *evidence)
{
    const struct series_shape *shape = &evidence->shape;
    double chunk = (double)chunk_iterations(search->chunking);
    double seen = chunk * (double)evidence->count,
           effort = effort_each(search, evidence, shape->start);
    double warm_up = chunk * (double)shape->start, asked = (double)least_start(search, evidence);
    double unserved =
        search->warm_up_effort - asked * series_mean(evidence->efforts, (size_t)asked);
    double needed = MARGIN * (warm_up + MAX(unserved, 0) / effort + wanted(search, effort));
    double better = MARGIN * chunk * chunks_for_warm_up(search, evidence);

    if (!evidence->is_even && !is_steady(shape, PRECISE))
        better = MAX(better, seen * MIN(MAX(MARGIN * shape->wander / PRECISE, 4), MOST_GROWTH));
    better = MIN(better, chunk * asked + search->rule.budget / effort /
                                             (search->rule.in_powers_of_two ? 2 : 1));
    if (search->is_last || search->stage == MOST_STAGES ||
        (covers(search, evidence, shape->start) && better < 1.3 * seen))
        return false;
    plan(search, MAX(needed, better), effort);
    /* Without room for the warm-up, the entry would be stopped before it had got through that. */
    search->effort += MAX(series_mean(evidence->efforts, shape->start) - chunk * effort, 0) *
                      (double)shape->start;
    return true;
}

bool span_shorten(struct span_search *search, const struct ending *ending, struct span *span)
{
    double iterations = (double)chunk_iterations(search->chunking) * search->chunking.count;

    if (!span->cut_short.message[0])
        error_set(&span->cut_short, "%s", ending->reason);
    if (ending->status == STATUS_TIMEOUT || search->chunking.count <= ENOUGH_CHUNKS)
        return false;
    plan(search, iterations / MOST_GROWTH, search->effort / iterations);
    search->is_last = true;
    return true;
}

static void plot(const struct span_evidence *evidence, const struct span *span, double *scratch,
                 struct plot *plot)
{
    double chunk = (double)chunk_iterations(span->chunking);
    size_t each = (evidence->count + PLOT_POINTS - 1) / PLOT_POINTS, count = span->chunking.count;

    plot->typical =
        (series_median(evidence->costs + span->warm_up, count, scratch) - evidence->overhead) /
        chunk;
    plot->dearest =
        (series_highest(evidence->costs + span->warm_up, count) - evidence->overhead) / chunk;
    plot->step = each * chunk_iterations(span->chunking);
    plot->count = evidence->count / each;
    for (size_t i = 0; i < plot->count; i++)
        plot->values[i] =
            (series_mean(evidence->costs + i * each, each) - evidence->overhead) / chunk;
}

/* A loop that never settles has no warm-up to speak of, so all of it counts. */
void span_conclude(const struct span_search *search, const struct span_evidence *evidence,
                   double *scratch, struct span *span)
{
    const struct series_shape *shape = &evidence->shape;
    size_t least = least_start(search, evidence), start = shape->start, end = evidence->count;

    span->is_even = evidence->is_even;
    span->is_settled = evidence->is_even || is_steady(shape, UNSETTLED);
    span->has_whole_periods =
        span->is_settled && !span->is_even && shape->wander > PRECISE && shape->periods_end;
    if (!span->is_settled)
        start = least;
    if (span->has_whole_periods) {
        start = shape->periods_start;
        end = shape->periods_end;
    }
    span->was_found = true;
    span->chunking = search->chunking;
    span->chunking.count = (unsigned)(end - start);
    span->warm_up = start;
    span->effort = series_mean(evidence->efforts, end) * (double)end;
    span->has_long_warm_up =
        __builtin_fabs(series_mean(evidence->costs, shape->start) - shape->mean) *
            (double)shape->start >
        LONG_WARM_UP * shape->mean * span->chunking.count;
    plot(evidence, span, scratch, &span->plot);
}
