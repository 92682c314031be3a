/* Works out from CPUID which design the model stands for and which counters it really has. */
#include "state.h"

#include <string.h>

/* Family 6. A hybrid's model number is listed under both of its designs. */
static const struct {
    enum design design;
    uint8_t models[12];
} intel_designs[] = {
    {CORE2, {0x0f, 0x16, 0x17, 0x1d}},
    {NEHALEM, {0x1a, 0x1e, 0x1f, 0x2e}},
    {WESTMERE, {0x25, 0x2c, 0x2f}},
    {SANDY_BRIDGE, {0x2a, 0x2d, 0x3a, 0x3e}},
    {HASWELL, {0x3c, 0x3f, 0x45, 0x46, 0x3d, 0x47, 0x4f, 0x56}},
    {SKYLAKE, {0x4e, 0x5e, 0x55, 0x8e, 0x9e, 0xa5, 0xa6, 0x66}},
    {ICE_LAKE, {0x7d, 0x7e, 0x6a, 0x6c, 0x8c, 0x8d, 0xa7, 0x8a}},
    {GOLDEN_COVE, {0x97, 0x9a, 0xb7, 0xba, 0xbf, 0x8f, 0xcf, 0xd7}},
    {REDWOOD_COVE, {0xaa, 0xac, 0xb5, 0xad, 0xae}},
    {LION_COVE, {0xbd, 0xc5, 0xc6, 0xcc}},
    {BONNELL, {0x1c, 0x26, 0x27, 0x35, 0x36}},
    {SILVERMONT, {0x37, 0x4a, 0x4d, 0x4c, 0x5a, 0x57, 0x85}},
    {GOLDMONT, {0x5c, 0x5f, 0x7a}},
    {TREMONT, {0x86, 0x96, 0x9c, 0x8a}},
    {GRACEMONT, {0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xbe}},
    {CRESTMONT, {0xaa, 0xac, 0xb5, 0xaf, 0xb6}},
    {SKYMONT, {0xbd, 0xc5, 0xc6, 0xcc, 0xdd}},
};

bool design_between(const struct model *model, enum design first, enum design last)
{
    return model->is.design >= first && model->is.design <= last;
}

static enum design intel_design(const struct model *model)
{
    const uint32_t kind = leaf(model, 0x1a, 0).eax, atom = 0x20, crestmont = 0x20000002;

    if (model->is.family != 6 || model->is.model == 0)
        return UNKNOWN_DESIGN;
    if (kind == crestmont) /* Arrow Lake-H has these beside its Skymonts. */
        return CRESTMONT;
    for (size_t i = 0; i < COUNT_OF(intel_designs); i++)
        if (memchr(intel_designs[i].models, (int)model->is.model, sizeof intel_designs[i].models) &&
            (kind >> 24 != atom || intel_designs[i].design >= BONNELL))
            return intel_designs[i].design;
    return UNKNOWN_DESIGN;
}

static enum design amd_design(const struct traits *is)
{
    bool zen4_model = (is->model >= 0x10 && is->model <= 0x1f) || is->model >= 0x60;

    if (is->family >= 0x1a)
        return ZEN5;
    if (is->family >= 0x17)
        return is->family == 0x19 && zen4_model ? ZEN4 : ZEN;
    return is->family == 0x15 ? BULLDOZER : K10;
}

static uint64_t intel_counters(const struct model *model)
{
    struct pmu_cpuid pmu = leaf(model, 0xa, 0), own = leaf(model, 0x23, 1);
    uint64_t general = BIT(BITS(pmu.eax, 15, 8)) - 1, fixed = BIT(BITS(pmu.edx, 4, 0)) - 1;

    if (model->is.version == 0)
        return 0;
    if (model->is.version == 1)
        return general;
    if ((leaf(model, 7, 1).eax & BIT(8)) && (leaf(model, 0x23, 0).eax & BIT(1)))
        return own.eax | (uint64_t)own.ebx << FIXED_BASE;
    if (model->is.design == GOLDEN_COVE && (leaf(model, 7, 0).edx & BIT(15)))
        return 0xff | UINT64_C(0xf) << FIXED_BASE;
    if (model->is.version >= 5)
        fixed |= pmu.ecx;
    else if (!(leaf(model, 1, 0).ecx & BIT(31)))
        fixed |= 7; /* Early Core 2 reports none. */
    return general | fixed << FIXED_BASE;
}

static void find_intel_traits(struct model *model)
{
    struct traits *is = &model->is;
    struct pmu_cpuid pmu = leaf(model, 0xa, 0), features = leaf(model, 7, 0);
    uint32_t extensions = leaf(model, 0x23, 0).ebx;

    is->design = is->vendor == INTEL ? intel_design(model) : UNKNOWN_DESIGN;
    is->version = BITS(pmu.eax, 7, 0);
    is->general_width = BITS(pmu.eax, 23, 16);
    is->fixed_width = BITS(pmu.edx, 12, 5) ? BITS(pmu.edx, 12, 5) : is->general_width;
    is->counters = intel_counters(model);
    is->has_global = is->version >= 2;
    is->has_any_thread = is->version >= 3 && !(pmu.edx & BIT(15));
    is->has_full_width = (leaf(model, 1, 0).ecx & BIT(15)) && is->vendor == INTEL &&
                         !design_between(model, CORE2, WESTMERE) && is->design != BONNELL;
    is->has_metrics = is->counters & MODEL_FIXED(3);
    is->has_tsx_erratum = (features.edx & BIT(13)) && !(features.edx & BIT(11));
    is->select_bits = 0xffffffff & ~BIT(19) & ~(is->has_any_thread ? 0 : BIT(21));
    is->select_bits |= features.ebx & (BIT(4) | BIT(11)) ? BIT(32) | BIT(33) : 0;
    is->select_bits |= (extensions & 1 ? UINT64_C(0xff) << 40 : 0) | (extensions & 2 ? BIT(36) : 0);
}

static void find_amd_traits(struct model *model)
{
    struct traits *is = &model->is;
    struct pmu_cpuid pmu = leaf(model, 0x80000022, 0);

    is->design = amd_design(is);
    is->general_width = 48;
    is->has_extended = leaf(model, 0x80000001, 0).ecx & BIT(23);
    is->has_global = pmu.eax & 1;
    is->counters = BIT(is->has_global ? BITS(pmu.ebx, 3, 0) : is->has_extended ? 6 : 4) - 1;
    is->select_bits = UINT64_C(0x30fffffffff) & ~BIT(19) & ~BIT(21);
}

void find_traits(struct model *model)
{
    uint32_t signature = leaf(model, 1, 0).eax, name = leaf(model, 0, 0).ebx;
    struct traits *is = &model->is;

    *is = (struct traits){.vendor = ZHAOXIN};
    if (memcmp(&name, "Genu", 4) == 0)
        is->vendor = INTEL;
    if (memcmp(&name, "Auth", 4) == 0 || memcmp(&name, "Hygo", 4) == 0)
        is->vendor = AMD;
    is->family = BITS(signature, 11, 8);
    is->family += is->family == 15 ? BITS(signature, 27, 20) : 0;
    is->model = BITS(signature, 7, 4) | BITS(signature, 19, 16) << 4;
    if (is->vendor == AMD)
        find_amd_traits(model);
    else
        find_intel_traits(model);
}
