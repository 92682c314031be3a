/* The counters' own registers on both vendors: where they are, and what a read or write does. */
#include "state.h"

#include <inttypes.h>

#define AMD_LEGACY 0xc0010000
#define AMD_EXTENDED 0xc0010200
#define AMD_GLOBAL 0xc0000300

enum role { COUNT, NARROW_COUNT, SELECT, FIXED_CTRL, GLOBAL_CTRL, STATUS, CLEAR, METRICS };
enum need {
    INTEL_ANY,
    INTEL_FULL_WIDTH,
    INTEL_V2,
    INTEL_V6,
    INTEL_METRICS,
    AMD_ANY,
    AMD_SIX,
    AMD_V2
};

static const struct bank {
    uint32_t base, stride, length;
    unsigned first_counter;
    enum role role;
    enum need need;
} banks[] = {
    {0xc1, 1, 10, 0, NARROW_COUNT, INTEL_ANY},
    {0x186, 1, 10, 0, SELECT, INTEL_ANY},
    {0x4c1, 1, 10, 0, COUNT, INTEL_FULL_WIDTH},
    {0x309, 1, 8, FIXED_BASE, COUNT, INTEL_V2},
    {0x1900, 4, 32, 0, COUNT, INTEL_V6},
    {0x1901, 4, 32, 0, SELECT, INTEL_V6},
    {0x1980, 4, 16, FIXED_BASE, COUNT, INTEL_V6},
    {MSR_FIXED_CTRL, 1, 1, 0, FIXED_CTRL, INTEL_V2},
    {0x38e, 1, 1, 0, STATUS, INTEL_V2},
    {0x38f, 1, 1, 0, GLOBAL_CTRL, INTEL_V2},
    {0x390, 1, 1, 0, CLEAR, INTEL_V2},
    {MSR_PERF_METRICS, 1, 1, 0, METRICS, INTEL_METRICS},
    {AMD_LEGACY, 1, 4, 0, SELECT, AMD_ANY},
    {AMD_LEGACY + 4, 1, 4, 0, COUNT, AMD_ANY},
    {AMD_EXTENDED, 2, 16, 0, SELECT, AMD_SIX},
    {AMD_EXTENDED + 1, 2, 16, 0, COUNT, AMD_SIX},
    {AMD_GLOBAL, 1, 1, 0, STATUS, AMD_V2},
    {AMD_GLOBAL + 1, 1, 1, 0, GLOBAL_CTRL, AMD_V2},
    {AMD_GLOBAL + 2, 1, 1, 0, CLEAR, AMD_V2},
};

static const struct bank *find_bank(uint32_t msr)
{
    for (const struct bank *bank = banks; bank < banks + COUNT_OF(banks); bank++)
        if (msr - bank->base < bank->stride * bank->length &&
            (msr - bank->base) % bank->stride == 0)
            return bank;
    return NULL;
}

bool is_counter_msr(uint32_t msr)
{
    return find_bank(msr) != NULL;
}

/* False if this processor lacks the register. */
static bool decode(const struct model *model, uint32_t msr, enum role *role, unsigned *counter)
{
    const struct bank *bank = find_bank(msr);
    const struct traits *is = &model->is;
    const bool amd = is->vendor == AMD;
    const bool has[] = {[INTEL_ANY] = !amd,
                        [INTEL_FULL_WIDTH] = is->has_full_width,
                        [INTEL_V2] = is->version >= 2,
                        [INTEL_V6] = is->version >= 6,
                        [INTEL_METRICS] = is->has_metrics,
                        [AMD_ANY] = amd,
                        [AMD_SIX] = is->has_extended,
                        [AMD_V2] = amd && is->has_global};

    *role = bank->role;
    *counter = bank->first_counter + (msr - bank->base) / bank->stride;
    if (bank->need <= INTEL_FULL_WIDTH && is->version >= 6 && *counter >= 8)
        return false; /* Nothing shows that version 6 has these at the old addresses. */
    return has[bank->need] && (*role > SELECT || (is->counters & BIT(*counter)));
}

uint32_t select_msr(const struct model *model, unsigned counter)
{
    if (model->is.vendor == AMD)
        return model->is.has_extended ? AMD_EXTENDED + 2 * counter : AMD_LEGACY + counter;
    return model->is.version >= 6 ? 0x1901 + 4 * counter : 0x186 + counter;
}

uint32_t count_msr(const struct model *model, unsigned counter)
{
    if (model->is.vendor == AMD)
        return select_msr(model, counter) + (model->is.has_extended ? 1 : 4);
    if (model->is.version >= 6)
        return 0x1900 + 4 * counter;
    return counter < FIXED_BASE ? 0xc1 + counter : 0x309 + counter - FIXED_BASE;
}

/* Counts start as leftovers, so that neither trusting them to be 0 nor zeroing them goes unseen. */
void reset_counters(struct model *model)
{
    for (unsigned i = 0; i < COUNTER_SLOTS; i++)
        model->counters[i] = (struct counter){.count = 1000 + i};
    model->global_ctrl = model->is.counters & (BIT(FIXED_BASE) - 1);
}

static bool has_defect(const struct model *model, unsigned counter,
                       enum model_counter_defect defect)
{
    return model->counter_defects[defect] & BIT(counter);
}

static uint64_t as_seen(const struct model *model, unsigned counter, uint64_t value)
{
    if (has_defect(model, counter, MODEL_COUNTER_ALL_ONES))
        return UINT64_MAX;
    return has_defect(model, counter, MODEL_COUNTER_DROPS_WRITES) ? 0 : value;
}

