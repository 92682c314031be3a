/* Sets the prefetchers and the frequency. Each change is read back and recorded. */
#include "pmu/machine/controls.h"

#include <stdio.h>
#include <string.h>

#include "pmu/base/bits.h"
#include "pmu/base/msr_numbers.h"
#include "pmu/counters/fence.h"
#include "pmu/cpu/designs.h"
#include "pmu/cpu/feature_bits.h"
#include "pmu/cpu/identity.h"
#include "pmu/cpu/leaf.h"

#define CORE2_PREFETCHERS (BIT(9) | BIT(19) | BIT(37) | BIT(39))
#define ADJACENT_LINE_PREFETCHER BIT(1)
#define AMD_PREFETCHERS 0x2f
#define SPEEDSTEP_ON BIT(16)
#define TURBO_DISENGAGED BIT(32)
#define AMD_BOOST_OFF BIT(25)
#define HWP_PACKAGE_CONTROL BIT(42)
#define OUT_OF_BAND_CONTROL (BIT(8) | BIT(18))
#define FREQUENCY_DELAY_MS 5 /* The longest that Linux waits for a change of frequency. */

struct setter {
    const struct pmu_hw *hw;
    const struct pmu_cpu *cpu;
    bool hwp_was_on;
    struct pmu_control *control;
    struct pmu_undo *undo;
};

static bool refuse(const struct setter *setter, const char *reason)
{
    snprintf(setter->control->detail, sizeof setter->control->detail, "%s", reason);
    return false;
}

static bool refuse_msr(const struct setter *setter, uint32_t msr, const char *what)
{
    snprintf(setter->control->detail, sizeof setter->control->detail, "MSR 0x%x %s", msr, what);
    return false;
}

static bool get(const struct setter *setter, uint32_t msr, uint64_t *value)
{
    return pmu_read(setter->hw, msr, value) || refuse_msr(setter, msr, "cannot be read");
}

static bool set(const struct setter *setter, uint32_t msr, uint64_t mask, uint64_t bits)
{
    char *detail = setter->control->detail;
    size_t used = strlen(detail);
    uint64_t old;

    if (!get(setter, msr, &old))
        return false;
    if ((old & mask) != bits && !pmu_change_surely(setter->hw, setter->undo, msr, mask, bits))
        return refuse_msr(setter, msr, "did not take the new value");
    snprintf(detail + used, sizeof setter->control->detail - used, "%sMSR 0x%x: 0x%llx to 0x%llx",
             used ? "; " : "", msr, (unsigned long long)old,
             (unsigned long long)((old & ~mask) | bits));
    return true;
}

/* A set bit turns a prefetcher off, on either vendor. */
static bool set_prefetchers(const struct setter *setter, uint32_t msr, uint64_t bits, bool off)
{
    setter->control->detail[0] = '\0';
    return set(setter, msr, bits, off ? bits : 0);
}

static bool set_prefetch(const struct setter *setter, bool off)
{
    const struct pmu_cpu *cpu = setter->cpu;
    uint64_t bits = cpu->design->prefetchers;

    if (cpu_has_amd_registers(cpu) && has_bit(pmu_leaf(setter->hw, 0x80000021, 0).eax, 13))
        return set_prefetchers(setter, AMD_PREFETCH_CONTROL, AMD_PREFETCHERS, off);
    if (cpu_has_trait(cpu, PREFETCH_IN_MISC_ENABLE))
        return set_prefetchers(setter, INTEL_MISC_ENABLE, CORE2_PREFETCHERS, off);
    if (!bits)
        return refuse(setter, "no way to control this core's prefetchers is known");
    /* An E-core need not have the adjacent-line prefetcher, or its bit. */
    return set_prefetchers(setter, INTEL_PREFETCH_CONTROL, bits, off) ||
           (cpu->core_id >> 24 == CORE_TYPE_ATOM &&
            set_prefetchers(setter, INTEL_PREFETCH_CONTROL, bits & ~ADJACENT_LINE_PREFETCHER, off));
}

/* Intel's HWP and AMD's CPPC take a minimum, a maximum and a desired level of performance in the
 * low three bytes of an MSR. This sets all three to `level`, and clears the bits in `clear`. */
static bool request_level(const struct setter *setter, uint32_t msr, uint64_t level, uint64_t clear)
{
    if (!level)
        return refuse(setter, "the processor does not state that level of performance");
    return set(setter, msr, 0xffffff | clear, level * 0x010101);
}

static bool request_by_hwp(const struct setter *setter, bool max)
{
    uint64_t levels;

    return get(setter, INTEL_HWP_CAPABILITIES, &levels) &&
           request_level(setter, INTEL_HWP_REQUEST,
                         max ? field(levels, 7, 0) : field(levels, 15, 8), HWP_PACKAGE_CONTROL);
}

/* Any request above the turbo activation ratio is taken as one for full turbo, and firmware often
 * sets that ratio below the base ratio. 0 means that there is no such threshold. */
static uint64_t below_turbo(const struct setter *setter, uint64_t ratio)
{
    uint64_t activation;

    if (!pmu_read(setter->hw, INTEL_TURBO_ACTIVATION, &activation) || !field(activation, 7, 0))
        return ratio;
    return ratio < field(activation, 7, 0) ? ratio : field(activation, 7, 0);
}

/* Requests a frequency through SpeedStep. If turbo is turned off in the firmware's set-up, CPUID
 * does not show it, and it stays off. */
