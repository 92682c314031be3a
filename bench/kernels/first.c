/* The first built-in kernels. */
#include <barecycle.h>

#define COPIES 64

BC_BENCH(latency_add, BC_GROUP("tour"), BC_ABOUT("A chain of add r64, r64"))
{
    uint64_t x = 0, one = 1;

    bc_work(bc, "ops", COPIES);
    BC_LOOP
    {
        __asm__ volatile(".rept 64; add %1, %0; .endr" : "+&r"(x) : "r"(one));
    }
    BC_CHECK(x > 0 && x % COPIES == 0);
}

BC_BENCH(latency_imul, BC_GROUP("tour"), BC_ABOUT("A chain of imul r64, r64"))
{
    uint64_t x = 1, three = 3;

    bc_work(bc, "ops", COPIES);
    BC_LOOP
    {
        __asm__ volatile(".rept 64; imul %1, %0; .endr" : "+&r"(x) : "r"(three));
    }
    BC_CHECK(x != 1 && x % 256 == 1);
}

BC_BENCH(latency_load, BC_GROUP("tour"), BC_ABOUT("A chain of loads that hit the L1 cache"))
{
    void *cell = &cell, *at = cell;

    bc_work(bc, "ops", COPIES);
    BC_LOOP
    {
        __asm__ volatile(".rept 64; mov (%0), %0; .endr" : "+r"(at) : : "memory");
    }
    BC_CHECK(at == &cell);
}

BC_BENCH(memory_read, BC_SWEEP("bytes", "4K..64M*2"), BC_GROUP_SWEEP("tour", "bytes", "16K"))
{
    size_t bytes = (size_t)bc_param(bc, "bytes");
    uint64_t *words = bc_alloc(bc, bytes, 0), sum = 0;

    words[0] = 1;
    bc_work(bc, "bytes", (double)bytes);
    BC_LOOP
    {
        BC_TOUCH(words);
        sum = 0;
        for (size_t i = 0; i < bytes / sizeof *words; i++)
            sum += words[i];
        BC_KEEP(sum);
    }
    BC_CHECK(sum == 1);
}
