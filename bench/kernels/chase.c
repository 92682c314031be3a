/* What chasing pointers shows: the caches, the TLBs, and how many misses a core can overlap. */
#include <emmintrin.h>

#include "ring.h"

#define LOADS 16         /* In an iteration. */
#define WARM_STEPS 32768 /* Settle the inner caches and the TLBs after the ring was written. */

static void chase(struct bc *bc, struct ring ring)
{
    uint64_t steps = 2 * ring.nodes < WARM_STEPS ? 2 * ring.nodes : WARM_STEPS;
    void **at = ring_node(&ring, 0);

    for (uint64_t step = 0; step < steps; step++)
        at = *at;
    bc_work(bc, "ops", LOADS);
    BC_SAMPLE
    {
        BC_TIMED
        {
            __asm__ volatile(".rept %c1; mov (%0), %0; .endr" : "+r"(at) : "i"(LOADS) : "memory");
        }
        steps += LOADS * bc_iterations(bc);
    }
    BC_CHECK(at == ring_node(&ring, steps));
}

BC_BENCH(memory_latency, BC_SWEEP("bytes", "4K..256M*2"), BC_EVENTS("loads, stores"), BC_ROUNDS(6),
         BC_GROUP_SWEEP("tour", "bytes", "4K..64M*4"),
         BC_ABOUT("A chain of loads from every line of the working set, in random order"))
{
    size_t bytes = (size_t)bc_param(bc, "bytes");

    chase(bc, ring_link(bc, bc_alloc(bc, bytes, 0), bytes, LINE));
}

BC_BENCH(memory_tlb, BC_SWEEP("page", "4K,2M,1G"), BC_SWEEP("bytes", "128K..256M*2"), BC_ROUNDS(6),
         BC_ABOUT("A chain of loads from one line in every 4K, on pages of each size"))
{
    size_t bytes = (size_t)bc_param(bc, "bytes");
    void *memory = bc_alloc_pages(bc, bytes, (size_t)bc_param(bc, "page"));

    chase(bc, ring_link(bc, memory, bytes, PAGE));
}

/* The kernels below need every load to miss. A small ring that is flushed before each sample does
 * that whatever the size of the caches, provided that no sample comes to a node twice. */
#define COLD_ITERATIONS 16
#define COLD_STEPS (2 * COLD_ITERATIONS) /* The most that a chain takes in a sample. */
#define MOST_CHAINS 64
#define MOST_NOPS 2048

static struct ring cold_ring(struct bc *bc, size_t chains)
{
    size_t bytes = chains * COLD_STEPS * PAGE;

    return ring_link(bc, bc_alloc(bc, bytes, 0), bytes, PAGE);
}

static void start_cold_chains(const struct ring *ring, void **chains[])
{
    for (uint64_t position = 0; position < ring->nodes; position++) {
        if (position % COLD_STEPS == 0)
            chains[position / COLD_STEPS] = ring_node(ring, position);
        _mm_clflush(ring_node(ring, position));
    }
    _mm_mfence();
}

static void **end_of_cold_chain(struct bc *bc, const struct ring *ring, size_t chain)
{
    return ring_node(ring, chain * COLD_STEPS + bc_iterations(bc));
}

BC_BENCH(memory_parallelism, BC_SWEEP("chains", "1,2,4,8,12,16,24,32,48,64"),
         BC_ITERATIONS(COLD_ITERATIONS), BC_ROUNDS(10),
         BC_ABOUT("A load from memory, with so many independent chains under way"))
{
    size_t count = (size_t)bc_param(bc, "chains");
    void **chains[MOST_CHAINS] = {0};

    if (count < 1 || count > MOST_CHAINS)
        bc_skip(bc, "chains must be from 1 to %d", MOST_CHAINS);
    struct ring ring = cold_ring(bc, count);
    bc_work(bc, "ops", (double)count);
    BC_SAMPLE
    {
        start_cold_chains(&ring, chains);
        BC_TIMED
        {
            for (size_t i = 0; i < count; i++)
                __asm__ volatile("mov (%0), %0" : "+r"(chains[i]) : : "memory");
        }
        for (size_t i = 0; i < count; i++)
            BC_CHECK(chains[i] == end_of_cold_chain(bc, &ring, i));
    }
}

/* A load, then a jump to the last `nops` of a run of one-byte nops. */
#define MISS_THEN_NOPS(chain, nops)                                                    \
    __asm__ volatile("mov (%0), %0; lea 1f(%%rip), %%rax; sub %1, %%rax; jmp *%%rax\n" \
                     ".fill %c2, 1, 0x90\n1:"                                          \
                     : "+&r"(chain)                                                    \
                     : "r"(nops), "i"(MOST_NOPS)                                       \
                     : "rax", "memory")

BC_BENCH(reorder_window, BC_SWEEP("nops", "32..768+32"), BC_ITERATIONS(COLD_ITERATIONS),
         BC_ROUNDS(10), BC_ABOUT("Two misses so many nops apart: they overlap within the window"))
{
    size_t nops = (size_t)bc_param(bc, "nops");
    struct ring ring = cold_ring(bc, 2);
    void **chains[2] = {0};

    if (nops > MOST_NOPS)
        bc_skip(bc, "nops must be from 0 to %d", MOST_NOPS);
    BC_SAMPLE
    {
        start_cold_chains(&ring, chains);
        void **first = chains[0], **second = chains[1];
        BC_TIMED
        {
            MISS_THEN_NOPS(first, nops);
            MISS_THEN_NOPS(second, nops);
        }
        BC_CHECK(first == end_of_cold_chain(bc, &ring, 0));
        BC_CHECK(second == end_of_cold_chain(bc, &ring, 1));
    }
}
