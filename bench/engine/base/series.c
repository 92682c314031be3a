/* What the costs of a loop's consecutive chunks show. Most of it is read from the running total of
 * the costs less their mean. Rare work makes a saw of that curve, and a trend makes an arch. */
#include "engine/base/series.h"

#include <string.h>

#include "engine/base/macros.h"
#include "engine/base/random.h"
#include "engine/base/stats.h"

#define WARM_UP_SHARE 0.01      /* Of the cost. A start that differs by less is no warm-up. */
#define PERIODS_AGREE 0.01      /* In their means, */
#define PERIOD_TEETH_AGREE 0.25 /* and in the size of their rare work. */
#define SMOOTH 3                /* An arch is 16 times as high as that of a quarter, and a saw 1. */
#define DISTURBED 1.5
#define MOST_INTERRUPTS 0.025 /* Of the cost. More could be work that the timer sets off. */

double series_mean(const double *costs, size_t count)
{
    return count ? stats_mean(costs, count) : 0;
}

/* Hoare's selection: leaves at `rank` the value that sorting would, with none greater before it. */
static void select_rank(double *values, ptrdiff_t count, ptrdiff_t rank)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        double pivot = values[rank];
        ptrdiff_t up = low, down = high;

        while (up <= down) {
            while (values[up] < pivot)
                up++;
            while (pivot < values[down])
                down--;
            if (up <= down) {
                double moved = values[up];

                values[up++] = values[down];
                values[down--] = moved;
            }
        }
        low = down < rank ? up : low;
        high = rank < up ? down : high;
    }
}

double series_highest(const double *costs, size_t count)
{
    double highest = costs[0];

    for (size_t i = 1; i < count; i++)
        highest = MAX(highest, costs[i]);
    return highest;
}

/* A search takes a dozen medians of thousands of chunks, so sorting would slow every case. */
double series_median(const double *costs, size_t count, double *scratch)
{
    size_t half = count / 2;

    if (count == 0)
        return MISSING;
    select_rank(memcpy(scratch, costs, count * sizeof *costs), (ptrdiff_t)count, (ptrdiff_t)half);
    return (series_highest(scratch, count - half) + scratch[half]) / 2;
}

/* From the lowest point of the curve to its highest. */
static double range(const double *costs, size_t count)
{
    double mean = series_mean(costs, count), total = 0, low = 0, high = 0;

    for (size_t i = 0; i < count; i++) {
        total += costs[i] - mean;
        low = MIN(low, total);
        high = MAX(high, total);
    }
    return high - low;
}

/* Takes the second half for the settled loop, and goes back until the costs leave its pattern. */
static size_t end_of_warm_up(const double *costs, size_t count, size_t least_start)
{
    size_t half = least_start + (count - least_start) / 2;
    double mean = series_mean(costs + half, count - half), total = 0;
    double allowed = 2 * range(costs + half, count - half);

    for (size_t start = half; start > least_start; start--) {
        total += costs[start - 1] - mean;
        allowed += WARM_UP_SHARE * mean;
        if (__builtin_fabs(total) > allowed)
            return start;
    }
    return least_start;
}

/* A warm-up fades, so its end is moved on while the chunks are still dearer than the rest. */
static size_t past_the_tail(const double *costs, size_t count, size_t start)
{
    size_t half = start + (count - start) / 2, peak = start;
    double mean = series_mean(costs + half, count - half), total = 0, highest = 0;
    double noise = range(costs + half, count - half);

    for (size_t i = start; i < half; i++) {
        total += costs[i] - mean * (1 + WARM_UP_SHARE);
        if (total > highest) {
            highest = total;
            peak = i + 1;
        }
    }
    return highest > noise ? peak : start;
}

static double drift(const double *costs, size_t count, double mean)
{
    size_t half = count / 2, quarter = count / 4;
    double local = 0;

    for (size_t i = 0; i < 4; i++)
        local = MAX(local, range(costs + i * quarter, quarter));
    if (quarter < 2 || range(costs, count) <= SMOOTH * local)
        return 0;
    return (series_mean(costs + half, count - half) - series_mean(costs, half)) / mean;
}

static bool agree(double a, double b, double share)
{
    return __builtin_fabs(a - b) <= share * MAX(a, b);
}

/* The curve peaks just after rare work. If the stretches between the peaks of its three thirds are
 * alike, they are whole periods. The rehashes of a table that doubles are not, as they grow. */
