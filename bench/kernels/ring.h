/* A ring of pointers in random order, for loads whose addresses no prefetcher can guess.
 *
 * The order is a function rather than a shuffled table. Linking a large ring then waits for no
 * load, and a kernel can check where its chase must have ended without walking there. */
#ifndef KERNELS_RING_H
#define KERNELS_RING_H

#include <barecycle.h>

#define LINE 64
#define PAGE 4096

struct ring {
    char *memory;
    uint64_t nodes;
    size_t stride; /* LINE or PAGE. */
    uint64_t key;
    unsigned bits; /* Enough to number the nodes. */
};

/* Each step permutes the numbers of `bits` bits. Repeating them until the result is in range
 * permutes the nodes. */
static inline uint64_t ring_shuffle(const struct ring *ring, uint64_t index)
{
    uint64_t mask = (UINT64_C(1) << ring->bits) - 1;

    do {
        index = (index + ring->key) * 0x9e3779b97f4a7c15 & mask;
        index ^= index >> (ring->bits + 1) / 2;
        index = index * 0xbf58476d1ce4e5b9 & mask;
        index ^= index >> (ring->bits + 1) / 2;
    } while (index >= ring->nodes);
    return index;
}

/* Nodes a page apart take different lines of their pages, or they would share a few cache sets. */
static inline void **ring_slot(const struct ring *ring, uint64_t position)
{
    uint64_t index = ring_shuffle(ring, position);
    size_t offset = (index + (index >> 6) + (index >> 12)) * LINE & (ring->stride - 1);

    return (void **)(ring->memory + index * ring->stride + offset);
}

/* Where a chase from the start is after so many steps. */
static inline void **ring_node(const struct ring *ring, uint64_t steps)
{
    return ring_slot(ring, steps % ring->nodes);
}

/* Nodes are written in the order of the chase, which leaves in the caches what a lap would. */
static inline struct ring ring_link(struct bc *bc, void *memory, size_t bytes, size_t stride)
{
    struct ring ring = {memory, bytes / stride, stride, bc_random(bc), 1};

    if (ring.nodes == 0)
        bc_skip(bc, "it needs at least %zu bytes", stride);
    while (UINT64_C(1) << ring.bits < ring.nodes)
        ring.bits++;

    void **at = ring_slot(&ring, 0);
    for (uint64_t position = 1; position < ring.nodes; position++)
        at = *at = ring_slot(&ring, position);
    *at = ring_slot(&ring, 0);
    return ring;
}

#endif