static bool read_count(struct model *model, unsigned index, uint64_t *value)
{
    struct counter *counter = &model->counters[index];

    if (counter->spoiled)
        add_to_log(&model->logs[MODEL_VIOLATIONS], "counter %u, select %#" PRIx64 ": %s", index,
                   counter->select, counter->spoiled);
    counter->spoiled = NULL;
    *value = as_seen(model, index, counter->count);
    return !has_defect(model, index, MODEL_COUNTER_READ_FAULTS);
}

static uint64_t metrics(const struct model *model)
{
    return model->metrics_counted ? metrics_bytes(model) : 0;
}

bool read_counter(struct model *model, uint32_t rdpmc_index, uint64_t *value)
{
    uint32_t kind = rdpmc_index >> 16, number = rdpmc_index & 0xffff;
    unsigned counter = number + (kind == 0x4000 ? FIXED_BASE : 0);

    if (rdpmc_index == 0x20000000) {
        *value = metrics(model);
        return model->is.has_metrics;
    }
    if ((kind != 0 && kind != 0x4000) || number >= 16 || !(model->is.counters & BIT(counter)))
        return false;
    return read_count(model, counter, value) &&
           !has_defect(model, counter, MODEL_COUNTER_RDPMC_FAULTS);
}

bool read_counter_msr(struct model *model, uint32_t msr, uint64_t *value, enum accessor by)
{
    enum role role;
    unsigned counter;

    if (!decode(model, msr, &role, &counter))
        return false;
    if (role < SELECT && by == SOFTWARE)
        return read_count(model, counter, value);

    const uint64_t values[] = {[COUNT] = model->counters[counter].count,
                               [NARROW_COUNT] = model->counters[counter].count,
                               [SELECT] = model->counters[counter].select,
                               [FIXED_CTRL] = model->fixed_ctrl,
                               [GLOBAL_CTRL] = model->global_ctrl,
                               [STATUS] = model->global_status,
                               [CLEAR] = 0,
                               [METRICS] = metrics(model)};

    *value =
        role == SELECT && by == SOFTWARE ? as_seen(model, counter, values[role]) : values[role];
    return true;
}

static uint64_t fixed_fields(uint64_t counters, uint64_t field)
{
    uint64_t fields = 0;

    for (unsigned i = 0; i < COUNTER_SLOTS - FIXED_BASE; i++)
        fields |= counters & MODEL_FIXED(i) ? field << 4 * i : 0;
    return fields;
}

static uint64_t valid_bits(const struct model *model, enum role role, unsigned counter)
{
    const struct traits *is = &model->is;
    const uint64_t enables = is->counters | (is->has_metrics ? BIT(48) : 0);
    const uint64_t flags = BIT(63) | BIT(62) | (is->version >= 4 ? BIT(59) | BIT(58) : 0);
    const uint64_t valid[] = {[COUNT] = width_mask(model, counter),
                              [NARROW_COUNT] = UINT64_MAX,
                              [SELECT] = is->select_bits,
                              [FIXED_CTRL] =
                                  fixed_fields(is->counters, is->has_any_thread ? 15 : 11),
                              [GLOBAL_CTRL] = enables,
                              [STATUS] = 0,
                              [CLEAR] = enables | flags,
                              [METRICS] = 0};

    return valid[role];
}

static bool disturbs_firmware(const struct model *model, enum role role, unsigned counter,
                              uint64_t value)
{
    uint64_t held = model->firmware_counters;

    if (role <= SELECT)
        return held & BIT(counter);
    if (role == FIXED_CTRL)
        return (value ^ model->fixed_ctrl) & fixed_fields(held, 15);
    return role == GLOBAL_CTRL && ((value ^ model->global_ctrl) & held);
}

static void store(struct model *model, enum role role, unsigned index, uint64_t value)
{
    struct counter *counter = &model->counters[index];
    /* Zhaoxin's ZX-C clears status only while the counters are on. */
    bool zxc_stopped = model->is.vendor == ZHAOXIN && model->is.family == 6 && !model->global_ctrl;

    if (role < SELECT)
        *counter =
            (struct counter){.select = counter->select, .count = value & width_mask(model, index)};
    else if (role == SELECT)
        counter->select = value;
    else if (role == FIXED_CTRL)
        model->fixed_ctrl = value;
    else if (role == GLOBAL_CTRL)
        model->global_ctrl = value;
    else if (role == STATUS)
        model->global_status = value;
    else if (role == METRICS)
        model->metrics_counted = value != 0;
    else if (!zxc_stopped)
        model->global_status &= ~value;
}

static bool software_writes(struct model *model, uint32_t msr, enum role role, unsigned counter,
                            uint64_t value)
{
    uint64_t valid = valid_bits(model, role, counter);
    bool forgiving = model->is.vendor == AMD && role != SELECT;

    if (role == STATUS)
        return forgiving;
    if ((value & ~valid) && !forgiving)
        return false;
    if (disturbs_firmware(model, role, counter, value))
        add_to_log(&model->logs[MODEL_VIOLATIONS], "write to %#x disturbs firmware's counter", msr);
    if (role == NARROW_COUNT)
        value = (uint64_t)(int64_t)(int32_t)value;
    if (role > SELECT || !(has_defect(model, counter, MODEL_COUNTER_DROPS_WRITES) ||
                           has_defect(model, counter, MODEL_COUNTER_ALL_ONES)))
        store(model, role, counter, value & valid);
    return true;
}

bool write_counter_msr(struct model *model, uint32_t msr, uint64_t value, enum accessor by)
{
    enum role role;
    unsigned counter;

    if (!decode(model, msr, &role, &counter))
        return false;
    if (by == SOFTWARE)
        return software_writes(model, msr, role, counter, value);
    store(model, role, counter, value);
    return true;
}
