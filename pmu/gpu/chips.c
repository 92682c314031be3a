/* The GPUs that are known. The IDs and offsets agree with Linux's i915, xe, amdgpu and nouveau. */
#include "pmu/gpu/chips.h"

#include <string.h>

#include "pmu/base/bits.h"
#include "pmu/base/msr_numbers.h"
#include "pmu/base/pci.h"
#include "pmu/uncore/layouts.h"
#include "pmu/uncore/locate.h"

#define AMD 0x1002
#define NVIDIA 0x10de
#define CLASS_DISPLAY 3
#define GRAPHICS_REQUESTS 0x5040 /* In MCHBAR, where its counters have 32 bits. */
#define STEP (50.0 / 3)          /* In MHz. */

/* Here a gauge's name is an offset in the GPU's window. */
struct design {
    const char *name;
    struct pmu_gauge gauges[PMU_GPU_FIGURES];
};

#define FIELD(offset, from, to, unit)                                  \
    {                                                                  \
        .name = (offset), .high = (from), .low = (to), .scale = (unit) \
    }
#define COUNTER(offset, unit) FIELD(offset, 31, 0, unit)
#define LACKING(why)    \
    {                   \
        .reason = (why) \
    }
#define LIMITS(offset, lowest, highest, width, unit)                                               \
    [GPU_LOWEST_MHZ] = FIELD(offset, (lowest) + (width)-1, lowest, unit), [GPU_HIGHEST_MHZ] =      \
                                                                              FIELD(offset,        \
                                                                                    (highest) +    \
                                                                                        (width)-1, \
                                                                                    highest, unit)
#define CORE_LIMITS LIMITS(0x145998, 16, 0, 8, 50)
#define SLEEP(seconds) [GPU_ASLEEP] = COUNTER(0x138108, seconds)
/* This register reads 0 while the GPU sleeps. Linux samples it in the same way, without waking it.
 */
#define GEN9_ACTUAL [GPU_ACTUAL_MHZ] = FIELD(0xa01c, 31, 23, STEP)
#define NO_HEAT [GPU_CELSIUS] = LACKING("only a driver can get this GPU's temperature")
#define NO_TIMER [GPU_TIMER_MHZ] = LACKING("reading this GPU's timer takes a write")
#define NVIDIA_TIMER [GPU_TIMER_MHZ] = COUNTER(0x9400, 1e-6)

/* clang-format off */
static const struct design
    gen6 = {"Intel Gen6 to Gen8", {CORE_LIMITS, SLEEP(1.28e-6),
            [GPU_ACTUAL_MHZ] = LACKING("this GPU would have to be woken, which takes a write")}},
    gen9 = {"Intel Gen9 or Gen11", {CORE_LIMITS, SLEEP(1.28e-6), GEN9_ACTUAL}},
    gen9_atom = {"Intel Gen9 (Atom)", {LIMITS(0x138170, 0, 16, 8, STEP), SLEEP(1e-5 / 12),
                 GEN9_ACTUAL}},
    gen12 = {"Intel Gen12", {CORE_LIMITS, SLEEP(1.28e-6),
             [GPU_ACTUAL_MHZ] = FIELD(0x1381b4, 19, 11, STEP)}},
    meteor_lake = {"Intel Xe-LPG or Xe2", {LIMITS(0x138000, 16, 0, 9, STEP), SLEEP(1.28e-6),
                   [GPU_ACTUAL_MHZ] = FIELD(0xc60, 8, 0, STEP)}},
    vega10 = {"AMD Vega 10", {[GPU_CELSIUS] = FIELD(0x59968, 17, 9, 1), NO_TIMER}},
    vega20 = {"AMD Vega 20", {[GPU_CELSIUS] = FIELD(0x5997c, 17, 9, 1), NO_TIMER}},
    navi = {"AMD Navi 1x or 2x", {[GPU_TIMER_MHZ] = COUNTER(0x5ac0c, 1e-6), NO_HEAT}},
    renoir = {"AMD Renoir or Van Gogh", {[GPU_TIMER_MHZ] = COUNTER(0x5a898, 1e-6), NO_HEAT}},
    tesla = {"NVIDIA Tesla to Maxwell", {NVIDIA_TIMER, NO_HEAT}},
    pascal = {"NVIDIA Pascal to Turing", {NVIDIA_TIMER,
              [GPU_CELSIUS] = {.name = 0x20460, .high = 16, .low = 8, .scale = 1, .valid = 1 << 29}}},
    ampere = {"NVIDIA Ampere or Ada", {NVIDIA_TIMER, NO_HEAT}};

#define INTEL(design, first, last) {PCI_VENDOR_INTEL, first, last, &(design)}

