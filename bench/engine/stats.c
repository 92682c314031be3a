/* Order statistics. */
#include "stats.h"

#include <stdlib.h>

#define MARGIN 0.01

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

size_t stats_sort(double *values, size_t count)
{
    size_t kept = 0;

    for (size_t i = 0; i < count; i++)
        if (!IS_MISSING(values[i]))
            values[kept++] = values[i];
    qsort(values, kept, sizeof *values, compare_doubles);
    return kept;
}

double stats_median(const double *sorted, size_t count)
{
    return count ? (sorted[(count - 1) / 2] + sorted[count / 2]) / 2 : MISSING;
}

bool stats_interval(const double *sorted, size_t count, double interval[2])
{
    double exactly = 1; /* The chance that `rank` values lie below the median. */
    size_t rank = 0;

    for (size_t i = 0; i < count; i++)
        exactly /= 2;
    for (double at_most = exactly; at_most <= 0.025; at_most += exactly) {
        exactly = exactly * (double)(count - rank) / (double)(rank + 1);
        rank++;
    }
    if (rank == 0)
        return false;
    interval[0] = sorted[rank - 1];
    interval[1] = sorted[count - rank];
    return true;
}

static double middle_spread(const double *sorted, size_t count)
{
    return sorted[count - 1 - count / 4] - sorted[count / 4];
}

bool stats_two_clusters(const double *sorted, size_t count)
{
    size_t least = (count + 3) / 4;

    for (size_t split = least; count >= 8 && split <= count - least; split++) {
        double gap = sorted[split] - sorted[split - 1];
        double spread = middle_spread(sorted, split) + middle_spread(sorted + split, count - split);

        if (gap > 0.1 * __builtin_fabs(sorted[split - 1]) && gap > 3 * spread)
            return true;
    }
    return false;
}

const char *stats_verdict(const double interval[2])
{
    if (interval[1] < 1 - MARGIN)
        return "faster";
    if (interval[0] > 1 + MARGIN)
        return "slower";
    return interval[0] >= 1 - MARGIN && interval[1] <= 1 + MARGIN ? "equivalent" : "inconclusive";
}
