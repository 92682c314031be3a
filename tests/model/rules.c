/* The rules that hardware does not enforce: whoever breaks one gets a wrong count and no fault. */
#include "state.h"

#define ANY_UMASK (-1)
#define MERGE_MARKER UINT64_C(0xf000000ff)

/* The first match holds. Events that match nothing may use any counter. */
static const struct restriction {
    enum design first, last;
    unsigned low, high; /* Event codes */
    int umask;
    unsigned allowed;
} restrictions[] = {
    {CORE2, CORE2, 0xcb, 0xcb, ANY_UMASK, 0x1},
    {CORE2, CORE2, 0x10, 0x10, ANY_UMASK, 0x1},
    {CORE2, CORE2, 0x11, 0x13, ANY_UMASK, 0x2},
    {NEHALEM, NEHALEM, 0x40, 0x43, ANY_UMASK, 0x3},
    {NEHALEM, WESTMERE, 0x51, 0x51, ANY_UMASK, 0x3},
    {NEHALEM, WESTMERE, 0x63, 0x63, ANY_UMASK, 0x3},
    {WESTMERE, WESTMERE, 0x60, 0x60, ANY_UMASK, 0x1},
    {SANDY_BRIDGE, HASWELL, 0x48, 0x48, 0x01, 0x4},
    {SANDY_BRIDGE, REDWOOD_COVE, 0xd0, 0xd2, ANY_UMASK, 0xf},
    {SKYLAKE, SKYLAKE, 0xc6, 0xc6, ANY_UMASK, 0xf},
    {ICE_LAKE, ICE_LAKE, 0x03, 0x08, ANY_UMASK, 0xf},
    {ICE_LAKE, ICE_LAKE, 0x48, 0x56, ANY_UMASK, 0xf},
    {ICE_LAKE, ICE_LAKE, 0xb7, 0xbd, ANY_UMASK, 0xf},
    {GOLDEN_COVE, REDWOOD_COVE, 0x2e, 0x2e, ANY_UMASK, 0xff},
    {GOLDEN_COVE, REDWOOD_COVE, 0x3c, 0x3c, ANY_UMASK, 0xff},
    {GOLDEN_COVE, REDWOOD_COVE, 0x01, 0x8f, ANY_UMASK, 0xf},
    {LION_COVE, LION_COVE, 0xd1, 0xd4, ANY_UMASK, 0xf},
    {BULLDOZER, BULLDOZER, 0x000, 0x000, ANY_UMASK, 0x08},
    {BULLDOZER, BULLDOZER, 0x003, 0x004, ANY_UMASK, 0x08},
    {BULLDOZER, BULLDOZER, 0x00b, 0x00b, ANY_UMASK, 0x08},
    {BULLDOZER, BULLDOZER, 0x00d, 0x00d, ANY_UMASK, 0x08},
    {BULLDOZER, BULLDOZER, 0x001, 0x01f, ANY_UMASK, 0x38},
    {BULLDOZER, BULLDOZER, 0x023, 0x023, ANY_UMASK, 0x07},
    {BULLDOZER, BULLDOZER, 0x02d, 0x02d, ANY_UMASK, 0x08},
    {BULLDOZER, BULLDOZER, 0x02e, 0x02e, ANY_UMASK, 0x09},
    {BULLDOZER, BULLDOZER, 0x031, 0x031, ANY_UMASK, 0x07},
    {BULLDOZER, BULLDOZER, 0x043, 0x043, ANY_UMASK, 0x07},
    {BULLDOZER, BULLDOZER, 0x045, 0x046, ANY_UMASK, 0x07},
    {BULLDOZER, BULLDOZER, 0x054, 0x055, ANY_UMASK, 0x07},
    {BULLDOZER, BULLDOZER, 0x08f, 0x08f, ANY_UMASK, 0x01},
    {BULLDOZER, BULLDOZER, 0x060, 0x09f, ANY_UMASK, 0x07},
    {BULLDOZER, BULLDOZER, 0x0d0, 0x0da, ANY_UMASK, 0x07},
    {BULLDOZER, BULLDOZER, 0x0e0, 0x0ff, ANY_UMASK, 0x00},
    {BULLDOZER, BULLDOZER, 0x187, 0x188, ANY_UMASK, 0x01},
    {BULLDOZER, BULLDOZER, 0x160, 0x19f, ANY_UMASK, 0x07},
    {BULLDOZER, BULLDOZER, 0x1c0, 0x1c0, ANY_UMASK, 0x38},
    {BULLDOZER, BULLDOZER, 0x1e0, 0x1ff, ANY_UMASK, 0x00},
};

static unsigned event_code(const struct model *model, uint64_t config)
{
    return BITS(config, 7, 0) | (model->is.vendor == AMD ? BITS(config, 35, 32) << 8 : 0);
}

static bool is_allowed(const struct model *model, uint64_t config, unsigned counter)
{
    unsigned code = event_code(model, config);

    for (size_t i = 0; i < COUNT_OF(restrictions); i++) {
        const struct restriction *rule = &restrictions[i];

        if (design_between(model, rule->first, rule->last) && code >= rule->low &&
            code <= rule->high &&
            (rule->umask == ANY_UMASK || rule->umask == (int)BITS(config, 15, 8)))
            return rule->allowed & BIT(counter);
    }
    return true;
}

static bool has_company(const struct model *model, unsigned counter)
{
    for (unsigned other = 0; other < FIXED_BASE; other++)
        if (other != counter && is_running(model, other))
            return true;
    return false;
}

/* The odd counter needs only its own enable bit: Linux does not set its global one. */
static bool is_merged(const struct model *model, unsigned counter)
{
    return counter % 2 == 0 && config_of(model, counter + 1) == MERGE_MARKER &&
           (model->counters[counter + 1].select & SELECT_ENABLE);
}

static bool needs_merging(const struct model *model, unsigned code)
{
    return design_between(model, ZEN, ZEN5) &&
           (code == 3 || (code == 0x5f && model->is.family == 0x19));
}

const char *broken_rule(const struct model *model, unsigned counter)
{
    uint64_t config = config_of(model, counter);

    if (counter >= FIXED_BASE)
        return NULL;
    if (!is_allowed(model, config, counter))
        return "the event may not use this counter";
    if (model->is.vendor == INTEL && BITS(config, 7, 0) == 0 && config != 0)
        return "a fixed counter's pseudo-code is in a select";
    if (filter_msr(model, config) == 0x3f7 && has_company(model, counter))
        return "the event must be taken alone";
    if (needs_merging(model, event_code(model, config)) && !is_merged(model, counter))
        return "the event needs an even counter with the merge marker in the next";
    if (counter == 3 && model->is.has_tsx_erratum && !(plain_value(model, MSR_TSX_FORCE_ABORT) & 1))
        return "TSX microcode uses counter 3";
    return NULL;
}
