/* The MSRs beside the counters: clocks, sensors, filters and controls. All others fault. */
#include "state.h"

#include <assert.h>

#define READ_ONLY 0
#define ENERGY_START 0xfffff000 /* Wraps within the first milliseconds. */

enum {
    SMI_COUNT = 0x34,
    MICROCODE = 0x8b,
    MPERF = 0xe7,
    APERF = 0xe8,
    PERF_STATUS = 0x198,
    PERF_CTL = 0x199,
    MISC_ENABLE = 0x1a0,
    HWP_ENABLE = 0x770,
    HWP_CAPABILITIES = 0x771,
    HWP_REQUEST = 0x774
};

#define AMD_PSTATE_CONTROL 0xc0010062
#define AMD_PSTATE_STATUS 0xc0010063
#define AMD_CPPC_ENABLE 0xc00102b1

void have(struct model *model, bool present, uint32_t msr, uint64_t value, uint64_t writable)
{
    assert(model->plain_count < COUNT_OF(model->plain));
    if (present)
        model->plain[model->plain_count++] = (struct plain_msr){msr, value, writable};
}

static bool is_since(const struct model *model, enum design big, enum design atom)
{
    return design_between(model, big, LION_COVE) || design_between(model, atom, SKYMONT) ||
           (model->is.vendor == INTEL && model->is.design == UNKNOWN_DESIGN);
}

static void have_intel_counter_extras(struct model *model)
{
    /* Hybrid P-cores before Lunar Lake have PERF_METRICS and do not say so. */
    bool hides_metrics = (leaf(model, 7, 0).edx & BIT(15)) && model->is.design != LION_COVE;
    bool hypervisor = leaf(model, 1, 0).ecx & BIT(31);
    bool smm_freeze = is_since(model, NEHALEM, SILVERMONT);
    uint64_t capabilities = (smm_freeze ? BIT(12) : 0) | (model->is.has_full_width ? BIT(13) : 0) |
                            (model->is.has_metrics && !hides_metrics ? BIT(15) : 0);

    have(model, leaf(model, 1, 0).ecx & BIT(15), MSR_PERF_CAPABILITIES,
         capabilities | branch_format(model), READ_ONLY);
    have(model, true, MSR_DEBUGCTL, 0, (hypervisor ? 0xfc3 : 0x1fc3) | (smm_freeze ? BIT(14) : 0));
    have(model, leaf(model, 7, 0).edx & BIT(13), MSR_TSX_FORCE_ABORT, 0, 1);
    have(model, is_since(model, NEHALEM, SILVERMONT), 0x1a6, 0, UINT64_MAX);
    have(model, is_since(model, WESTMERE, SILVERMONT), 0x1a7, 0, UINT64_MAX);
    have(model, design_between(model, NEHALEM, LION_COVE), 0x3f6, 0, 0xffff);
    have(model, design_between(model, SKYLAKE, LION_COVE), 0x3f7, 0, 0x7fff1f);
}

static void have_intel_controls(struct model *model)
{
    const uint64_t core2_prefetchers = BIT(9) | BIT(19) | BIT(37) | BIT(39);
    uint32_t power = leaf(model, 6, 0).eax;
    uint64_t bus_hz = design_between(model, NEHALEM, WESTMERE) ? 133333333 : 100000000;
    uint64_t base = (model->tsc_hz + bus_hz / 2) / bus_hz, turbo = base * 3 / 2, lowest = 4;
    bool modern = is_since(model, NEHALEM, GOLDMONT), hwp = power & BIT(7);
    bool two_prefetchers = model->is.design == GOLDMONT;

    /* Core 2 and the early Atoms have 0xCE, but not with the TSC's ratio in it. */
    have(model, true, 0xce, modern ? lowest << 40 | base << 8 : 0x0720, READ_ONLY);
    have(model, true, PERF_STATUS, 0, READ_ONLY);
    have(model, true, PERF_CTL, (lowest + 1) << 8, BIT(32) | 0xffff);
    have(model, true, MISC_ENABLE, BIT(16) | 0x89,
         BIT(0) | BIT(16) | BIT(22) | (power & 2 ? BIT(38) : 0) |
             (model->is.design == CORE2 ? core2_prefetchers : 0));
    have(model, modern, 0x1a4, is_since(model, GOLDEN_COVE, GRACEMONT) ? 0x20 : 0,
         two_prefetchers                           ? 0x5
         : is_since(model, GOLDEN_COVE, GRACEMONT) ? 0x2f
                                                   : 0xf);
    have(model, modern && (power & 2), 0x1ad, turbo * 0x01010101, READ_ONLY);
    have(model, modern, 0x1aa, 0, READ_ONLY);
    have(model, is_since(model, HASWELL, GOLDMONT) && (power & 2), 0x64c, 0, READ_ONLY);
    have(model, hwp, HWP_ENABLE, 0, 1);
    have(model, hwp, HWP_CAPABILITIES, turbo | base << 8 | lowest << 16 | 1 << 24, READ_ONLY);
    have(model, hwp, HWP_REQUEST, 0x8000ff01, BIT(43) - 1);
}

