/* Small made-up processors: just the CPUID bits that matter to counters, clocks and controls. */
#include "state.h"

#include <stdio.h>
#include <string.h>

/* Leaf 0xA's EAX and EDX. */
#define GENERAL(version, count, width) ((version) | (count) << 8 | (width) << 16 | 7 << 24)
#define FIXED(count, width) ((count) | (width) << 5)
#define NO_ANY_THREAD (1 << 15)

#define SENSOR_TURBO 0x03 /* Leaf 6's EAX */
#define PACKAGE_HWP 0xc0

static const struct intel_profile {
    const char *name;
    uint32_t signature, last_leaf, power, general, fixed;
    uint32_t crystal, core_kind, general_map, fixed_map; /* The maps are leaf 0x23's. */
} intel_profiles[] = {
    {"core2", 0x006f6, 0xa, 1, GENERAL(2, 2, 40), 0, 0, 0, 0, 0},
    {"nehalem", 0x106a5, 0xb, SENSOR_TURBO, GENERAL(3, 4, 48), FIXED(3, 48), 0, 0, 0, 0},
    {"skylake", 0x506e3, 0x16, SENSOR_TURBO | PACKAGE_HWP, GENERAL(4, 4, 48), FIXED(3, 48), 0, 0, 0,
     0},
    {"icelake", 0x706e5, 0x1b, SENSOR_TURBO | PACKAGE_HWP, GENERAL(5, 8, 48),
     FIXED(4, 48) | NO_ANY_THREAD, 38400000, 0, 0, 0},
    {"alderlake-p", 0x90672, 0x20, SENSOR_TURBO | PACKAGE_HWP, GENERAL(5, 6, 48),
     FIXED(3, 48) | NO_ANY_THREAD, 38400000, 0x40000001, 0, 0},
    {"alderlake-e", 0x90672, 0x20, SENSOR_TURBO | PACKAGE_HWP, GENERAL(5, 6, 48),
     FIXED(3, 48) | NO_ANY_THREAD, 38400000, 0x20000001, 0, 0},
    {"lunarlake-p", 0xb06d1, 0x23, SENSOR_TURBO | PACKAGE_HWP, GENERAL(6, 8, 48),
     FIXED(3, 48) | NO_ANY_THREAD, 38400000, 0x40000003, 0x3ff, 0xf},
    {"lunarlake-e", 0xb06d1, 0x23, SENSOR_TURBO | PACKAGE_HWP, GENERAL(6, 8, 48),
     FIXED(3, 48) | NO_ANY_THREAD, 38400000, 0x20000003, 0xff, 0x77},
};

#define EXTENDED (1 << 23 | 1 << 22)             /* Six counters, and leaf 0x8000001D. */
#define PSTATES_BOOST (1 << 7 | 1 << 8 | 1 << 9) /* With the invariant TSC. */
#define ENERGY (1 << 14)

static const struct amd_profile {
    const char *name;
    uint32_t signature, last_leaf, features, power;
} amd_profiles[] = {
    {"k10", 0x100fa0, 0x8000001b, 0, PSTATES_BOOST},
    {"bulldozer", 0x600f12, 0x8000001e, EXTENDED, PSTATES_BOOST},
    {"zen3", 0xa20f10, 0x80000021, EXTENDED, PSTATES_BOOST | ENERGY},
    {"zen4", 0xa60f12, 0x80000022, EXTENDED, PSTATES_BOOST | ENERGY},
    {"zen5", 0xb40f40, 0x80000022, EXTENDED, PSTATES_BOOST | ENERGY},
};

static void set(struct model *model, uint32_t number, uint32_t subleaf, uint32_t eax, uint32_t ebx,
                uint32_t ecx, uint32_t edx)
{
    store_leaf(model, number, subleaf, (struct pmu_cpuid){eax, ebx, ecx, edx});
}

static void set_names(struct model *model, uint32_t last_leaf, const char *vendor, const char *name)
{
    struct pmu_cpuid brand[3] = {0};
    uint32_t words[3];

    memcpy(words, vendor, sizeof words);
    set(model, 0, 0, last_leaf, words[0], words[2], words[1]);
    (void)snprintf((char *)brand, sizeof brand, "Model of %s", name);
    for (uint32_t i = 0; i < 3; i++)
        store_leaf(model, 0x80000002 + i, 0, brand[i]);
}

/* 32 KiB of data and of code, 512 KiB of L2 and 8 MiB of L3, all 8 ways of 64-byte lines. */
static void set_caches(struct model *model, uint32_t number)
{
    static const uint32_t kinds[] = {0x121, 0x122, 0x143, 0x163}, sets[] = {64, 64, 1024, 16384};

    for (uint32_t i = 0; i < COUNT_OF(kinds); i++)
        set(model, number, i, kinds[i], 7 << 22 | 63, sets[i] - 1, 0);
}

