/* The model's CPUID leaves: storing them, and what they say of the TSC. */
#include "state.h"

#include <assert.h>

#define MHZ UINT64_C(1000000)

bool has_subleaves(uint32_t number)
{
    static const uint32_t indexed[] = {4,    7,    0xb,  0xd,        0xf,        0x10,      0x12,
                                       0x14, 0x17, 0x18, 0x1d,       0x1f,       0x20,      0x23,
                                       0x24, 0x1e, 0x1b, 0x8000001d, 0x80000020, 0x80000026};

    for (size_t i = 0; i < COUNT_OF(indexed); i++)
        if (indexed[i] == number)
            return true;
    return false;
}

static unsigned find_leaf(const struct model *model, uint32_t number, uint32_t subleaf)
{
    unsigned i = 0;

    while (i < model->leaf_count &&
           (model->leaves[i].leaf != number ||
            (has_subleaves(number) && model->leaves[i].subleaf != subleaf)))
        i++;
    return i;
}

struct pmu_cpuid leaf(const struct model *model, uint32_t number, uint32_t subleaf)
{
    unsigned i = find_leaf(model, number, subleaf);

    return i < model->leaf_count ? model->leaves[i].value : (struct pmu_cpuid){0};
}

void store_leaf(struct model *model, uint32_t number, uint32_t subleaf, struct pmu_cpuid value)
{
    unsigned i = find_leaf(model, number, subleaf);

    assert(i < COUNT_OF(model->leaves));
    model->leaf_count += i == model->leaf_count;
    model->leaves[i].leaf = number;
    model->leaves[i].subleaf = subleaf;
    model->leaves[i].value = value;
}

/* Skylake clients and some servers do not report their crystal. */
static uint64_t crystal_hz(const struct model *model)
{
    uint32_t stated = leaf(model, 0x15, 0).ecx;
    unsigned number = model->is.model;

    if (stated)
        return stated;
    return number == 0x55 || number == 0x5f || number == 0x6a || number == 0x6c ? 25 * MHZ
                                                                                : 24 * MHZ;
}

uint64_t stated_tsc_hz(const struct model *model)
{
    struct pmu_cpuid ratio = leaf(model, 0x15, 0);

    return ratio.eax && ratio.ebx ? crystal_hz(model) * ratio.ebx / ratio.eax : 2400 * MHZ;
}

void state_tsc_hz(struct model *model)
{
    struct pmu_cpuid ratio = leaf(model, 0x15, 0);
    uint32_t mhz = (uint32_t)(model->tsc_hz / MHZ);

    if (ratio.eax)
        store_leaf(
            model, 0x15, 0,
            (struct pmu_cpuid){(uint32_t)(crystal_hz(model) / 100000), mhz * 10, ratio.ecx, 0});
    if (leaf(model, 0x16, 0).eax)
        store_leaf(model, 0x16, 0, (struct pmu_cpuid){mhz, mhz * 3 / 2, 100, 0});
}