static void have_intel_sensors(struct model *model)
{
    const uint64_t limit = 100, reading = BIT(31) | (limit - MODEL_CELSIUS) << 16, logs = 0xaaaa;
    uint32_t power = leaf(model, 6, 0).eax;
    bool energy = is_since(model, SANDY_BRIDGE, SILVERMONT);

    have(model, is_since(model, NEHALEM, SILVERMONT), SMI_COUNT, 7, READ_ONLY);
    have(model, power & 1, 0x19c, reading, logs);
    have(model, power & BIT(6), 0x1b1, reading & ~BIT(31), logs);
    have(model, is_since(model, NEHALEM, SILVERMONT), 0x1a2, limit << 16, READ_ONLY);
    have(model, energy, 0x606, model->is.design == SILVERMONT ? 0x0505 : 0xa0e03, READ_ONLY);
    have(model, energy, 0x611, ENERGY_START, READ_ONLY);
    have(model, energy, 0x639, ENERGY_START, READ_ONLY);
}

static uint64_t amd_pstate(const struct model *model, uint64_t mhz)
{
    unsigned halvings = 0;

    if (model->is.design == ZEN5)
        return BIT(63) | mhz / 5;
    if (model->is.design >= ZEN)
        return BIT(63) | 8 << 8 | mhz / 25;
    while (mhz << halvings < 1600)
        halvings++;
    return BIT(63) | halvings << 6 | ((mhz << halvings) / 100 - 16);
}

static void have_amd_msrs(struct model *model)
{
    uint32_t power = leaf(model, 0x80000007, 0).edx, features = leaf(model, 0x80000008, 0).ebx;
    bool pstates = power & BIT(7), energy = power & BIT(14), cppc = features & BIT(27);

    have(model, true, 0xc0010015, BIT(24) | BIT(4),
         (power & BIT(9) ? BIT(25) : 0) | (features & 2 ? BIT(30) : 0));
    have(model, true, 0xc0011029, 0, BIT(1)); /* LFENCE does not serialise yet. */
    have(model, pstates, 0xc0010061, 0x10, READ_ONLY);
    have(model, pstates, AMD_PSTATE_CONTROL, 1, 7);
    have(model, pstates, AMD_PSTATE_STATUS, 0, READ_ONLY);
    for (uint32_t i = 0; i < 8; i++)
        have(model, pstates, 0xc0010064 + i,
             i < 2 ? amd_pstate(model, model->tsc_hz / 1000000 >> i) : 0, READ_ONLY);
    have(model, leaf(model, 0x80000021, 0).eax & BIT(13), 0xc0000108, 0, 0x2f);
    have(model, energy, 0xc0010299, 0xa1003, READ_ONLY);
    have(model, energy, 0xc001029a, ENERGY_START, READ_ONLY);
    have(model, energy, 0xc001029b, ENERGY_START, READ_ONLY);
    have(model, cppc, 0xc00102b0, 166U << 24 | 120 << 16 | 60 << 8 | 20, READ_ONLY);
    have(model, cppc, AMD_CPPC_ENABLE, 0, 1);
    have(model, cppc, 0xc00102b3, 0, 0xffffffff);
}

