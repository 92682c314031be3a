/* Kernels whose body runs on several cores. */
#include <barecycle.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define COUNTS BC_THREADS("2")

/* The total is right only if all threads ran the same iterations on the same block. */
BC_BENCH(add, COUNTS)
{
    _Atomic uint64_t *counter = bc_shared(bc, sizeof *counter, 64);
    uint64_t own = 0;

    bc_work(bc, "bytes", 8);
    BC_SAMPLE
    {
        BC_TIMED
        {
            ++*counter;
        }
        own += bc_iterations(bc);
    }
    bc_barrier(bc);
    BC_CHECK(*counter == own * bc_threads(bc));
}

static unsigned apic_id(void)
{
    unsigned leaf = 1, ebx;

    __asm__ volatile("cpuid" : "+a"(leaf), "=b"(ebx) : : "ecx", "edx");
    return ebx >> 24;
}

static _Thread_local unsigned own_number = 7;

BC_BENCH(apart, COUNTS)
{
    struct seen {
        uint64_t core, random;
        void *stack, *local, *block, *heap;
    } *seen = bc_shared(bc, bc_threads(bc) * sizeof *seen, 0), *own = &seen[bc_thread(bc)];

    own_number += bc_thread(bc);
    *own =
        (struct seen){apic_id(), bc_random(bc), &own, &own_number, bc_alloc(bc, 64, 0), malloc(64)};
    BC_LOOP
    {
        BC_KEEP(own_number);
    }
    bc_barrier(bc);
    BC_CHECK(own_number == 7 + bc_thread(bc));
    for (struct seen *other = seen; other < own; other++) {
        BC_CHECK(other->core != own->core && other->random != own->random);
        BC_CHECK(other->stack != own->stack && other->local != own->local);
        BC_CHECK(other->block != own->block && other->heap != own->heap);
    }
    if (bc_thread(bc) == bc_threads(bc) - 1)
        bc_report(bc, "last_apic_id", (double)own->core);
}

BC_BENCH(too_many, BC_THREADS("300"))
{
    BC_LOOP
    {
    }
}

/* In each of these, the last thread goes wrong while the others wait for it. */
#define BAD(name, ...)                             \
    BC_BENCH(bad_##name, COUNTS)                   \
    {                                              \
        if (bc_thread(bc) == bc_threads(bc) - 1) { \
            __VA_ARGS__;                           \
        }                                          \
        BC_LOOP                                    \
        {                                          \
        }                                          \
    }

static __attribute__((noinline)) void recurse(volatile char *before)
{
    volatile char frame[4096];

    frame[0] = *before;
    if (frame[0] == 0)
        recurse(frame);
    frame[1] = 0;
}

BAD(address, *(volatile int *)16 = 0)
BAD(check, BC_CHECK(bc_thread(bc) == 0))
BAD(stack, recurse(&(char){0}))
BAD(return, return )
BAD(barrier, bc_barrier(bc))
BAD(spin, for (;;) __builtin_ia32_pause())
BAD(halt, __asm__ volatile("cli; hlt"))

BC_BENCH(bad_first_halts, COUNTS)
{
    if (bc_thread(bc) == 0)
        __asm__ volatile("cli; hlt");
    BC_LOOP
    {
    }
}

BC_BENCH(bad_everywhere, COUNTS)
{
    BC_LOOP
    {
        __builtin_trap();
    }
}

BC_BENCH(last_alone)
{
    BC_LOOP
    {
        __asm__ volatile("nop");
    }
}