static void find_periods(const double *costs, size_t count, struct series_shape *shape)
{
    double total = 0, highest[3] = {0};
    size_t peaks[3] = {0};

    for (size_t i = 0; i < count; i++) {
        size_t third = 3 * i / count;

        total += costs[i] - shape->mean;
        if ((third > 0 && !peaks[third]) || total > highest[third]) {
            highest[third] = total;
            peaks[third] = i + 1;
        }
    }
    size_t first = peaks[1] - peaks[0], second = peaks[2] - peaks[1];
    if (count < 12 || MIN(first, second) < count / 12 ||
        !agree(series_mean(costs + peaks[0], first), series_mean(costs + peaks[1], second),
               PERIODS_AGREE) ||
        !agree(range(costs + peaks[0], first), range(costs + peaks[1], second),
               PERIOD_TEETH_AGREE) ||
        !agree(range(costs + peaks[0], first + second), range(costs, count),
               2 * PERIOD_TEETH_AGREE))
        return;
    shape->periods_start = shape->start + peaks[0];
    shape->periods_end = shape->start + peaks[2];
}

struct series_shape series_shape_from(const double *costs, size_t count, size_t start)
{
    struct series_shape shape = {.start = start};

    costs += shape.start;
    count -= shape.start;
    shape.mean = series_mean(costs, count);
    if (shape.mean > 0) {
        shape.wander = range(costs, count) / (shape.mean * (double)count);
        shape.drift = drift(costs, count, shape.mean);
        find_periods(costs, count, &shape);
    }
    /* A warm-up that is about as dear as the rare work is taken for that, and hides its periods. */
    if (shape.mean > 0 && !shape.periods_end) {
        size_t skipped = count / 4;
        struct series_shape later = {.start = start + skipped,
                                     .mean = series_mean(costs + skipped, count - skipped)};

        find_periods(costs + skipped, count - skipped, &later);
        shape.periods_start = later.periods_start;
        shape.periods_end = later.periods_end;
    }
    return shape;
}

struct series_shape series_shape(const double *costs, size_t count, size_t least_start)
{
    size_t start = end_of_warm_up(costs, count, least_start);

    return series_shape_from(costs, count,
                             start > least_start ? past_the_tail(costs, count, start) : start);
}

/* The least of the entries' distances from their medians, or 0 unless all lie on one side. With
 * `shuffle`, each entry gives a chunk of its own, which shows what chance alone leaves. */
static double common_distance(const double *const *entries, const double *medians,
                              size_t entry_count, size_t count, bool shuffle)
{
    uint64_t random = 1;
    double sum = 0;

    for (size_t i = 0; i < count; i++) {
        double low = __builtin_inf(), high = -low;

        for (size_t entry = 0; entry < entry_count; entry++) {
            size_t at = shuffle && entry > 0 ? next_random(&random) % count : i;
            double distance = entries[entry][at] / medians[entry] - 1;

            low = MIN(low, distance);
            high = MAX(high, distance);
        }
        sum += low > 0 ? low : high < 0 ? -high : 0;
    }
    return sum / (double)count;
}

double series_unevenness(const double *const *entries, size_t entry_count, size_t count,
                         double *scratch)
{
    double medians[SERIES_MOST_ENTRIES] = {0};

    for (size_t entry = 0; entry < entry_count; entry++)
        medians[entry] = MAX(series_median(entries[entry], count, scratch), 1);
    return common_distance(entries, medians, entry_count, count, false) -
           (entry_count > 1 ? common_distance(entries, medians, entry_count, count, true) : 0);
}

double series_find_disturbed(const double *costs, const double *reference, size_t count,
                             double slack, double *scratch, bool *disturbed)
{
    for (size_t i = 0; i < count; i++)
        scratch[i] = costs[i] / reference[i];
    double factor = stats_median(scratch, stats_sort(scratch, count));

    factor = factor > 1 ? MIN(factor, DISTURBED) : 1;
    for (size_t i = 0; i < count; i++)
        disturbed[i] = costs[i] > DISTURBED * factor * reference[i] + slack;
    return factor;
}

double series_interrupt_cost(const double *costs, const uint8_t *interrupted, size_t count,
                             double *scratch)
{
    double usual = series_median(costs, count, scratch);
    size_t found = 0;

    for (size_t i = 0; i < count; i++)
        if (interrupted[i])
            scratch[found++] = MAX(costs[i] - usual, 0);
    if (stats_sort(scratch, found) < 2)
        return 0;
    return MIN((double)found * scratch[(found - 1) / 2],
               MOST_INTERRUPTS * series_mean(costs, count) * (double)count);
}
