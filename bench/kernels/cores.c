/* What it costs when cores share a cache line. */
#include <barecycle.h>
#include <stdatomic.h>

#define LINE_PAIR 128 /* Some cores fetch cache lines in pairs. */

/* The threads take turns to count up. Neither pauses while it waits, which would add to a hop. */
BC_BENCH(core_to_core, BC_CORE_PAIRS, BC_GROUP("cores"), BC_ROUNDS(6),
         BC_ABOUT("One hop of a cache line from one core to another, for each pair of cores"))
{
    _Atomic uint64_t *ball = bc_shared(bc, LINE_PAIR, LINE_PAIR);
    uint64_t awaited = bc_thread(bc), hops = 0;

    bc_work(bc, "ops", 2);
    BC_SAMPLE
    {
        BC_TIMED
        {
            while (atomic_load_explicit(ball, memory_order_acquire) != awaited)
                continue;
            atomic_store_explicit(ball, awaited + 1, memory_order_release);
            awaited += 2;
        }
        hops += 2 * bc_iterations(bc);
    }
    bc_barrier(bc);
    BC_CHECK(*ball == hops);
}

/* Returns the number of adds that the calling thread has made. */
static uint64_t add_to(struct bc *bc, _Atomic uint64_t *counter)
{
    uint64_t adds = 0;

    BC_SAMPLE
    {
        BC_TIMED
        {
            atomic_fetch_add(counter, 1);
        }
        adds += bc_iterations(bc);
    }
    bc_barrier(bc);
    return adds;
}

BC_BENCH(atomic_add, BC_THREADS("all"), BC_GROUP("cores"),
         BC_ABOUT("An atomic add to one counter that all threads share"))
{
    _Atomic uint64_t *counter = bc_shared(bc, LINE_PAIR, LINE_PAIR);
    uint64_t adds = add_to(bc, counter);

    BC_CHECK(*counter == adds * bc_threads(bc));
}

BC_BENCH(false_sharing, BC_THREADS("2"), BC_SWEEP("distance", "8,64,128"), BC_GROUP("cores"),
         BC_ABOUT("An atomic add to each thread's own counter, so many bytes from the next"))
{
    int64_t distance = bc_param(bc, "distance");

    if (distance < 8 || distance % 8 != 0 || distance > 1 << 20)
        bc_skip(bc, "the distance must be a multiple of 8, from 8 to 1M");

    char *block = bc_shared(bc, (size_t)distance * bc_threads(bc), 0);
    _Atomic uint64_t *counter = (_Atomic uint64_t *)(block + distance * bc_thread(bc));
    uint64_t adds = add_to(bc, counter);

    BC_CHECK(*counter == adds);
}
