/* Finding a loop's span by the clock. */
#include "engine/sampling/survey.h"

#include "engine/base/macros.h"
#include "engine/base/series.h"
#include "engine/plan/params.h"
#include "engine/port/mailbox.h"
#include "engine/port/port.h"
#include "engine/sampling/chunks.h"
#include "engine/sampling/sampling.h"
#include "pmu/passes/pass.h"

#define PERIOD_US 10000
#define BUDGET_US 400000
#define LEAST_ITERATIONS 64
#define ENTRIES SERIES_MOST_ENTRIES /* Of a stage, at most, */
#define LONG_ENTRIES 3              /* or so many if each takes longer than LONG_US. */
#define LONG_US 60000
#define EVEN 0.025
#define NEAR 0.035
#define EVEN_IN_SEVERAL 0.015
/* The share of the time that every entry may lose in chunks of its own before that is taken for
 * work which does not repeat, such as work that a clock sets off. */
#define MOST_NOISE 0.04
#define ROUND_CHUNKS \
    64 /* About so many chunks' worth of the loop go into a round of short samples. */
#define CHEAP_WARM_UP_US 500
#define FINDINGS 8

static double costs[ENTRIES][MAX_CHUNKS], least_costs[MAX_CHUNKS], least_efforts[MAX_CHUNKS];

static bool begin(struct survey *survey, const struct setup *setup, const struct subject *subject)
{
    struct span_rule rule = {
        .per_microsecond = (double)ticks_in(setup, 1000000) / 1e6,
        .period_effort = (double)ticks_in(setup, PERIOD_US),
        .period_iterations = __builtin_inf(),
        .least_iterations = LEAST_ITERATIONS,
        .chunk_effort = (double)sample_ticks(setup),
        .budget = (double)ticks_in(setup, BUDGET_US),
    };

    survey->entries = 0;
    return !setup->pmu->cpu.emulated &&
           span_begin(&survey->search, &rule, setup, subject->kernel, subject->iteration_ticks);
}

static void keep_entry(struct survey *survey, const struct setup *setup)
{
    size_t count = chunks_sum_threads(setup, survey->search.chunking, costs[survey->entries]);
    bool is_first = survey->entries == 0;

    /* Samples that are shorter than their readings are mostly noise, so the shape is judged with
     * the readings' cost in it. */
    if (is_first)
        survey->overhead = chunks_overhead(setup, survey->search.chunking);
    survey->hides_work =
        (is_first || survey->hides_work) && chunks_hide_rare_work(setup, survey->search.chunking);
    survey->count = is_first ? count : MIN(survey->count, count);
    for (size_t i = 0; i < survey->count; i++) {
        double cost = costs[survey->entries][i] += survey->overhead;
        double effort = (double)bc_mailbox.chunks.efforts[i];

        least_costs[i] = is_first ? cost : MIN(least_costs[i], cost);
        least_efforts[i] = is_first ? effort : MIN(least_efforts[i], effort);
    }
    survey->timer_costs[survey->entries] = series_interrupt_cost(
        costs[survey->entries], bc_mailbox.chunks.had_timer, survey->count, setup->scratch);
    survey->entries++;
}

/* Whether every entry lost much time in chunks that the others ran quickly. */
static bool entries_differ(const struct survey *survey, const struct setup *setup, size_t start)
{
    static bool disturbed[MAX_CHUNKS];
    size_t count = survey->count - start;

    for (size_t entry = 0; entry < survey->entries; entry++) {
        const double *own = costs[entry] + start, *least = least_costs + start;
        double lost = -survey->timer_costs[entry];

        chunks_find_disturbed(setup, own, least, count, disturbed);
        for (size_t i = 0; i < count; i++)
            lost += disturbed[i] && own[i] > 2 * least[i] ? own[i] - least[i] : 0;
        if (lost <= MOST_NOISE * series_mean(own, count) * (double)count)
            return false;
    }
    return true;
}

static bool is_even(const struct survey *survey, const struct setup *setup, size_t start)
{
    const double *settled[ENTRIES];

    for (size_t entry = 0; entry < survey->entries; entry++)
        settled[entry] = costs[entry] + start;
    return series_unevenness(settled, survey->entries, survey->count - start, setup->scratch) <=
           (survey->entries > 1 ? EVEN_IN_SEVERAL : EVEN);
}