/* The numbers are device IDs, except that NVIDIA's are the chip numbers in its first register. */
static const struct chip {
    uint16_t vendor, first, last;
    const struct design *design;
} chips[] = {
    INTEL(gen6, 0x0102, 0x0126), INTEL(gen6, 0x0152, 0x0152), INTEL(gen6, 0x0156, 0x0156),
    INTEL(gen6, 0x015a, 0x016a), INTEL(gen6, 0x0402, 0x042e), INTEL(gen6, 0x0a02, 0x0a2e),
    INTEL(gen6, 0x0c02, 0x0c2e), INTEL(gen6, 0x0d02, 0x0d2e), INTEL(gen6, 0x1602, 0x163e),
    INTEL(gen9, 0x1902, 0x193d), INTEL(gen9, 0x5902, 0x593b), INTEL(gen9, 0x87c0, 0x87ca),
    INTEL(gen9, 0x3e90, 0x3ea9), INTEL(gen9, 0x9b21, 0x9bf6), INTEL(gen9, 0x8a50, 0x8a71),
    INTEL(gen9, 0x4541, 0x4571), INTEL(gen9, 0x4e51, 0x4e71),
    INTEL(gen9_atom, 0x5a84, 0x5a85), INTEL(gen9_atom, 0x3184, 0x3185),
    INTEL(gen12, 0x9a40, 0x9af8), INTEL(gen12, 0x4c80, 0x4c9a), INTEL(gen12, 0x4626, 0x462a),
    INTEL(gen12, 0x4680, 0x46d4), INTEL(gen12, 0xa720, 0xa721), INTEL(gen12, 0xa780, 0xa7ad),
    INTEL(meteor_lake, 0x7d40, 0x7dd5), INTEL(meteor_lake, 0xb640, 0xb640),
    INTEL(meteor_lake, 0x6420, 0x6420), INTEL(meteor_lake, 0x64a0, 0x64b0),
    {AMD, 0x6860, 0x687f, &vega10}, {AMD, 0x66a0, 0x66af, &vega20},
    {AMD, 0x7310, 0x7362, &navi},   {AMD, 0x73a0, 0x73ef, &navi},   {AMD, 0x73ff, 0x73ff, &navi},
    {AMD, 0x7420, 0x743f, &navi},   {AMD, 0x15e7, 0x15e7, &renoir}, {AMD, 0x1636, 0x1638, &renoir},
    {AMD, 0x163f, 0x163f, &renoir}, {AMD, 0x164c, 0x164c, &renoir},
    {NVIDIA, 0x050, 0x050, &tesla},  {NVIDIA, 0x084, 0x12f, &tesla},
    {NVIDIA, 0x130, 0x16f, &pascal}, {NVIDIA, 0x170, 0x17f, &ampere},
    {NVIDIA, 0x190, 0x19f, &ampere},
};
/* clang-format on */

static const struct design *design_of(uint32_t vendor, uint32_t number)
{
    for (const struct chip *chip = chips; chip < chips + LENGTH(chips); chip++)
        if (chip->vendor == vendor && number >= chip->first && number <= chip->last)
            return chip->design;
    return NULL;
}

/* The processor itself counts the energy and the memory requests of Intel's integrated GPUs. */
static void add_processor_gauges(const struct pmu_hw *hw, const struct pmu *pmu,
                                 struct pmu_gauge *gauges)
{
    const struct pmu_box_kind *kind = *pmu_box_kinds(&pmu->cpu);
    uint64_t mchbar =
        kind && kind->place == IN_MCHBAR && kind->bits == 32 ? pmu_find_mchbar(hw) : 0;

    gauges[GPU_WATTS].reason = "this processor offers no known energy counters";
    if (pmu->joules_per_count > 0)
        gauges[GPU_WATTS] = (struct pmu_gauge)COUNTER(INTEL_GRAPHICS_ENERGY, pmu->joules_per_count);
    gauges[GPU_BYTES_PER_SECOND].reason = "this processor does not count the GPU's requests apart";
    if (mchbar)
        gauges[GPU_BYTES_PER_SECOND] = (struct pmu_gauge)COUNTER(
            PMU_REGISTER(PMU_MEMORY_32, mchbar + GRAPHICS_REQUESTS), UNCORE_LINE_BYTES);
}

static const char *find(const struct pmu_hw *hw, const struct pmu *pmu, pmu_register function,
                        struct pmu_gpu *gpu)
{
    const char *unknown = "none of its registers is known to be safe to read";
    uint32_t identity = pci_read(hw, function), vendor = field(identity, 15, 0);
    const struct design *design = design_of(vendor, field(identity, 31, 16));

    if ((!design && vendor != NVIDIA) || pci_read(hw, function + 8) >> 24 != CLASS_DISPLAY)
        return unknown;
    uint64_t window = pci_bar(hw, function, vendor == AMD ? 5 : 0);
    if (!window || !pci_is_awake(hw, function))
        return "firmware has left it switched off";
    pmu_register first = PMU_REGISTER(PMU_MEMORY_32, window);
    if (vendor == NVIDIA)
        design = design_of(vendor, field(pci_read(hw, first), 28, 20));
    if (!design)
        return unknown;

    gpu->design = design->name;
    memcpy(gpu->gauges, design->gauges, sizeof gpu->gauges);
    for (size_t i = 0; i < PMU_GPU_FIGURES; i++)
        gpu->gauges[i].name += gpu->gauges[i].name ? first : 0;
    if (vendor == PCI_VENDOR_INTEL)
        add_processor_gauges(hw, pmu, gpu->gauges);
    return NULL;
}

void pmu_find_gpu(const struct pmu_hw *hw, const struct pmu *pmu, pmu_register function,
                  struct pmu_gpu *gpu)
{
    memset(gpu, 0, sizeof *gpu);
    gpu->reason = pmu->cpu.hypervisor || pmu->cpu.emulated ? "a virtual machine's GPU is not read"
                                                           : find(hw, pmu, function, gpu);
}
