/* What the costs of a loop's consecutive chunks show: where its warm-up ends, whether it is even,
 * and how well a stretch of it gives the mean. */
#ifndef ENGINE_BASE_SERIES_H
#define ENGINE_BASE_SERIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SERIES_MOST_ENTRIES 6

struct series_shape {
    size_t start; /* The first chunk after the warm-up. */
    double mean;  /* From there on. */
    /* How far the running total strays from what the mean predicts, as a share of the whole. The
     * mean of a stretch this long is off by about so much at most. */
    double wander;
    /* The second half's mean less the first's, over the mean. It is 0 where rare work explains it.
     */
    double drift;
    /* Whole periods of work that comes round regularly, which end at 0 if there are none. */
    size_t periods_start, periods_end;
};

/* The warm-up ends no sooner than at `least_start`, which must be below `count`. */
struct series_shape series_shape(const double *costs, size_t count, size_t least_start);
/* The same where the end of the warm-up is known. */
struct series_shape series_shape_from(const double *costs, size_t count, size_t start);
double series_mean(const double *costs, size_t count);
double series_highest(const double *costs, size_t count); /* Of at least one. */
/* `scratch` has room for `count` values, here and below. */
double series_median(const double *costs, size_t count, double *scratch);

/* The mean distance of a chunk from the median, as a share of the median. Given the same chunks
 * from several entries, it keeps only what comes back in all of them. */
double series_unevenness(const double *const *entries, size_t entry_count, size_t count,
                         double *scratch);

/* Noise only adds time. A chunk that took far longer than its `reference`, the least that the same
 * work has taken in other entries, was disturbed. This marks such chunks, and returns the factor
 * by which the entry as a whole was slower than the reference. */
double series_find_disturbed(const double *costs, const double *reference, size_t count,
                             double slack, double *scratch, bool *disturbed);

/* What a regular interrupt has added to the chunks that it came in. Some of those may hold the
 * loop's own rare work too, so each is taken to have lost what the median one has. */
double series_interrupt_cost(const double *costs, const uint8_t *interrupted, size_t count,
                             double *scratch);

#endif