#define BASELINE 0x07808271 /* Leaf 1's EDX: FPU, TSC, MSR, PAE, APIC, CMOV, MMX to SSE2. */
#define LONG_MODE (1 << 29 | 1 << 20)

static void load_intel(struct model *model, const struct intel_profile *p)
{
    const uint32_t speedstep = 1 << 7, capabilities = 1 << 15, hybrid = 1 << 15;
    const uint32_t branch_records = 1 << 19;
    bool version5 = (p->general & 0xff) >= 5;

    set_names(model, p->last_leaf, "GenuineIntel", p->name);
    set(model, 1, 0, p->signature, 0x800, 1 | speedstep | capabilities, BASELINE);
    set_caches(model, 4);
    set(model, 6, 0, p->power, 0, 1, 0);
    set(model, 7, 0, p->general_map ? 1 : 0, 0, 0, p->core_kind ? hybrid | branch_records : 0);
    if (p->core_kind)
        set(model, 0x1c, 0, 0xb, 7, 7, 0);
    set(model, 0xa, 0, p->general, 0, version5 ? (1U << (p->fixed & 31)) - 1 : 0, p->fixed);
    if (p->last_leaf >= 0xb) {
        set(model, 0xb, 0, 0, 1, 0x100, 0);
        set(model, 0xb, 1, 4, 4, 0x201, 0);
    }
    if (p->last_leaf >= 0x16) {
        set(model, 0x15, 0, 2, p->crystal ? 125 : 200, p->crystal, 0);
        set(model, 0x16, 0, 2400, 3600, 100, 0);
    }
    set(model, 0x1a, 0, p->core_kind, 0, 0, 0);
    if (p->general_map) {
        set(model, 7, 1, 1 << 8, 0, 0, 0);
        set(model, 0x23, 0, 0xb, 3, p->core_kind >> 24 == 0x20 ? 8 : 0, 0);
        set(model, 0x23, 1, p->general_map, p->fixed_map, 0, 0);
        set(model, 0x23, 3, 0x7f, 0, 0, 0);
    }
    set(model, 0x80000000, 0, 0x80000008, 0, 0, 0);
    set(model, 0x80000001, 0, 0, 0, 1, LONG_MODE);
    set(model, 0x80000007, 0, 0, 0, 0, p->last_leaf >= 0xb ? 1 << 8 : 0);
    set(model, 0x80000008, 0, 0x3028, 0, 0, 0);
}

static void load_amd(struct model *model, const struct amd_profile *p)
{
    const uint32_t irperf = 1 << 1, cppc = 1 << 27, lfence = 1 << 2, prefetch_control = 1 << 13;
    bool zen = p->power & ENERGY, zen4 = p->last_leaf >= 0x80000022;

    set_names(model, zen ? 0x10 : 6, "AuthenticAMD", p->name);
    set(model, 1, 0, p->signature, 0x800, 1, BASELINE);
    set(model, 6, 0, 0, 0, 1, 0);
    set(model, 0x80000000, 0, p->last_leaf, 0, 0, 0);
    set(model, 0x80000001, 0, p->signature, 0, 1 | p->features, LONG_MODE);
    set(model, 0x80000005, 0, 0, 0, 32 << 24 | 0x80140, 32 << 24 | 0x80140);
    set(model, 0x80000006, 0, 0, 0, 512 << 16 | 0x6140, 16 << 18 | 0x6140);
    set(model, 0x80000007, 0, 0, 0, 0, p->power);
    set(model, 0x80000008, 0, 0x3028, (zen ? irperf : 0) | (zen4 ? cppc : 0), 0, 0);
    if (p->features)
        set_caches(model, 0x8000001d);
    if (zen)
        set(model, 0x80000021, 0, lfence | (zen4 ? prefetch_control : 0), 0, 0, 0);
    if (zen4)
        set(model, 0x80000022, 0, 3, 16 << 4 | 6, 0, 0);
}

const char *model_profile_name(size_t index)
{
    if (index < COUNT_OF(intel_profiles))
        return intel_profiles[index].name;
    index -= COUNT_OF(intel_profiles);
    return index < COUNT_OF(amd_profiles) ? amd_profiles[index].name : NULL;
}

bool load_profile(struct model *model, const char *name)
{
    for (size_t i = 0; model_profile_name(i); i++) {
        if (strcmp(model_profile_name(i), name) != 0)
            continue;
        if (i < COUNT_OF(intel_profiles))
            load_intel(model, &intel_profiles[i]);
        else
            load_amd(model, &amd_profiles[i - COUNT_OF(intel_profiles)]);
        return true;
    }
    return false;
}
