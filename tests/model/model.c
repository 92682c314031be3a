/* Making a model, setting it up, and presenting it as hardware. */
#include "state.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#define SPIN_OVERHEAD 12 /* Instructions in the call itself. */
#define SPIN_LOOP 0x401000
#define SPIN_CALLER 0x402000

static struct model *model_of(const struct pmu_hw *hw)
{
    return (struct model *)hw;
}

/* Past its last leaf an Intel processor repeats that leaf, so whoever skips the check gets junk. */
static struct pmu_cpuid hw_cpuid(const struct pmu_hw *hw, uint32_t number, uint32_t subleaf)
{
    struct model *model = model_of(hw);
    uint32_t last = leaf(model, number & 0xc0000000, 0).eax;

    if (number == 1)
        load_microcode_revision(model);
    if (number <= last)
        return leaf(model, number, subleaf);
    return model->is.vendor == AMD ? (struct pmu_cpuid){0}
                                   : leaf(model, leaf(model, 0, 0).eax, subleaf);
}

static bool has_defect(const struct model *model, uint32_t msr, enum model_msr_defect defect)
{
    for (unsigned i = 0; i < model->msr_defect_count; i++)
        if (model->msr_defects[i].msr == msr && model->msr_defects[i].defect == defect)
            return true;
    return false;
}

static bool read_msr(struct model *model, uint32_t msr, uint64_t *value, enum accessor by)
{
    return (is_counter_msr(msr) ? read_counter_msr : read_plain_msr)(model, msr, value, by);
}

static bool write_msr(struct model *model, uint32_t msr, uint64_t value, enum accessor by)
{
    return (is_counter_msr(msr) ? write_counter_msr : write_plain_msr)(model, msr, value, by);
}

static struct text *fault_log(struct model *model, uint32_t msr)
{
    return &model->logs[is_counter_msr(msr) ? MODEL_COUNTER_FAULTS : MODEL_OPTIONAL_FAULTS];
}

static bool hw_read_msr(const struct pmu_hw *hw, uint32_t msr, uint64_t *value)
{
    struct model *model = model_of(hw);
    uint64_t seen = has_defect(model, msr, MODEL_MSR_ALL_ONES) ? UINT64_MAX : 0;
    bool stuck = seen || has_defect(model, msr, MODEL_MSR_READS_ZERO);

    if (has_defect(model, msr, MODEL_MSR_FAULTS) ||
        !(stuck || read_msr(model, msr, &seen, SOFTWARE))) {
        add_to_log(fault_log(model, msr), "rdmsr %#x", msr);
        return false;
    }
    *value = seen;
    return true;
}

static bool hw_write_msr(const struct pmu_hw *hw, uint32_t msr, uint64_t value)
{
    struct model *model = model_of(hw);
    bool dropped = has_defect(model, msr, MODEL_MSR_ALL_ONES) ||
                   has_defect(model, msr, MODEL_MSR_READS_ZERO) ||
                   has_defect(model, msr, MODEL_MSR_DROPS_WRITES);

    if (!has_defect(model, msr, MODEL_MSR_FAULTS) &&
        (dropped || write_msr(model, msr, value, SOFTWARE)))
        return true;
    add_to_log(fault_log(model, msr), "wrmsr %#x, %#" PRIx64, msr, value);
    return false;
}

static bool hw_read_pmc(const struct pmu_hw *hw, uint32_t index, uint64_t *value)
{
    uint64_t seen;

    if (!read_counter(model_of(hw), index, &seen)) {
        add_to_log(&model_of(hw)->logs[MODEL_COUNTER_FAULTS], "rdpmc %#x", index);
        return false;
    }
    *value = seen;
    return true;
}

static uint64_t hw_read_tsc(const struct pmu_hw *hw)
{
    return model_of(hw)->ticks += 24;
}

#define ROOT_COMPLEX PMU_PCI_FUNCTION(0, 0, 0, 0)
#define SMN_INDEX (ROOT_COMPLEX + 0x60)
#define SMN_DATA (ROOT_COMPLEX + 0x64)
#define SMN_TEMPERATURE 0x59800
#define NORTHBRIDGE_TEMPERATURE (NORTHBRIDGE_ID + 0xa4)
#define NORTHBRIDGE_ID PMU_PCI_FUNCTION(0, 0, 0x18, 3)

/* Only what leads to AMD's temperature is there. Zen reports it in its range that starts at -49. */
static bool hw_read_device(const struct pmu_hw *hw, pmu_register address, uint64_t *value)
{
    const struct model *model = model_of(hw);
    bool zen = design_between(model, ZEN, ZEN5);

    *value = UINT32_MAX;
    if (model->is.vendor != AMD)
        return true;
    if (address == ROOT_COMPLEX || address == NORTHBRIDGE_ID)
        *value = 0x14801022;
    if (zen && address == SMN_INDEX)
        *value = model->smn_index;
    if (zen && address == SMN_DATA && model->smn_index == SMN_TEMPERATURE)
        *value = (MODEL_CELSIUS + 49U) * 8 << 21 | 1 << 19;
    if (!zen && address == NORTHBRIDGE_TEMPERATURE)
        *value = MODEL_CELSIUS * 8 << 21;
    return true;
}