static bool request_by_ratio(const struct setter *setter, bool max)
{
    bool has_turbo = cpu_has(setter->cpu, HAS_TURBO), turbo = max && has_turbo;
    uint64_t ratios, ratio;

    if (!get(setter, turbo ? INTEL_TURBO_RATIOS : INTEL_PLATFORM_INFO, &ratios))
        return false;
    ratio = turbo ? field(ratios, 7, 0) : field(ratios, 15, 8);
    if (!ratio)
        return refuse(setter, "the processor does not state that ratio");
    uint64_t request =
        has_turbo && !max ? below_turbo(setter, ratio) << 8 | TURBO_DISENGAGED : ratio << 8;
    return set(setter, INTEL_MISC_ENABLE, SPEEDSTEP_ON, SPEEDSTEP_ON) &&
           set(setter, INTEL_PERF_CONTROL, 0xff00 | TURBO_DISENGAGED, request);
}

/* Hardware-controlled P-states (HWP) are turned on only as a last resort, because nothing but a
 * reset turns them off again. */
static bool set_intel_frequency(const struct setter *setter, bool max)
{
    bool has_hwp = cpu_has(setter->cpu, HAS_HWP);
    uint64_t hwp = 0, management;

    /* A server's management controller may own the frequency. Requests then read back, and are
     * ignored. */
    if (pmu_read(setter->hw, INTEL_POWER_MANAGEMENT, &management) &&
        management & OUT_OF_BAND_CONTROL)
        return refuse(setter, "the platform controls the frequency by itself (MSR 0x1aa)");
    if (has_hwp && !get(setter, INTEL_HWP_ENABLE, &hwp))
        return false;
    setter->control->until_reset = has_bit(hwp, 0) && !setter->hwp_was_on;
    if (has_bit(hwp, 0))
        return request_by_hwp(setter, max);
    if (cpu_has(setter->cpu, HAS_SPEEDSTEP) && cpu_has_trait(setter->cpu, RATIOS_OF_100_MHZ))
        return request_by_ratio(setter, max);
    if (!has_hwp)
        return refuse(setter, "no way to control this core's frequency is known");
    if (!set(setter, INTEL_HWP_ENABLE, 1, 1))
        return false;
    setter->undo->count--; /* This write cannot be undone, so pmu_restore() must not try. */
    setter->control->until_reset = true;
    return request_by_hwp(setter, max);
}

static bool set_amd_frequency(const struct setter *setter, bool max)
{
    uint64_t cppc = 0, levels;

    if (cpu_has(setter->cpu, HAS_AMD_CPPC) && !get(setter, AMD_CPPC_ENABLE, &cppc))
        return false;
    if (has_bit(cppc, 0))
        return get(setter, AMD_CPPC_CAPABILITIES, &levels) &&
               request_level(setter, AMD_CPPC_REQUEST,
                             max ? field(levels, 31, 24) : field(levels, 23, 16), 0);
    if (!cpu_has(setter->cpu, HAS_AMD_PSTATES))
        return refuse(setter, "no way to control this core's frequency is known");
    if (!max && cpu_has(setter->cpu, HAS_AMD_BOOST) &&
        !set(setter, AMD_HWCR, AMD_BOOST_OFF, AMD_BOOST_OFF))
        return false;
    return set(setter, AMD_PSTATE_CONTROL, 7, 0);
}

static bool set_frequency(const struct setter *setter, bool max)
{
    if (cpu_has_amd_registers(setter->cpu))
        return set_amd_frequency(setter, max);
    if (setter->cpu->maker == PMU_INTEL)
        return set_intel_frequency(setter, max);
    return refuse(setter, "no way to control this core's frequency is known");
}

/* A control is applied whole or not at all. */
static void apply(const struct setter *setter, bool (*action)(const struct setter *, bool),
                  bool choice)
{
    unsigned mark = setter->undo->count;

    if (setter->cpu->hypervisor)
        refuse(setter, "a virtual machine has no control over this");
    else
        setter->control->applied = action(setter, choice);
    if (!setter->control->applied)
        pmu_restore_to(setter->hw, setter->undo, mark);
}

size_t pmu_apply_controls(const struct pmu_hw *hw, const struct pmu *pmu,
                          enum pmu_prefetch prefetch, enum pmu_frequency frequency,
                          struct pmu_control out[PMU_MAX_CONTROLS], struct pmu_undo *undo)
{
    bool off = prefetch == PMU_PREFETCH_OFF, max = frequency == PMU_FREQUENCY_MAX;
    struct setter setter = {hw, &pmu->cpu, pmu->hwp_was_on, out, undo};

    undo->count = 0;
    if (prefetch != PMU_PREFETCH_AS_FOUND) {
        *setter.control = (struct pmu_control){.name = "prefetch", .wanted = off ? "off" : "on"};
        apply(&setter, set_prefetch, off);
        setter.control++;
    }
    if (frequency != PMU_FREQUENCY_FIRMWARE) {
        *setter.control = (struct pmu_control){.name = "frequency", .wanted = max ? "max" : "base"};
        apply(&setter, set_frequency, max);
        setter.control++;
    }
    if (pmu_lfence_may_not_wait(hw, pmu)) {
        *setter.control = (struct pmu_control){.name = "lfence", .wanted = "serialising"};
        setter.control->applied =
            set(&setter, AMD_DECODE_CONFIG, AMD_LFENCE_SERIALISES, AMD_LFENCE_SERIALISES);
        setter.control++;
    }
    return (size_t)(setter.control - out);
}

void pmu_wait_for_controls(const struct pmu_hw *hw, const struct pmu_control *controls,
                           size_t count, uint64_t ticks_per_ms)
{
    for (size_t i = 0; i < count; i++) {
        if (!controls[i].applied || strcmp(controls[i].name, "frequency") != 0)
            continue;
        uint64_t start = hw->read_tsc(hw);
        while (hw->read_tsc(hw) - start < FREQUENCY_DELAY_MS * ticks_per_ms)
            hw->spin(hw, 1000);
    }
}
