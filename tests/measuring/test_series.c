/* What the costs of a loop's chunks show, for series whose make-up is known. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "engine/base/random.h"
#include "engine/base/series.h"
#include "engine/base/stats.h"

#define COUNT 600
#define COST 1000
#define TRIALS 200
#define ENTRIES 3

static double costs[ENTRIES][COUNT], scratch[COUNT];
static const double *const entries[ENTRIES] = {costs[0], costs[1], costs[2]};

static size_t between(uint64_t *random, size_t least, size_t most)
{
    return least + next_random(random) % (most - least + 1);
}

/* An even loop, whose chunks take up to 1% longer than they must. */
static void fill(double *series, uint64_t *random)
{
    for (size_t i = 0; i < COUNT; i++)
        series[i] = COST + (double)between(random, 0, COST / 100);
}

static void add_rare_work(double *series, size_t period, size_t phase, double work)
{
    for (size_t i = phase; i < COUNT; i += period)
        series[i] += work;
}

static void an_even_loop_has_no_warm_up_but_the_one_asked_for(void **state)
{
    uint64_t random = 1;

    (void)state;
    for (size_t asked = 0; asked < TRIALS; asked++) {
        fill(costs[0], &random);

        struct series_shape shape = series_shape(costs[0], COUNT, asked);
        assert_int_equal(shape.start, asked);
        assert_float_equal(shape.mean, 1.005 * COST, 0.002 * COST);
        assert_true(shape.wander < 0.001 && fabs(shape.drift) < 0.002);
    }
}

static void a_warm_up_ends_where_the_cost_drops(void **state)
{
    uint64_t random = 2;

    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        size_t length = between(&random, 1, COUNT / 3), factor = between(&random, 5, 1000);

        fill(costs[0], &random);
        for (size_t i = 0; i < length; i++)
            costs[0][i] *= (double)factor;
        assert_int_equal(series_shape(costs[0], COUNT, 0).start, length);
    }
}

/* As when a cache fills, and its misses become fewer. */
static void a_warm_up_that_fades_leaves_no_mark_on_the_mean(void **state)
{
    uint64_t random = 3;

    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        double half_life = (double)between(&random, 1, 15);
        double extra = COST * (double)between(&random, 1, 100);

        fill(costs[0], &random);
        for (size_t i = 0; i < COUNT; i++)
            costs[0][i] += extra * exp2(-(double)i / half_life);
        assert_float_equal(series_shape(costs[0], COUNT, 0).mean, 1.005 * COST, 0.005 * COST);
    }
}

static void rare_work_is_neither_a_warm_up_nor_a_trend(void **state)
{
    uint64_t random = 4;
    int found = 0;

    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        size_t period = between(&random, 2, COUNT / 6);
        double share = COST * (double)between(&random, 1, 50);

        fill(costs[0], &random);
        add_rare_work(costs[0], period, between(&random, 0, period - 1), share * (double)period);

        struct series_shape shape = series_shape(costs[0], COUNT, 0);
        size_t length = shape.periods_end - shape.periods_start;
        assert_int_equal(shape.start, 0);
        assert_true(shape.drift == 0);
        assert_int_equal(length % period, 0);
        if (length == 0)
            continue;
        found++;
        assert_float_equal(series_mean(costs[0] + shape.periods_start, length),
                           1.005 * COST + share, 0.002 * COST);
    }
    /* Periods are not claimed where two of the three peaks that mark them lie close together. */
    assert_true(found > 0.9 * TRIALS);
}

static void the_rehashes_of_a_table_that_doubles_are_no_periods(void **state)
{
    uint64_t random = 5;

    (void)state;
    for (size_t first = 16; first < 32; first++) {
        fill(costs[0], &random);
        for (size_t size = first; size < COUNT; size *= 2)
            costs[0][size] += COST * (double)size;
        assert_int_equal(series_shape(costs[0], COUNT, 0).periods_end, 0);
    }
}

static void a_cost_that_keeps_changing_drifts_its_way(void **state)
{
    uint64_t random = 6;

    (void)state;
    for (size_t i = 0; i < COUNT; i++) {
        costs[0][i] = COST + (double)(i + between(&random, 0, 10));
        costs[1][i] = 2 * COST - (double)(i + between(&random, 0, 10));
    }
    assert_true(series_shape(costs[0], COUNT, 0).drift > 0.05);
    assert_true(series_shape(costs[1], COUNT, 0).drift < -0.05);
}