static bool hw_write_device(const struct pmu_hw *hw, pmu_register address, uint64_t value)
{
    struct model *model = model_of(hw);

    if (design_between(model, ZEN, ZEN5) && address == SMN_INDEX)
        model->smn_index = (uint32_t)value;
    else
        add_to_log(&model->logs[MODEL_VIOLATIONS], "write to device register %#" PRIx64, address);
    return true;
}

static void hw_spin(const struct pmu_hw *hw, uint64_t iterations)
{
    struct model *model = model_of(hw);

    for (; iterations > 1 && model_records_branches(model); iterations--) {
        model_run(model, PMU_SPIN_INSTRUCTIONS);
        model_branch(model, SPIN_LOOP + 5, SPIN_LOOP);
    }
    model_run(model, iterations * PMU_SPIN_INSTRUCTIONS + SPIN_OVERHEAD);
    model_branch(model, SPIN_LOOP + 7, SPIN_CALLER);
}

/* A port read takes about a microsecond. */
static uint64_t read_timer(const struct pmu_timer *timer)
{
    struct model *model = (struct model *)((char *)timer - offsetof(struct model, timer));
    double hz = PM_TIMER_HZ * (model->timer_percent / 100.0);

    model->ticks += model->tsc_hz / 1000000;
    return ((uint64_t)((double)model->ticks / (double)model->tsc_hz * hz) + 0xfff000) & timer->mask;
}

static void reset(struct model *model)
{
    find_traits(model);
    model->tsc_hz = stated_tsc_hz(model);
    reset_counters(model);
    reset_plain_msrs(model);
    model_snapshot(model);
}

struct model *model_new(const char *source)
{
    struct model *model = calloc(1, sizeof *model);

    if (!model || !(load_profile(model, source) || load_dump(model, source))) {
        free(model);
        return NULL;
    }
    model->hw = (struct pmu_hw){.cpuid = hw_cpuid,
                                .read_msr = hw_read_msr,
                                .write_msr = hw_write_msr,
                                .read_pmc = hw_read_pmc,
                                .read_tsc = hw_read_tsc,
                                .read_device = hw_read_device,
                                .write_device = hw_write_device,
                                .spin = hw_spin};
    model->timer = (struct pmu_timer){"ACPI PM timer", PM_TIMER_HZ, 0xffffff, read_timer};
    model->timer_percent = 100;
    model_set_speed(model, 3, 2);
    reset(model);
    return model;
}

void model_free(struct model *model)
{
    free(model);
}

const struct pmu_hw *model_hw(struct model *model)
{
    return &model->hw;
}

const struct pmu_timer *model_timer(struct model *model)
{
    return &model->timer;
}

uint64_t model_counters(const struct model *model)
{
    return model->is.counters;
}

uint64_t model_tsc_hz(const struct model *model)
{
    return model->tsc_hz;
}

uint64_t model_peek(struct model *model, uint32_t msr)
{
    uint64_t value;

    return read_msr(model, msr, &value, HARDWARE) ? value : 0;
}

bool model_poke(struct model *model, uint32_t msr, uint64_t value)
{
    bool present = write_msr(model, msr, value, HARDWARE);

    model_snapshot(model);
    return present;
}

void model_set_cpuid(struct model *model, uint32_t number, uint32_t subleaf, struct pmu_cpuid value)
{
    store_leaf(model, number, subleaf, value);
    reset(model);
}

void model_firmware_takes(struct model *model, uint64_t counters)
{
    counters &= model->is.counters;
    for (unsigned i = 0; i < COUNTER_SLOTS; i++) {
        if (!(counters & BIT(i)))
            continue;
        if (i < FIXED_BASE)
            model->counters[i].select = SELECT_ENABLE | SELECT_RING0 | SELECT_USER | 0xc0;
        else
            model->fixed_ctrl |= UINT64_C(3) << 4 * (i - FIXED_BASE);
    }
    model->global_ctrl |= counters;
    model->firmware_counters |= counters;
    model_snapshot(model);
}

void model_break_counters(struct model *model, uint64_t counters, enum model_counter_defect defect)
{
    model->counter_defects[defect] |= counters;
}

void model_break_msr(struct model *model, uint32_t msr, enum model_msr_defect defect)
{
    assert(model->msr_defect_count < COUNT_OF(model->msr_defects));
    model->msr_defects[model->msr_defect_count].msr = msr;
    model->msr_defects[model->msr_defect_count++].defect = defect;
}

void model_set_smi_period(struct model *model, uint64_t instructions)
{
    model->smi_period = instructions;
}

void model_set_speed(struct model *model, unsigned cycles, unsigned ticks)
{
    model->cycle_rate = cycles;
    model->tick_rate = ticks;
}

void model_set_tsc_hz(struct model *model, uint64_t hz)
{
    model->tsc_hz = hz;
    state_tsc_hz(model);
    reset_plain_msrs(model);
    model_snapshot(model);
}

void model_set_timer_percent(struct model *model, unsigned percent)
{
    model->timer_percent = percent;
}