static void have_intel_msrs(struct model *model)
{
    have_intel_counter_extras(model);
    have_intel_controls(model);
    have_intel_sensors(model);
}

void reset_plain_msrs(struct model *model)
{
    bool amd = model->is.vendor == AMD;

    model->plain_count = 0;
    have(model, true, 0x10, 0, READ_ONLY);
    have(model, true, MICROCODE, amd ? MODEL_MICROCODE : 0, amd ? READ_ONLY : UINT64_MAX);
    have(model, leaf(model, 6, 0).ecx & 1, MPERF, 0, READ_ONLY);
    have(model, leaf(model, 6, 0).ecx & 1, APERF, 0, READ_ONLY);
    have_branch_msrs(model);
    if (amd)
        have_amd_msrs(model);
    else
        have_intel_msrs(model);
    apply_reported_msrs(model);
}

static unsigned find(const struct model *model, uint32_t msr)
{
    unsigned i = 0;

    while (i < model->plain_count && model->plain[i].msr != msr)
        i++;
    return i;
}

uint64_t plain_value(const struct model *model, uint32_t msr)
{
    unsigned i = find(model, msr);

    return i < model->plain_count ? model->plain[i].value : 0;
}

void load_microcode_revision(struct model *model)
{
    if (model->is.vendor != AMD && plain_value(model, MICROCODE) == 0)
        write_plain_msr(model, MICROCODE, (uint64_t)MODEL_MICROCODE << 32, HARDWARE);
}

static uint64_t energy(const struct model *model, uint64_t watts)
{
    uint64_t millijoules = model->ticks / (model->tsc_hz / 1000) * watts;
    unsigned n = BITS(plain_value(model, model->is.vendor == AMD ? 0xc0010299 : 0x606), 12, 8);

    return model->is.design == SILVERMONT ? millijoules * 1000 >> n : (millijoules << n) / 1000;
}

/* A register that moves by itself holds its starting value. */
static uint64_t current_value(const struct model *model, uint32_t msr)
{
    uint64_t start = plain_value(model, msr);

    switch (msr) {
    case 0x10:
    case MPERF:
        return start + model->ticks;
    case APERF:
        return start + model->ticks * model->cycle_rate / model->tick_rate;
    case SMI_COUNT:
        return (uint32_t)(start + model->smis);
    case 0x611:
    case 0xc001029b:
        return (uint32_t)(start + energy(model, MODEL_PACKAGE_WATTS));
    case 0x639:
    case 0xc001029a:
        return (uint32_t)(start + energy(model, MODEL_CORE_WATTS));
    case PERF_STATUS:
        return plain_value(model, PERF_CTL) & 0xffff;
    case AMD_PSTATE_STATUS:
        return plain_value(model, AMD_PSTATE_CONTROL);
    default:
        return start;
    }
}

static bool is_reachable(const struct model *model, uint32_t msr, enum accessor by)
{
    bool needs_hwp = msr == HWP_CAPABILITIES || msr == HWP_REQUEST;

    return find(model, msr) < model->plain_count &&
           (by == HARDWARE || !needs_hwp || plain_value(model, HWP_ENABLE));
}

bool read_plain_msr(struct model *model, uint32_t msr, uint64_t *value, enum accessor by)
{
    if (by == SOFTWARE)
        check_branch_read(model, msr);
    *value = current_value(model, msr);
    return is_reachable(model, msr, by);
}

bool write_plain_msr(struct model *model, uint32_t msr, uint64_t value, enum accessor by)
{
    struct plain_msr *target = &model->plain[find(model, msr)];
    bool until_reset = msr == HWP_ENABLE || msr == AMD_CPPC_ENABLE;

    if (!is_reachable(model, msr, by))
        return false;
    if (by == SOFTWARE && (msr == 0x19c || msr == 0x1b1)) { /* A 0 clears a log; a 1 keeps it. */
        target->value &= value | ~target->writable;
        return !(value & ~target->writable);
    }
    if (by == SOFTWARE && (!target->writable || ((value ^ target->value) & ~target->writable)))
        return false;
    target->value = by == SOFTWARE && until_reset ? target->value | value : value;
    return true;
}
