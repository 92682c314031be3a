/* What benchmark::CPUInfo tells a suite. */
#include <benchmark/barecycle_core.h>
#include <benchmark/barecycle_table.h>
#include <cpuid.h>
#include <time.h>

#include "engine/base/ticks.h"

#define INTEL_CACHES 4
#define AMD_CACHES 0x8000001d
#define AMD_LEVEL_1 0x80000005
#define AMD_LEVELS_2_AND_3 0x80000006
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

/* Older AMD processors, and QEMU, give only the sizes. Returns 0 for a cache that is not there. */
static unsigned plain_cache_bytes(unsigned index)
{
    unsigned eax, ebx, ecx, edx;

    if (index > 3 ||
        !__get_cpuid(index < 2 ? AMD_LEVEL_1 : AMD_LEVELS_2_AND_3, &eax, &ebx, &ecx, &edx))
        return 0;
    const unsigned kib[] = {ecx >> 24, edx >> 24, ecx >> 16, (edx >> 18) * 512};
    return kib[index] << 10;
}

/* Both vendors' leaves have the same layout, and each reads as empty on the other's processors. */
bool bc_gb_cache(unsigned index, const char **type, int *level, int *bytes, int *sharers)
{
    static const char *const types[] = {"Unknown", "Data", "Instruction", "Unified"};
    unsigned eax, ebx, ecx, edx;

    if (!(__get_cpuid_count(INTEL_CACHES, index, &eax, &ebx, &ecx, &edx) && eax & 3) &&
        !(__get_cpuid_count(AMD_CACHES, index, &eax, &ebx, &ecx, &edx) && eax & 3)) {
        *type = types[index < 2 ? index + 1 : 3];
        *level = index < 2 ? 1 : (int)index;
        *sharers = 1;
        *bytes = (int)plain_cache_bytes(index);
        return *bytes > 0;
    }
    *type = types[eax & 3];
    *level = (int)(eax >> 5 & 7);
    *sharers = (int)(eax >> 14 & 0xfff) + 1;
    *bytes = (int)(((ebx >> 22) + 1) * ((ebx >> 12 & 0x3ff) + 1) * ((ebx & 0xfff) + 1) * (ecx + 1));
    return true;
}
