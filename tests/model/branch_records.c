/* Last branch records in their three layouts: Intel's legacy and architectural, and AMD's. */
#include "state.h"

#define LEGACY_FILTER 0x1c8
#define LEGACY_TOP 0x1c9
#define LEGACY_FROM 0x680
#define LEGACY_TO 0x6c0
#define LEGACY_INFO 0xdc0
#define ARCH_CONTROL 0x14ce
#define ARCH_DEPTH 0x14cf
#define ARCH_FROM 0x1500
#define ARCH_TO 0x1600
#define ARCH_INFO 0x1200
#define AMD_FILTER 0xc000010e
#define AMD_CONTROL 0xc000010f
#define AMD_FROM 0xc0010300

#define ARCH_EVERYTHING 0x7f0003
#define ARCHITECTURAL 0x3f /* The format that such a core reports. */
#define LEFTOVER 0x7000    /* Entries do not start as zeros. */

unsigned branch_format(const struct model *model)
{
    if (leaf(model, 7, 0).edx & BIT(19))
        return ARCHITECTURAL;
    if (design_between(model, NEHALEM, HASWELL))
        return model->is.design == HASWELL ? 4 : 3;
    if (design_between(model, SKYLAKE, ICE_LAKE))
        return 5;
    if (design_between(model, GOLDMONT, TREMONT))
        return model->is.design == TREMONT || model->is.model == 0x7a ? 7 : 6;
    return 0;
}

static unsigned depth(const struct model *model)
{
    struct pmu_cpuid amd = leaf(model, 0x80000022, 0);
    unsigned format = branch_format(model);

    if (model->is.vendor == AMD)
        return amd.eax & BIT(1) ? BITS(amd.ebx, 9, 4) : 0;
    return format >= 5 ? 32 : format ? 16 : 0;
}

/* An entry's registers: from, to and info, or 0 for one that it lacks. */
static uint32_t entry_msr(const struct model *model, unsigned entry, unsigned part)
{
    static const uint32_t arch[] = {ARCH_FROM, ARCH_TO, ARCH_INFO};
    static const uint32_t legacy[] = {LEGACY_FROM, LEGACY_TO, LEGACY_INFO};
    unsigned format = branch_format(model);

    if (model->is.vendor == AMD)
        return part < 2 ? AMD_FROM + 2 * entry + part : 0;
    if (format == ARCHITECTURAL)
        return arch[part] + entry;
    return part < 2 || format == 5 || format == 7 ? legacy[part] + entry : 0;
}

/* The filters start with something excluded, so that software has to set them. */
void have_branch_msrs(struct model *model)
{
    bool amd = model->is.vendor == AMD, arch = branch_format(model) == ARCHITECTURAL;

    if (depth(model) == 0)
        return;
    have(model, amd, AMD_FILTER, 4, 0x1ff);
    have(model, amd, AMD_CONTROL, 0, BIT(6));
    have(model, !amd && arch, ARCH_CONTROL, 0, 0x7f000f);
    have(model, !amd && arch, ARCH_DEPTH, depth(model), 0); /* A write would clear the entries. */
    have(model, !amd && !arch, LEGACY_FILTER, 4, 0x3ff);
    have(model, !amd && !arch, LEGACY_TOP, 5, depth(model) - 1);
    for (unsigned i = 0; i < 3 * depth(model); i++) {
        uint32_t msr = entry_msr(model, i / 3, i % 3);

        have(model, msr, msr, LEFTOVER + i, UINT64_MAX);
    }
}

/* A hypervisor takes the enable bit and records nothing. So does a filter, in this model. */
bool model_records_branches(const struct model *model)
{
    if (depth(model) == 0 || (leaf(model, 1, 0).ecx & BIT(31)))
        return false;
    if (model->is.vendor == AMD)
        return (plain_value(model, AMD_CONTROL) & BIT(6)) && !plain_value(model, AMD_FILTER);
    if (branch_format(model) == ARCHITECTURAL)
        return (plain_value(model, ARCH_CONTROL) & ~BIT(2)) == ARCH_EVERYTHING;
    return (plain_value(model, MSR_DEBUGCTL) & 1) && !plain_value(model, LEGACY_FILTER);
}

void check_branch_read(struct model *model, uint32_t msr)
{
    for (unsigned i = 0; model_records_branches(model) && i < 3 * depth(model); i++)
        if (msr == entry_msr(model, i / 3, i % 3))
            add_to_log(&model->logs[MODEL_VIOLATIONS], "%#x was read while it could change", msr);
}

static void store_entry(struct model *model, unsigned entry, const uint64_t values[3])
{
    for (unsigned part = 0; part < 3; part++)
        write_plain_msr(model, entry_msr(model, entry, part), values[part], HARDWARE);
}

static void push_entry(struct model *model, const uint64_t values[3])
{
    if (model->is.vendor != AMD && branch_format(model) != ARCHITECTURAL) {
        unsigned top = (plain_value(model, LEGACY_TOP) + 1) & (depth(model) - 1);

        write_plain_msr(model, LEGACY_TOP, top, HARDWARE);
        store_entry(model, top, values);
        return;
    }
    for (unsigned entry = depth(model) - 1; entry > 0; entry--)
        store_entry(model, entry,
                    (uint64_t[]){plain_value(model, entry_msr(model, entry - 1, 0)),
                                 plain_value(model, entry_msr(model, entry - 1, 1)),
                                 plain_value(model, entry_msr(model, entry - 1, 2))});
    store_entry(model, 0, values);
}

/* After a misprediction AMD may hold a branch from the wrong path: speculative, and not valid. */
static void push_amd_entries(struct model *model, uint64_t from, uint64_t to, uint64_t missed)
{
    const uint64_t address = BIT(58) - 1;

    if (missed)
        push_entry(model, (uint64_t[]){(from & address) + 2, BIT(62) | LEFTOVER, 0});
    push_entry(model, (uint64_t[]){missed | (from & address), BIT(63) | (to & address), 0});
}

void model_branch(struct model *model, uint64_t from, uint64_t to)
{
    const uint64_t missed = to > from && to - from < MODEL_MISPREDICTED_BYTES ? BIT(63) : 0;
    const uint64_t passed = model->since_branch * model->cycle_rate;
    const uint64_t cycles = passed < 0xffff ? passed : 0xffff;
    const unsigned format = branch_format(model);

    if (!model_records_branches(model))
        return;
    model->since_branch = 0;
    if (model->is.vendor == AMD)
        push_amd_entries(model, from, to, missed);
    else if (format == ARCHITECTURAL)
        push_entry(model, (uint64_t[]){from, to, missed | BIT(60) | cycles});
    else if (format == 5 || format == 7)
        push_entry(model, (uint64_t[]){from, to, missed | cycles});
    else if (format == 6)
        push_entry(model,
                   (uint64_t[]){missed | (from & ~BIT(63)), cycles << 48 | BITS(to, 47, 0), 0});
    else
        push_entry(model, (uint64_t[]){missed | (from & ~BIT(63)), to, 0});
}
