/* Tests each counter that CPUID claims: it must hold a value and count a loop of known
 * length. */
#include "pmu/counters/probe.h"

#include "pmu/base/bits.h"
#include "pmu/base/msr.h"
#include "pmu/base/msr_numbers.h"
#include "pmu/counters/counters.h"
#include "pmu/counters/describe.h"
#include "pmu/counters/fence.h"
#include "pmu/counters/optional_msrs.h"
#include "pmu/cpu/designs.h"
#include "pmu/cpu/feature_bits.h"
#include "pmu/cpu/identity.h"
#include "pmu/cpu/select.h"

#define SPIN_ITERATIONS UINT64_C(1000)
#define SPIN_TRIES 8
#define HOLD_TRIES 4
#define LIMIT_CPUID BIT(22)

static void reject(struct pmu *pmu, unsigned place, bool broken, const char *reason)
{
    if (!has_bit(usable_counters(pmu), place))
        return;
    pmu_name_counter(place, pmu->rejected[pmu->rejected_count].counter);
    pmu->rejected[pmu->rejected_count].broken = broken;
    pmu->rejected[pmu->rejected_count++].reason = reason;
    if (is_fixed(place))
        pmu->fixed &= ~BIT(place - FIRST_FIXED);
    else
        pmu->general &= ~BIT(place);
}

/* Firmware can hide the CPUID leaves above 2 for the sake of old operating systems. This lifts
 * that limit for as long as it takes to read them. */
static void describe_unhidden(const struct pmu_hw *hw, struct pmu *pmu, struct pmu_undo *undo)
{
    pmu_describe(hw, pmu);
    if (pmu->cpu.maker == PMU_INTEL && hw->cpuid(hw, 0, 0).eax <= 3 &&
        pmu_change(hw, undo, INTEL_MISC_ENABLE, LIMIT_CPUID, 0))
        pmu_describe(hw, pmu);
    pmu_restore(hw, undo);
}

static void read_capabilities(const struct pmu_hw *hw, struct pmu *pmu)
{
    uint64_t capabilities;

    if (pmu->cpu.maker != PMU_INTEL || !pmu->version ||
        !cpu_has(&pmu->cpu, HAS_PERF_CAPABILITIES) ||
        !pmu_read(hw, INTEL_PERF_CAPABILITIES, &capabilities))
        return;
    pmu->freezes_in_smm = has_bit(capabilities, 12);
    if (pmu->layout.narrow_writes && has_bit(capabilities, 13)) {
        pmu->layout.count = INTEL_WIDE_COUNT;
        pmu->layout.narrow_writes = false;
    }
}

static void leave_out_the_unavailable(const struct pmu_hw *hw, struct pmu *pmu)
{
    for (uint64_t left = usable_counters(pmu); left; left &= left - 1) {
        unsigned place = lowest_bit(left);
        enum pmu_counter_state state = pmu_counter_state(hw, pmu, place);

        if (state == COUNTER_UNREADABLE) {
            reject(pmu, place, true, "its control register cannot be read");
        } else if (state == COUNTER_BUSY) {
            reject(pmu, place, false, "firmware is using it");
            pmu->held |= BIT(place);
        } else if (cpu_has_trait(&pmu->cpu, ONLY_FIXED_1) && (BIT(place) & (FIXED(0) | FIXED(2)))) {
            reject(pmu, place, false, "it is unreliable on this processor");
        }
    }
    /* Microcode for a TSX erratum uses general counter 3. MSR 0x10F could take the counter back,
     * but then every transaction in a kernel would abort. */
    if (cpu_has(&pmu->cpu, HAS_TSX_FORCE_ABORT) && !cpu_has(&pmu->cpu, HAS_RTM_ALWAYS_ABORT))
        reject(pmu, 3, false, "the microcode uses it for TSX");
}

/* Emulators accept MSR writes and drop them, so the absence of a fault proves nothing. */
static const char *check_it_holds(const struct pmu_hw *hw, const struct pmu *pmu, unsigned place,
                                  struct pmu_undo *undo)
{
    const uint64_t pattern = 0x1234567; /* Bit 31 clear: narrow writes extend the sign. */
    uint64_t seen;

    if (!pmu_change(hw, undo, pmu_count_msr(pmu, place), UINT64_MAX, pattern) ||
        !pmu_read(hw, pmu_count_msr(pmu, place), &seen))
        return "its count cannot be read or written";
    /* Fixed counter 2 runs on a slower clock, so a write to it can land late. */
    for (int try = 0; try < HOLD_TRIES && seen != pattern; try++) {
        hw->spin(hw, SPIN_ITERATIONS);
        pmu_read(hw, pmu_count_msr(pmu, place), &seen);
    }
    if (seen != pattern)
        return "it does not hold a written value";
    if (!hw->read_pmc(hw, rdpmc_index(place), &seen))
        return "RDPMC faults on it";
    return (seen & counter_mask(pmu, place)) == pattern ? NULL : "RDPMC reads another value";
}

static uint64_t count_spin(const struct pmu_hw *hw, const struct pmu *pmu, unsigned place,
                           uint64_t iterations)
{
    uint64_t before = 0, after = 0;

    hw->read_pmc(hw, rdpmc_index(place), &before);
    hw->spin(hw, iterations);
    hw->read_pmc(hw, rdpmc_index(place), &after);
    return (after - before) & counter_mask(pmu, place);
}

