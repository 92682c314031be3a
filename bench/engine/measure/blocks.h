/* `profile = branches`: what the core's branch records say of each block. A block is the code from
 * the target of one taken branch up to the next taken branch. */
#ifndef ENGINE_MEASURE_BLOCKS_H
#define ENGINE_MEASURE_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "engine/measure/setup.h"
#include "engine/port/mailbox.h"
#include "pmu/passes/branches.h"

#define NOT_TIMED (-1)

/* One execution of a block. Its addresses are offsets into the program. */
struct block_run {
    uint32_t start, branch;
    int32_t cycles; /* Or NOT_TIMED. */
    bool mispredicted;
};

struct blocks {
    struct pmu_branch_unit unit;
    const char *absent;     /* Why there are no runs, or NULL. */
    struct block_run *runs; /* In the order of start, branch and cycles. */
    size_t count;
};

struct blocks *blocks_new(void);
/* Starts the branch records for the entry that `order` describes, or notes why it cannot. */
void blocks_start(struct blocks *blocks, const struct setup *setup, struct order *order);
/* Stops them after that entry, and takes the runs from the mailbox. */
void blocks_finish(struct blocks *blocks);
/* Takes NULL too. */
void blocks_free(struct blocks *blocks);

#endif
