/* Instructions that compute nothing: fences, pause, and those that only ring 0 may run. */
#include <barecycle.h>

#define COPIES 16
/* Every x86-64 core has it, and nothing in the window depends on it. */
#define MSR_KERNEL_GS_BASE 0xc0000102

/* clang-format off */

/* With no result to look at, the kernel counts in the same block of assembly how often it ran. */
#define COUNTED(name, about, copy, after_copies)                                      \
    BC_BENCH(name, BC_ABOUT(about))                                                   \
    {                                                                                 \
        bc_work(bc, "ops", COPIES);                                                   \
        BC_SAMPLE {                                                                   \
            uint64_t count = 0;                                                       \
                                                                                      \
            BC_TIMED {                                                                \
                __asm__ volatile(".rept %c[copies]\n" copy "\n.endr\n" after_copies   \
                                 : "+&r"(count) : [copies] "i"(COPIES), [one] "r"(1L)); \
            }                                                                         \
            BC_CHECK(count == COPIES * bc_iterations(bc));                            \
        }                                                                             \
    }

#define BACK_TO_BACK(name) \
    COUNTED(throughput_##name, #name ", back to back", #name, "add %[copies], %0")
#define IN_A_CHAIN(name) \
    COUNTED(latency_##name, #name " and one add of a chain", #name "; add %[one], %0", "")

BACK_TO_BACK(lfence)
BACK_TO_BACK(mfence)
BACK_TO_BACK(pause)
IN_A_CHAIN(lfence)
IN_A_CHAIN(mfence)

/* clang-format on */

static inline uint64_t read_msr(void)
{
    uint32_t low, high;

    __asm__ volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(MSR_KERNEL_GS_BASE));
    return (uint64_t)high << 32 | low;
}

static inline uint64_t read_cr3(void)
{
    uint64_t value;

    __asm__ volatile("mov %%cr3, %0" : "=r"(value));
    return value;
}

BC_BENCH(throughput_rdmsr, BC_RING0, BC_ABOUT("rdmsr of IA32_KERNEL_GS_BASE"))
{
    uint64_t expected = read_msr(), seen = ~expected;

    BC_LOOP
    {
        seen = read_msr();
    }
    BC_CHECK(seen == expected);
}

BC_BENCH(throughput_wrmsr, BC_RING0, BC_ABOUT("wrmsr of IA32_KERNEL_GS_BASE, with its own value"))
{
    uint64_t value = read_msr();

    BC_LOOP
    {
        __asm__ volatile("wrmsr" ::"c"(MSR_KERNEL_GS_BASE), "a"((uint32_t)value),
                         "d"((uint32_t)(value >> 32)));
    }
    BC_CHECK(read_msr() == value);
}

BC_BENCH(throughput_invlpg, BC_RING0, BC_ABOUT("invlpg of one page, without the refill"))
{
    volatile uint64_t *page = bc_alloc(bc, 4096, 0);
    uint64_t mark = *page = bc_random(bc);

    BC_LOOP
    {
        __asm__ volatile("invlpg (%0)" ::"r"(page) : "memory");
    }
    BC_CHECK(*page == mark);
}

BC_BENCH(throughput_write_cr3, BC_RING0,
         BC_ABOUT("mov cr3 with its own value, and the refill for the loop's code"))
{
    uint64_t tables = read_cr3();

    BC_LOOP
    {
        __asm__ volatile("mov %0, %%cr3" ::"r"(tables) : "memory");
    }
    BC_CHECK(read_cr3() == tables);
}

/* It can take milliseconds, and cannot be interrupted. */
BC_BENCH(throughput_wbinvd, BC_RING0, BC_ONCE, BC_ROUNDS(6),
         BC_ABOUT("wbinvd, with the caches all but clean"))
{
    volatile uint64_t *line = bc_alloc(bc, 64, 64);

    BC_SAMPLE
    {
        uint64_t mark = *line = bc_random(bc);

        BC_TIMED
        {
            __asm__ volatile("wbinvd" ::: "memory");
        }
        BC_CHECK(*line == mark);
    }
}