/* A machine's speed drifts too, but not in the same way in every entry. */
static void keep_common_drift(const struct survey *survey, struct series_shape *shape)
{
    size_t half = (survey->count - shape->start) / 2;

    for (size_t entry = 0; entry < survey->entries && half > 0; entry++) {
        const double *own = costs[entry] + shape->start;
        double drift = (series_mean(own + half, half) - series_mean(own, half)) / shape->mean;

        if (drift / shape->drift < 0.5)
            shape->drift = 0;
    }
}

/* Nor does it change at the same place in every entry, as a warm-up does. */
static bool all_warm_up(const struct survey *survey, const struct series_shape *shape)
{
    double excess = series_mean(least_costs, shape->start) - shape->mean;

    for (size_t entry = 0; entry < survey->entries; entry++) {
        const double *own = costs[entry];
        double rest = series_mean(own + shape->start, survey->count - shape->start);

        if ((series_mean(own, shape->start) - rest) / excess < 0.5)
            return false;
    }
    return true;
}

static bool is_near(double value, double other)
{
    return __builtin_fabs(value / other - 1) <= NEAR;
}

/* The speed of a machine wavers by more than EVEN. But if short samples at the start of one entry
 * would give its mean, nothing that further entries could show would change the figure. */
static bool start_speaks_for_all(const struct survey *survey, const struct setup *setup)
{
    const double *own = costs[0];
    size_t count = survey->count, width = MIN(ROUND_CHUNKS, count / 4 + 1);
    double median = series_median(own, count, setup->scratch);
    double mean = series_mean(own, count) - survey->timer_costs[0] / (double)count;

    return survey->entries == 1 && survey->search.warm_up_effort == 0 && is_near(mean, median) &&
           is_near(series_median(own, width, setup->scratch), mean) &&
           series_unevenness(&own, 1, count, setup->scratch) <= 2 * NEAR;
}

/* Returns whether the entries repeat. If they do not, their mean stands for them. */
static bool examine(const struct survey *survey, const struct setup *setup,
                    const struct subject *subject, struct span_evidence *evidence)
{
    static double mean_costs[MAX_CHUNKS], mean_efforts[MAX_CHUNKS];

    *evidence = (struct span_evidence){least_costs, least_efforts, survey->count,
                                       .has_figures = entry_changed_figures(subject)};
    evidence->overhead = survey->overhead;
    span_examine(&survey->search, evidence);
    if (start_speaks_for_all(survey, setup)) {
        evidence->shape = series_shape_from(least_costs, survey->count, 0);
        return evidence->is_even = true;
    }
    if (evidence->shape.start > 0 && survey->search.warm_up_effort == 0 &&
        !all_warm_up(survey, &evidence->shape))
        evidence->shape = series_shape_from(least_costs, survey->count, 0);

    bool repeats = !entries_differ(survey, setup, evidence->shape.start);
    if (!repeats) {
        for (size_t i = 0; i < survey->count; i++) {
            mean_costs[i] = 0;
            for (size_t entry = 0; entry < survey->entries; entry++)
                mean_costs[i] += costs[entry][i] / (double)survey->entries;
            mean_efforts[i] = least_efforts[i] + mean_costs[i] - least_costs[i];
        }
        evidence->costs = mean_costs;
        evidence->efforts = mean_efforts;
        span_examine(&survey->search, evidence);
    }
    evidence->is_even = repeats && is_even(survey, setup, evidence->shape.start);
    keep_common_drift(survey, &evidence->shape);
    return repeats;
}

/* Short samples see only a small part of an even loop. Returns the first chunk from which that part
 * is like the whole. */
static size_t start_of_short_samples(const struct span_evidence *evidence, double *scratch)
{
    size_t start = evidence->shape.start, count = evidence->count - start;
    size_t width = MIN(ROUND_CHUNKS, count / 4 + 1);
    double whole = series_median(evidence->costs + start, count, scratch);

    for (size_t at = start; at < start + count / 2; at += width / 4 + 1)
        if (is_near(series_median(evidence->costs + at, width, scratch), whole))
            return at;
    return start;
}

