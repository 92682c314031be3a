/* A model of a simple branch predictor, of the kind that cachegrind has. */
#ifndef _BENCH_QEMU_PREDICTOR_H
#define _BENCH_QEMU_PREDICTOR_H

#include <stdbool.h>
#include <stdint.h>

#define PREDICTOR_COUNTERS 16384
#define PREDICTOR_HISTORY_BITS 7
#define PREDICTOR_TARGETS 512

/* Starts zeroed. */
struct predictor {
    uint8_t counters[PREDICTOR_COUNTERS]; /* From 0 to 3. At 2 and 3 they predict "taken". */
    uint64_t targets[PREDICTOR_TARGETS];
    unsigned history; /* The outcomes of the last conditional branches. */
};

/* Each learns from one branch, and returns true if it would have been mispredicted. A conditional
 * branch is predicted by a counter that its address and the history choose. */
static inline bool predictor_misses_condition(struct predictor *predictor, uint64_t address,
                                              bool taken)
{
    unsigned history = predictor->history % (1U << PREDICTOR_HISTORY_BITS);
    uint8_t *counter =
        &predictor->counters[(address << PREDICTOR_HISTORY_BITS | history) % PREDICTOR_COUNTERS];
    bool missed = (*counter >= 2) != taken;

    *counter += (taken & (*counter < 3)) - (!taken & (*counter > 0));
    predictor->history = history << 1 | taken;
    return missed;
}

/* An indirect branch is predicted to go where it went last time. */
static inline bool predictor_misses_target(struct predictor *predictor, uint64_t address,
                                           uint64_t target)
{
    uint64_t *last = &predictor->targets[address % PREDICTOR_TARGETS];
    bool missed = *last != target;

    *last = target;
    return missed;
}

#endif
