/* Kernels for answers.py: a loop with one costly instruction, and a kernel against its twin. */
#include <barecycle.h>

/* One dependent chain, so that nothing runs in the division's shadow. */
BC_BENCH(one_division)
{
    uint64_t x = UINT64_MAX, divisor = 3;

    BC_LOOP
    {
        __asm__ volatile("xor %%edx, %%edx; or %2, %0; rol $1, %0; not %0; or %2, %0; div %1;"
                         "xor %1, %0; add %1, %0; not %0"
                         : "+a"(x)
                         : "r"(divisor), "r"(UINT64_C(1) << 63)
                         : "rdx", "cc");
    }
}

static inline uint64_t mix(uint64_t x)
{
    return (x ^ x >> 31) * 0x9e3779b97f4a7c15;
}

BC_BENCH(itself, BC_SWEEP("try", "1..100+1"), BC_VERSUS(itself))
{
    uint64_t x = 1;

    BC_LOOP
    {
        x = mix(x);
    }
    BC_KEEP(x);
}