/* One entry is enough for a loop that is plainly even from its start. */
static bool is_beyond_doubt(const struct survey *survey, const struct setup *setup,
                            const struct span_evidence *evidence)
{
    if (survey->entries ==
        (survey->search.effort > (double)ticks_in(setup, LONG_US) ? LONG_ENTRIES : ENTRIES))
        return true;
    if (!evidence->is_even || !span_suffices(&survey->search, evidence))
        return false;

    size_t start = start_of_short_samples(evidence, setup->scratch);
    return series_mean(evidence->efforts, start) * (double)start <=
           (double)ticks_in(setup, CHEAP_WARM_UP_US) + evidence->efforts[0] +
               survey->search.warm_up_effort;
}

static void conclude(const struct survey *survey, const struct setup *setup,
                     const struct span_evidence *evidence, bool repeats, bool starts_threads,
                     struct subject *subject)
{
    struct span *span = &subject->span;

    span_conclude(&survey->search, evidence, setup->scratch, span);
    subject->in_chunks = !span->is_even || survey->hides_work || starts_threads;
    subject->has_reference = repeats && setup->team.size == 1;
    for (size_t i = 0; i < span->chunking.count; i++)
        subject->reference[i] = MAX(least_costs[span->warm_up + i] - survey->overhead, 1);
    if (!subject->in_chunks) {
        size_t later = start_of_short_samples(evidence, setup->scratch) - span->warm_up;

        span->warm_up += later;
        span->chunking.count -= (unsigned)later;
    }
    subject->iteration_ticks =
        MAX(series_mean(evidence->efforts + span->warm_up, span->chunking.count), 1) /
        (double)chunk_iterations(span->chunking);
    sampling_follow_span(setup, subject);
}

/* The last few loops that were found to be even. A rival has often been a case just before. */
static struct finding {
    const struct job *job;
    const struct bc_kernel_ *kernel;
    struct params params;
    unsigned cpu;
    struct span span;
    double iteration_ticks;
} findings[FINDINGS];

static void remember(const struct setup *setup, const struct subject *subject)
{
    static size_t count;

    if (!subject->in_chunks && setup->team.size == 1)
        findings[count++ % FINDINGS] =
            (struct finding){setup->job, subject->kernel, *setup->params,
                             setup->cpu, subject->span,   subject->iteration_ticks};
}

bool survey_recall(const struct setup *setup, struct subject *subject)
{
    for (const struct finding *at = findings; at < findings + FINDINGS; at++) {
        if (at->job != setup->job || at->kernel != subject->kernel || at->cpu != setup->cpu ||
            setup->team.size > 1 || !params_are_equal(&at->params, setup->params))
            continue;
        subject->span = at->span;
        subject->iteration_ticks = at->iteration_ticks;
        sampling_follow_span(setup, subject);
        return true;
    }
    return false;
}

static bool next_stage(struct survey *survey)
{
    survey->entries = 0;
    return true;
}

bool survey_advance(struct survey *survey, const struct setup *setup, struct subject *subject,
                    size_t entry, struct case_outcome *outcome)
{
    static const struct pmu_pass only_smis = {.count = 0};
    struct span_search *search = &survey->search;
    struct span_evidence evidence;
    struct ending ending;

    if (entry == 0 && !begin(survey, setup, subject))
        return false;
    struct order *order = entry_new_order(setup, subject, TASK_CHUNKS);
    span_order(search, setup, search->effort / (double)ticks_in(setup, 1000), order);
    if (survey->entries > 0)
        order->chunks.chunking.count = (unsigned)survey->count;
    entry_try(&(struct counting){.pmu = setup->pmu, .pass = &only_smis}, outcome, &ending);
    if (ending.status != STATUS_OK)
        return span_shorten(search, &ending, &subject->span) && next_stage(survey);
    entry_keep_work(subject);
    keep_entry(survey, setup);

    bool repeats = examine(survey, setup, subject, &evidence);
    if (survey->entries == 1 && span_is_too_short(search, &evidence) &&
        span_lengthen(search, &evidence))
        return next_stage(survey);
    if (!is_beyond_doubt(survey, setup, &evidence))
        return true;
    if (!span_suffices(search, &evidence) && span_lengthen(search, &evidence))
        return next_stage(survey);
    conclude(survey, setup, &evidence, repeats, outcome->thread_use.started > 0, subject);
    remember(setup, subject);
    return false;
}
