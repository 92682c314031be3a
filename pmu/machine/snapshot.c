/* Takes a snapshot by running the rest of pmu/ on hardware that notes each MSR, so the list of MSRs
 * cannot fall behind the code that reads them. */
#include "pmu/machine/snapshot.h"

#include "pmu/base/bits.h"
#include "pmu/base/msr.h"
#include "pmu/events/msr_events.h"
#include "pmu/machine/clock.h"
#include "pmu/machine/controls.h"
#include "pmu/machine/sensors.h"

#define SERIAL_NUMBER_LEAF 3
#define MOST_LEAVES_IN_A_RANGE 0x40
#define MOST_SUBLEAVES 32

struct recorder {
    struct pmu_hw hw; /* First, so that it leads back to the recorder. */
    const struct pmu_hw *real;
    struct pmu_snapshot *snapshot;
    bool pretends; /* Writes go no further than `written`, and are read back from there. */
    struct pmu_undo written;
};

static bool read_msr(const struct pmu_hw *hw, uint32_t msr, uint64_t *value)
{
    const struct recorder *recorder = (const struct recorder *)hw;
    struct pmu_snapshot *snapshot = recorder->snapshot;
    unsigned at = 0;

    for (unsigned i = recorder->written.count; i-- > 0;) {
        if (recorder->written.saved[i].name == msr) {
            *value = recorder->written.saved[i].value;
            return true;
        }
    }
    bool works = recorder->real->read_msr(recorder->real, msr, value);
    while (at < snapshot->msr_count && snapshot->msrs[at].msr != msr)
        at++;
    if (at == snapshot->msr_count && at < LENGTH(snapshot->msrs))
        snapshot->msrs[snapshot->msr_count++] =
            (struct pmu_snapshot_msr){msr, !works, works ? *value : 0};
    return works;
}

static bool write_msr(const struct pmu_hw *hw, uint32_t msr, uint64_t value)
{
    struct recorder *recorder = (struct recorder *)hw;

    return recorder->pretends ? pmu_on_undo(&recorder->written, msr, value)
                              : recorder->real->write_msr(recorder->real, msr, value);
}

#define REAL(hw) (((const struct recorder *)(hw))->real)

static struct pmu_cpuid cpuid(const struct pmu_hw *hw, uint32_t leaf, uint32_t subleaf)
{
    return REAL(hw)->cpuid(REAL(hw), leaf, subleaf);
}

static bool read_pmc(const struct pmu_hw *hw, uint32_t index, uint64_t *value)
{
    return REAL(hw)->read_pmc(REAL(hw), index, value);
}

static uint64_t read_tsc(const struct pmu_hw *hw)
{
    return REAL(hw)->read_tsc(REAL(hw));
}

static bool read_no_device(const struct pmu_hw *hw, pmu_register name, uint64_t *value)
{
    (void)hw, (void)name;
    *value = UINT32_MAX;
    return false;
}

static void spin(const struct pmu_hw *hw, uint64_t iterations)
{
    REAL(hw)->spin(REAL(hw), iterations);
}

static void note_msrs(struct recorder *recorder, const struct pmu_limits *limits)
{
    const struct pmu_hw *hw = &recorder->hw;
    struct pmu_event energy[PMU_MAX_GROUP] = {0};
    struct pmu_control controls[PMU_MAX_CONTROLS];
    struct pmu_sensors sensors;
    struct pmu_clock clock;
    struct pmu_undo undo;
    struct pmu pmu;
    uint64_t unused;

    pmu_probe_within(hw, limits, &pmu);
    if (limits->no_sensors)
        return;
    recorder->pretends = true;
    pmu_find_clock(hw, &pmu.cpu, NULL, 0, &clock);
    pmu_read_sensors(hw, &pmu, &sensors);
    for (size_t i = pmu_resolve_energy(&pmu, energy); i-- > 0;)
        if (!energy[i].reason[0])
            read_msr(hw, energy[i].msr, &unused);
    pmu_apply_controls(hw, &pmu, PMU_PREFETCH_OFF, PMU_FREQUENCY_BASE, controls, &undo);
    pmu_apply_controls(hw, &pmu, PMU_PREFETCH_ON, PMU_FREQUENCY_MAX, controls, &undo);
}

static bool same(struct pmu_cpuid a, struct pmu_cpuid b)
{
    return a.eax == b.eax && a.ebx == b.ebx && a.ecx == b.ecx && a.edx == b.edx;
}

/* No rule says which leaves have sub-leaves, so all are tried. One is left out if it is empty or
 * repeats the first, or if it is past the last level of the topology, which echoes its number. */
static void note_leaf(const struct pmu_hw *hw, uint32_t leaf, struct pmu_snapshot *snapshot)
{
    struct pmu_cpuid first = hw->cpuid(hw, leaf, 0);

    for (uint32_t subleaf = 0; subleaf < MOST_SUBLEAVES; subleaf++) {
        struct pmu_cpuid value = subleaf ? hw->cpuid(hw, leaf, subleaf) : first;
        bool is_echo = !value.eax && !value.ebx && value.ecx == subleaf;

        if (subleaf == 1 && same(value, first) && first.eax)
            return;
        if (subleaf > 0 && (same(value, first) || same(value, (struct pmu_cpuid){0}) || is_echo))
            continue;
        if (snapshot->leaf_count < LENGTH(snapshot->leaves))
            snapshot->leaves[snapshot->leaf_count++] =
                (struct pmu_snapshot_leaf){leaf, subleaf, value};
    }
}

static void note_range(const struct pmu_hw *hw, uint32_t start, struct pmu_snapshot *snapshot)
{
    uint32_t last = hw->cpuid(hw, start, 0).eax;

    for (uint32_t leaf = start; leaf <= last && leaf - start < MOST_LEAVES_IN_A_RANGE; leaf++)
        if (leaf != SERIAL_NUMBER_LEAF)
            note_leaf(hw, leaf, snapshot);
}

void pmu_take_snapshot(const struct pmu_hw *hw, const struct pmu_limits *limits,
                       struct pmu_snapshot *snapshot)
{
    struct recorder recorder = {.hw = {.cpuid = cpuid,
                                       .read_msr = read_msr,
                                       .write_msr = write_msr,
                                       .read_pmc = read_pmc,
                                       .read_tsc = read_tsc,
                                       .read_device = read_no_device,
                                       .spin = spin},
                                .real = hw,
                                .snapshot = snapshot};

    snapshot->leaf_count = snapshot->msr_count = 0;
    note_range(hw, 0, snapshot);
    if (has_bit(hw->cpuid(hw, 1, 0).ecx, 31))
        note_range(hw, 0x40000000, snapshot);
    note_range(hw, 0x80000000, snapshot);
    note_msrs(&recorder, limits);
}
