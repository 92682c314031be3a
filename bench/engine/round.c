/* From the samples of one entry to one figure per event: a difference of two medians. */
#include "measure.h"

/* Other work on the core slows the adds more than the multiplies, so this is loose. It is there to
 * catch a core on which either chain does not have the latency that it is taken to have. */
#define CHAIN_TOLERANCE 0.15

/* `both` holds the shorter samples and then the longer ones. It is left sorted. */
static double difference(stats_aggregate *aggregate, double *both, unsigned samples)
{
    size_t shorter = stats_sort(both, samples), longer = stats_sort(both + samples, samples);

    return aggregate(both + samples, longer) - aggregate(both, shorter);
}

static void reduce_counts(const struct counting *counting, unsigned samples, double *scratch,
                          struct round *round)
{
    size_t slots = counting->pass->count;
    double counts[PMU_MAX_READS];

    for (size_t i = 0; slots > 0 && i < 2 * (size_t)samples; i++) {
        const struct reading *reading = &bc_mailbox.pairs[i % samples].readings[i / samples];

        port_counts(counting, reading->before, reading->after, counts);
        for (size_t slot = 0; slot < slots; slot++)
            scratch[slot * 2 * samples + i] = counts[slot];
    }
    for (size_t slot = 0; slot < slots; slot++)
        round->counts[slot] =
            difference(round->aggregate, scratch + slot * 2 * samples, samples) / round->operations;
}

/* Ticks per cycle, by the medians and by the fastest samples. */
static double chain_rate(enum chain chain, unsigned samples, double *scratch, double *best)
{
    double cycles = (double)CHAIN_EXTRA(chain) * CHAIN_CYCLES;

    for (size_t i = 0; i < 2 * (size_t)samples; i++)
        scratch[i] = (double)bc_mailbox.pairs[i % samples].chains[chain][i / samples];
    double typical = difference(stats_median, scratch, samples) / cycles;
    *best = (scratch[samples] - scratch[0]) / cycles;
    return typical;
}

static void estimate_cycles(unsigned samples, double *scratch, struct round *round)
{
    double multiply, add;
    double ticks_per_cycle = chain_rate(CHAIN_MULTIPLY, samples, scratch, &multiply);

    chain_rate(CHAIN_ADD, samples, scratch, &add);
    round->chains_disagree = !(__builtin_fabs(add / multiply - 1) <= CHAIN_TOLERANCE);
    round->estimate = round->ticks / ticks_per_cycle;
}

void round_reduce(const struct counting *counting, unsigned samples, bool reference,
                  double *scratch, struct round *round)
{
    round->estimate = MISSING;
    for (size_t i = 0; i < 2 * (size_t)samples; i++)
        scratch[i] = (double)bc_mailbox.pairs[i % samples].readings[i / samples].ticks;
    round->ticks = difference(round->aggregate, scratch, samples) / round->operations;
    round->clustered = stats_two_clusters(scratch + samples, samples);

    reduce_counts(counting, samples, scratch, round);
    if (reference && samples > 0)
        estimate_cycles(samples, scratch, round);
}