/* Each entry loses time in one chunk of twenty, and is slower than the one before. */
static void fill_noisy_entries(uint64_t *random)
{
    for (size_t entry = 0; entry < ENTRIES; entry++) {
        fill(costs[entry], random);
        for (size_t i = 0; i < COUNT; i++)
            costs[entry][i] *= (1 + 0.1 * (double)entry) * (between(random, 1, 20) == 1 ? 4 : 1);
    }
}

static void only_what_comes_back_in_every_entry_is_uneven(void **state)
{
    uint64_t random = 7;

    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        fill_noisy_entries(&random);
        assert_true(series_unevenness(entries, 1, COUNT, scratch) > 0.05);
        assert_float_equal(series_unevenness(entries, ENTRIES, COUNT, scratch), 0, 0.015);

        /* A tenth more work, in every fiftieth chunk. */
        for (size_t entry = 0; entry < ENTRIES; entry++)
            add_rare_work(costs[entry], 50, trial % 50, 5 * COST * (1 + 0.1 * (double)entry));
        assert_float_equal(series_unevenness(entries, ENTRIES, COUNT, scratch), 0.1, 0.02);
    }
}

static void an_interrupt_is_a_disturbance_and_rare_work_is_not(void **state)
{
    double *reference = costs[0], *slower = costs[1];
    bool was_hit[COUNT], disturbed[COUNT];
    uint64_t random = 8;

    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        double factor = (double)between(&random, 100, 140) / 100;

        fill(reference, &random);
        add_rare_work(reference, between(&random, 3, 100), 0, 100 * COST);
        for (size_t i = 0; i < COUNT; i++) {
            was_hit[i] = between(&random, 1, 10) == 1;
            slower[i] = factor * reference[i] * (was_hit[i] ? (double)between(&random, 2, 50) : 1);
        }
        assert_float_equal(series_find_disturbed(slower, reference, COUNT, 0, scratch, disturbed),
                           factor, 1e-6);
        assert_memory_equal(disturbed, was_hit, sizeof was_hit);
    }
}

static void a_timer_is_not_charged_with_rare_work_that_it_meets(void **state)
{
    const double each = COST * COUNT / 400.0;
    uint8_t interrupted[COUNT] = {[100] = 1, [400] = 1, [500] = 1};
    double *own = costs[0];

    (void)state;
    for (size_t i = 0; i < COUNT; i++)
        own[i] = COST + each * interrupted[i];
    assert_float_equal(series_interrupt_cost(own, interrupted, COUNT, scratch), 3 * each, 1e-3);
    own[400] += 20 * each;
    assert_float_equal(series_interrupt_cost(own, interrupted, COUNT, scratch), 3 * each, 1e-3);
    own[100] = own[500] = own[400];
    assert_float_equal(series_interrupt_cost(own, interrupted, COUNT, scratch),
                       0.025 * COUNT * series_mean(own, COUNT), 1);
    interrupted[100] = interrupted[500] = 0;
    assert_float_equal(series_interrupt_cost(own, interrupted, COUNT, scratch), 0, 0);
}

static void the_median_is_the_one_that_sorting_gives(void **state)
{
    uint64_t random = 9;

    (void)state;
    for (size_t count = 1; count <= COUNT; count++) {
        for (size_t i = 0; i < count; i++)
            costs[0][i] = (double)between(&random, 1, count % 3 ? 1000 : 4);

        double median = series_median(costs[0], count, scratch);
        assert_float_equal(median, stats_median(costs[0], stats_sort(costs[0], count)), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_even_loop_has_no_warm_up_but_the_one_asked_for),
        cmocka_unit_test(a_warm_up_ends_where_the_cost_drops),
        cmocka_unit_test(a_warm_up_that_fades_leaves_no_mark_on_the_mean),
        cmocka_unit_test(rare_work_is_neither_a_warm_up_nor_a_trend),
        cmocka_unit_test(the_rehashes_of_a_table_that_doubles_are_no_periods),
        cmocka_unit_test(a_cost_that_keeps_changing_drifts_its_way),
        cmocka_unit_test(only_what_comes_back_in_every_entry_is_uneven),
        cmocka_unit_test(an_interrupt_is_a_disturbance_and_rare_work_is_not),
        cmocka_unit_test(a_timer_is_not_charged_with_rare_work_that_it_meets),
        cmocka_unit_test(the_median_is_the_one_that_sorting_gives),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