/* An SMI only ever adds to a count, so the least of several tries is the true one. */
static const char *check_it_counts(const struct pmu_hw *hw, const struct pmu *pmu, unsigned place,
                                   bool instructions)
{
    const uint64_t expected = SPIN_ITERATIONS * PMU_SPIN_INSTRUCTIONS, slack = expected / 100;
    uint64_t least[2] = {UINT64_MAX, UINT64_MAX};
    bool moved = false;

    for (int try = 0; try < SPIN_TRIES; try++) {
        for (unsigned i = 0; i < 2; i++) {
            uint64_t count = count_spin(hw, pmu, place, SPIN_ITERATIONS << i);

            moved |= count != 0;
            least[i] = count < least[i] ? count : least[i];
        }
        if (instructions ? least[1] - least[0] - (expected - slack) <= 2 * slack : moved)
            return NULL;
    }
    return moved ? "it miscounts a loop of known length" : "it never moves";
}

static bool counts_only_cycles(const struct pmu *pmu)
{
    const uint64_t *events = pmu->cpu.design->events;

    return events[EVENT_CYCLES] &&
           (!events[EVENT_INSTRUCTIONS] || has_bit(pmu->missing_events, EVENT_INSTRUCTIONS));
}

/* Starts a set of counters. Event 0xC0 counts instructions on every processor that can count them
 * at all. */
static bool start(const struct pmu_hw *hw, const struct pmu *pmu, uint64_t counters,
                  struct pmu_undo *undo)
{
    uint64_t config =
        counts_only_cycles(pmu) ? pmu->cpu.design->events[EVENT_CYCLES] : CODE(0xc0, 0);

    pmu_prepare_counters(hw, pmu, undo);
    for (uint64_t left = counters; left; left &= left - 1)
        if (!pmu_program_counter(hw, pmu, lowest_bit(left), config, 0, undo))
            return false;
    return pmu_enable_counters(hw, pmu, counters, undo);
}

/* Returns why a counter does not work, or NULL if it does. */
static const char *prove(const struct pmu_hw *hw, const struct pmu *pmu, unsigned place,
                         struct pmu_undo *undo)
{
    const char *problem = check_it_holds(hw, pmu, place, undo);

    if (problem)
        return problem;
    if (!start(hw, pmu, BIT(place), undo))
        return "it cannot be enabled";
    return check_it_counts(hw, pmu, place,
                           is_fixed(place) ? place == FIRST_FIXED : !counts_only_cycles(pmu));
}

/* A hypervisor offers all of the host's counters, even if the host keeps one for its watchdog. Each
 * then works alone, but one stands still when all of them run. */
static void prove_together(const struct pmu_hw *hw, struct pmu *pmu, struct pmu_undo *undo)
{
    uint64_t counters = usable_counters(pmu);

    for (uint64_t left = start(hw, pmu, counters, undo) ? counters : 0; left; left &= left - 1)
        if (count_spin(hw, pmu, lowest_bit(left), SPIN_ITERATIONS) == 0)
            reject(pmu, lowest_bit(left), false, "it stands still when all the counters run");
}

static void prove_all(const struct pmu_hw *hw, struct pmu *pmu, struct pmu_undo *undo)
{
    if (pmu_lfence_may_not_wait(hw, pmu))
        pmu_change(hw, undo, AMD_DECODE_CONFIG, AMD_LFENCE_SERIALISES, AMD_LFENCE_SERIALISES);

    unsigned mark = undo->count;
    for (uint64_t left = usable_counters(pmu); left; left &= left - 1) {
        const char *problem = prove(hw, pmu, lowest_bit(left), undo);

        pmu_restore_to(hw, undo, mark);
        if (problem)
            reject(pmu, lowest_bit(left), true, problem);
    }
    if (count_bits(usable_counters(pmu)) > 1)
        prove_together(hw, pmu, undo);
    pmu_restore(hw, undo);
}

static const char *why_none_works(const struct pmu *pmu)
{
    if (pmu->cpu.emulated)
        return "the emulator has no performance counters";
    if (count_bits(pmu->held) == pmu->rejected_count)
        return "firmware is using every performance counter";
    if (pmu->cpu.hypervisor)
        return "the hypervisor's performance counters do not count";
    return "no performance counter passed its test";
}

void pmu_probe_within(const struct pmu_hw *hw, const struct pmu_limits *limits, struct pmu *pmu)
{
    struct pmu_undo undo;

    undo.count = 0;
    describe_unhidden(hw, pmu, &undo);
    pmu->proved = true;
    pmu->no_sensors = limits->no_sensors;
    if (!limits->no_sensors)
        pmu_probe_optional_msrs(hw, pmu);
    if (limits->no_counters && !pmu->no_counters) {
        pmu->no_counters = limits->no_counters;
        pmu->general = pmu->fixed = 0;
    }
    if (pmu->no_counters)
        return;
    read_capabilities(hw, pmu);
    leave_out_the_unavailable(hw, pmu);
    prove_all(hw, pmu, &undo);
    if (!usable_counters(pmu))
        pmu->no_counters = why_none_works(pmu);
}

void pmu_probe(const struct pmu_hw *hw, struct pmu *pmu)
{
    pmu_probe_within(hw, &(struct pmu_limits){0}, pmu);
}
