/* What benchmark::CPUInfo tells a suite. */
#include <benchmark/barecycle_core.h>
#include <benchmark/barecycle_table.h>
#include <cpuid.h>
#include <time.h>

#include "engine/base/ticks.h"

#define INTEL_CACHES 4
#define AMD_CACHES 0x8000001d
#define TIMING_SECONDS 0.001

int bc_gb_cpu_count(void)
{
    return bc_gb_processors;
}

static double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double bc_gb_ticks_per_second(void)
{
    seconds_now(); /* The first call is slow. */

    double start = seconds_now(), elapsed;
    uint64_t ticks = read_ticks();
    do
        elapsed = seconds_now() - start;
    while (elapsed < TIMING_SECONDS);
    return (double)(read_ticks() - ticks) / elapsed;
}

/* Both vendors' leaves have the same layout, and each reads as empty on the other's processors. */
bool bc_gb_cache(unsigned index, const char **type, int *level, int *bytes, int *sharers)
{
    static const char *const types[] = {"Unknown", "Data", "Instruction", "Unified"};
    unsigned eax, ebx, ecx, edx;

    if (!(__get_cpuid_count(INTEL_CACHES, index, &eax, &ebx, &ecx, &edx) && eax & 3) &&
        !(__get_cpuid_count(AMD_CACHES, index, &eax, &ebx, &ecx, &edx) && eax & 3))
        return false;
    *type = types[eax & 3];
    *level = (int)(eax >> 5 & 7);
    *sharers = (int)(eax >> 14 & 0xfff) + 1;
    *bytes = (int)(((ebx >> 22) + 1) * ((ebx >> 12 & 0x3ff) + 1) * ((ebx & 0xfff) + 1) * (ecx + 1));
    return true;
}
