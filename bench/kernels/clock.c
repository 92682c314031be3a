/* The clocks side by side, and what it costs to read each. */
#include <barecycle.h>
#include <cpuid.h>

#define ADDS 256

BC_BENCH(clock_rate, BC_GROUP("tour"), BC_EVENTS("ref-cycles"),
         BC_ABOUT("One core cycle (a dependent add) in ticks and nanoseconds"))
{
    bc_work(bc, "ops", ADDS);
    BC_SAMPLE
    {
        uint64_t count = 0;

        BC_TIMED
        {
            __asm__ volatile(".rept %c2; add %1, %0; .endr" : "+&r"(count) : "r"(1L), "i"(ADDS));
        }
        BC_CHECK(count == ADDS * bc_iterations(bc));
    }
}

/* RDPMC faults where there is no counter. AMD cores always have four, unless a hypervisor hides
 * them, and one that does not hide them announces the extended set. */
static bool has_counter_zero(void)
{
    const unsigned hypervisor = 1U << 31, extended_counters = 1U << 23;
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;

    __get_cpuid(0, &eax, &ebx, &ecx, &edx);
    if (ebx != signature_AMD_ebx)
        return __get_cpuid(0xa, &eax, &ebx, &ecx, &edx) && (eax & 0xff) && (eax & 0xff00);
    __get_cpuid(1, &eax, &ebx, &ecx, &edx);
    return !(ecx & hypervisor) ||
           (__get_cpuid(0x80000001, &eax, &ebx, &ecx, &edx) && (ecx & extended_counters));
}

/* clang-format off */

/* Each of these takes a selector in ECX, or ignores it, and answers in EDX:EAX. */
#define READ_CLOCK(text, selector)                                                    \
    __extension__({                                                                   \
        uint32_t low, high, ecx = (selector);                                         \
        __asm__ volatile("" text : "=a"(low), "=d"(high), "+c"(ecx));                 \
        (uint64_t)high << 32 | low;                                                   \
    })

#define CLOCK(name, about, sets, text, selector)                                      \
    BC_BENCH(name, BC_NEEDS(sets), BC_ABOUT(about))                                   \
    {                                                                                 \
        uint64_t first = READ_CLOCK(text, selector), last = first;                    \
                                                                                      \
        BC_LOOP { last = READ_CLOCK(text, selector); }                                \
        BC_CHECK(last > first);                                                       \
    }

CLOCK(throughput_rdtsc,   "rdtsc, back to back",                     "",       "rdtsc", 0)
CLOCK(clock_rdtsc,        "Reading ticks: rdtsc",                    "",       "rdtsc", 0)
CLOCK(clock_rdtsc_fenced, "Reading ticks in order: between lfences", "",       "lfence; rdtsc; lfence", 0)
CLOCK(clock_rdtscp,       "Reading ticks after earlier work: rdtscp", "rdtscp", "rdtscp", 0)
CLOCK(clock_rdpru,        "Reading core cycles: rdpru of APERF",     "rdpru",  ".byte 0x0f, 0x01, 0xfd", 1)

/* clang-format on */

/* The counter need not be running, so all that is known of a reading is that it fits a counter. */
BC_BENCH(clock_rdpmc, BC_RING0, BC_ABOUT("Reading a performance counter: rdpmc"))
{
    uint64_t last = UINT64_MAX;

    if (!has_counter_zero())
        bc_skip(bc, "this core announces no performance counter");
    BC_LOOP
    {
        last = READ_CLOCK("rdpmc", 0);
    }
    BC_CHECK(last != UINT64_MAX);
}
