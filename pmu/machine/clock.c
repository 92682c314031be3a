/* Finds the rate of the time-stamp counter from every source, and compares them. */
#include "pmu/machine/clock.h"

#include <string.h>

#include "pmu/base/bits.h"
#include "pmu/base/msr.h"
#include "pmu/base/msr_numbers.h"
#include "pmu/cpu/designs.h"
#include "pmu/cpu/leaf.h"

#define MHZ UINT64_C(1000000)

/* How far a source may be from the best one before the rate is in doubt. A nominal rate gets
 * more room, because it is rounded and ignores any tuning of the base clock. */
enum { EXACT_PERCENT = 1, NOMINAL_PERCENT = 5 };

/* Notes one source's rate, unless it is absurd. The first one noted is used, so callers add the
 * best source first. */
static void add_reading(struct pmu_clock *clock, const char *source, uint64_t hz, unsigned percent)
{
    if (hz < 10 * MHZ || hz > 100000 * MHZ || clock->reading_count == LENGTH(clock->readings))
        return;
    clock->readings[clock->reading_count].source = source;
    clock->readings[clock->reading_count++].hz = hz;
    if (!clock->tsc_hz) {
        clock->tsc_hz = hz;
        clock->source = source;
    }
    if ((hz > clock->tsc_hz ? hz - clock->tsc_hz : clock->tsc_hz - hz) > hz / 100 * percent)
        clock->doubtful = true;
}

static uint64_t crystal_rate(const struct pmu_hw *hw, const struct pmu_cpu *cpu)
{
    struct pmu_cpuid leaf = pmu_leaf(hw, 0x15, 0);
    bool denverton = cpu->maker == PMU_INTEL && cpu->family == 6 && cpu->model == 0x5f;
    uint64_t crystal = !leaf.ecx && denverton ? 25 * MHZ : leaf.ecx;

    return leaf.eax ? crystal * leaf.ebx / leaf.eax : 0;
}

static uint64_t base_ratio_rate(const struct pmu_hw *hw, const struct pmu_cpu *cpu)
{
    uint64_t info;

    if (!cpu_has_trait(cpu, RATIOS_OF_100_MHZ | RATIOS_OF_133_MHZ) ||
        !pmu_read(hw, INTEL_PLATFORM_INFO, &info))
        return 0;
    return 400 * MHZ * field(info, 15, 8) / (cpu_has_trait(cpu, RATIOS_OF_133_MHZ) ? 3 : 4);
}

/* Before Zen the first P-state may be a boost state, which says nothing about the TSC. */
static uint64_t pstate_rate(const struct pmu_hw *hw, const struct pmu_cpu *cpu)
{
    uint64_t state;

    if (!cpu_has_amd_registers(cpu) || cpu->family < 0x17 || cpu->family > 0x1a ||
        !pmu_read(hw, AMD_PSTATE_0, &state) || !has_bit(state, 63))
        return 0;
    if (cpu->family == 0x1a)
        return 5 * MHZ * field(state, 11, 0);
    return field(state, 13, 8) ? 200 * MHZ * field(state, 7, 0) / field(state, 13, 8) : 0;
}

struct instant {
    uint64_t tsc, timer;
};

/* Reads the TSC and the timer at nearly the same moment. An SMI between the two reads would skew
 * the rate, so this keeps the quickest of several tries. */
static struct instant read_both(const struct pmu_hw *hw, const struct pmu_timer *timer)
{
    struct instant best = {0};
    uint64_t narrowest = UINT64_MAX;

    for (int i = 0; i < 5; i++) {
        uint64_t before = hw->read_tsc(hw), count = timer->read(timer);
        uint64_t width = hw->read_tsc(hw) - before;

        if (width < narrowest) {
            narrowest = width;
            best = (struct instant){before + width / 2, count};
        }
    }
    return best;
}

/* Waits until the timer has advanced by `span`. Returns false if it stands still, or is so slow
 * that 2^32 ticks of the TSC (about a second) pass first. */
static bool wait_for(const struct pmu_hw *hw, const struct pmu_timer *timer, struct instant start,
                     uint64_t span)
{
    uint64_t last = 0;

    for (unsigned still = 0; still < 10000 && hw->read_tsc(hw) - start.tsc < BIT(32);) {
        uint64_t passed = (timer->read(timer) - start.timer) & timer->mask;

        if (passed >= span)
            return true;
        still = passed > last ? 0 : still + 1;
        last = passed > last ? passed : last;
    }
    return false;
}

static uint64_t timer_rate(const struct pmu_hw *hw, const struct pmu_timer *timer)
{
    uint64_t span = timer->hz / 100 < timer->mask / 2 ? timer->hz / 100 : timer->mask / 2;
    struct instant start = read_both(hw, timer), stop;
    uint64_t passed;

    if (!wait_for(hw, timer, start, span))
        return 0;
    stop = read_both(hw, timer);
    passed = (stop.timer - start.timer) & timer->mask;
    if (!passed || passed < span)
        return 0;
    return (uint64_t)((double)(stop.tsc - start.tsc) * (double)timer->hz / (double)passed);
}

void pmu_find_clock(const struct pmu_hw *hw, const struct pmu_cpu *cpu,
                    const struct pmu_timer *const *timers, size_t timer_count,
                    struct pmu_clock *clock)
{
    uint64_t hypervisor_khz = cpu->hypervisor ? pmu_leaf(hw, 0x40000010, 0).eax : 0;
    bool stated;

    memset(clock, 0, sizeof *clock);
    clock->source = "none";
    add_reading(clock, "hypervisor", hypervisor_khz * 1000, EXACT_PERCENT);
    add_reading(clock, "CPUID 0x15", crystal_rate(hw, cpu), EXACT_PERCENT);
    stated = clock->tsc_hz != 0;
    for (size_t i = 0; i < timer_count; i++)
        add_reading(clock, timers[i]->name, timer_rate(hw, timers[i]), EXACT_PERCENT);
    /* The remaining sources give the base frequency. On some of the processors that state the
     * TSC's rate exactly, that is a different number, and it would raise a false doubt. */
    if (stated)
        return;
    add_reading(clock, "CPUID 0x16", field(pmu_leaf(hw, 0x16, 0).eax, 15, 0) * MHZ,
                NOMINAL_PERCENT);
    if (cpu->hypervisor)
        return;
    add_reading(clock, "MSR 0xCE", base_ratio_rate(hw, cpu), NOMINAL_PERCENT);
    add_reading(clock, "P-state 0", pstate_rate(hw, cpu), NOMINAL_PERCENT);
}

void pmu_add_last_clock(struct pmu_clock *clock, const char *source, uint64_t hz)
{
    add_reading(clock, source, hz, NOMINAL_PERCENT);
}
