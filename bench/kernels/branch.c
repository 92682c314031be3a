/* The cost of a mispredicted branch: the same 64 branches on random bits and on constant ones. */
#include <barecycle.h>

#define BRANCHES 64

static inline uint64_t xorshift(uint64_t x)
{
    x ^= x << 13;
    x ^= x >> 7;
    return x ^ x << 17;
}

/* The sequence carries on from sample to sample: a predictor would learn one that restarted. The
 * bits in `fixed` are not random, but set and clear by turns. */
static void branch_on_bits(struct bc *bc, uint64_t fixed)
{
    const uint64_t pattern = fixed & 0x5555555555555555;
    uint64_t state = bc_random(bc) | 1, replay = state, ones = 0;

    BC_SAMPLE
    {
        BC_TIMED
        {
            uint64_t bits = (state & ~fixed) | pattern;

            state = xorshift(state);
            __asm__ volatile(".rept %c2; add %0, %0; jnc 1f; inc %1\n1:\n.endr"
                             : "+r"(bits), "+r"(ones)
                             : "i"(BRANCHES));
        }
        for (uint64_t left = bc_iterations(bc); left > 0; left--, replay = xorshift(replay))
            ones -= (uint64_t)__builtin_popcountll((replay & ~fixed) | pattern);
        BC_CHECK(ones == 0 && replay == state);
    }
}

/* Half of all guesses at a random bit are wrong, so two branches make one misprediction. */
BC_BENCH(branch_mispredicted, BC_GROUP("tour"), BC_EVENTS("branches, branch-misses"),
         BC_ABOUT("Two branches on random bits, which is one misprediction"))
{
    bc_work(bc, "ops", BRANCHES / 2.0);
    branch_on_bits(bc, 0);
}

BC_BENCH(branch_predicted, BC_EVENTS("branches, branch-misses"),
         BC_ABOUT("The same two branches on constant bits: one taken, one not"))
{
    bc_work(bc, "ops", BRANCHES / 2.0);
    branch_on_bits(bc, UINT64_MAX);
}
