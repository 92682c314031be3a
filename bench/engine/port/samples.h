/* The parts of the mailbox that say how to sample a loop, and that hold the samples. */
#ifndef ENGINE_PORT_SAMPLES_H
#define ENGINE_PORT_SAMPLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "engine/port/chain.h"
#include "pmu/base/sizes.h"

#define MAX_SAMPLES 2000
#define MAX_CHUNKS 4096

/* Samples that run before any other, and are thrown away. */
struct warm_up {
    uint64_t iterations, samples;
};

/* A chunk is one sample, unless the kernel fixes a sample's iterations and they are too few. */
struct chunking {
    uint64_t iterations, samples;
    unsigned count;
};

static inline uint64_t chunk_iterations(struct chunking chunking)
{
    return chunking.iterations * chunking.samples;
}

/* For every task. N stands for the iterations of the shorter sample. */
struct sampling_order {
    struct warm_up warm_up;
    bool first_call;     /* Nothing of the kernel may run before the one sample. */
    uint64_t iterations; /* N. For the pilot, 0 leaves the choice to it. */
    bool paired;         /* 2N against N; otherwise N against an empty pair of reads. */
    bool longer;         /* Where only one form of a snippet runs, it is the longer. */
    unsigned warm_ups;   /* Pairs of samples to take first and throw away. */
    unsigned samples;    /* Pairs of samples to keep. */
    bool in_blocks;      /* All the shorter samples, then the longer, each after `warm_ups`. */
    unsigned first_runs; /* Samples to throw away before the first block. */
    enum chain_timing chains;
};

struct pilot_order {
    uint64_t sample_ticks;     /* How long its sample should last. */
    uint64_t slow_ticks;       /* It does not repeat an iteration that is longer, */
    uint64_t slow_first_ticks; /* or the first if that is longer than this. */
};

struct pilot_report {
    uint64_t iterations, ticks; /* Of its last sample. */
    uint64_t first_ticks;       /* Of its first. */
};

struct chunk_order {
    struct chunking chunking;
    uint64_t most_effort; /* The entry stops early after so much, unless this is 0. */
};

struct reading {
    uint64_t start, ticks;     /* The second is without the time for which Linux took the core. */
    uint64_t waiting, started; /* As in struct usage. */
    uint64_t end;              /* On a clock that also runs between samples. */
    uint64_t before[PMU_MAX_READS], after[PMU_MAX_READS];
};

struct pair {
    struct reading readings[2];      /* The shorter sample, then the longer. */
    uint64_t chains[CHAIN_COUNT][2]; /* The ticks of each chain at its two lengths. */
};

/* The threads that run the body share the mailbox's `pairs` out equally. */
static inline size_t pairs_per_thread(unsigned threads)
{
    return threads > 1 ? MAX_SAMPLES / threads : MAX_SAMPLES;
}

static inline unsigned chunks_per_thread(unsigned threads)
{
    return threads > 1 ? MAX_CHUNKS / threads : MAX_CHUNKS;
}

/* The sums of the readings of each chunk. With the plugin, ticks and efforts are instructions. */
struct chunks {
    uint64_t ticks[MAX_CHUNKS], waiting[MAX_CHUNKS], started[MAX_CHUNKS];
    uint64_t efforts[MAX_CHUNKS]; /* With all that ran since the chunk before. */
    uint64_t dearest[MAX_CHUNKS]; /* The ticks of its longest sample. */
    uint64_t counts[PMU_MAX_READS][MAX_CHUNKS];
    uint8_t was_hit[MAX_CHUNKS];
    uint8_t had_timer[MAX_CHUNKS]; /* The timer interrupt of an operating system came meanwhile. */
};

#endif
