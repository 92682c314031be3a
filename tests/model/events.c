/* How fast each event encoding advances. */
#include "state.h"

/* A select's event, umask and modifiers; AMD keeps the event's high bits in 35:32. */
#define EVENT(code, umask) (((code)&0xff) | (umask) << 8 | (uint64_t)((code) >> 8) << 32)
#define CMASK1 BIT(24)
#define EDGE BIT(18)

/* Fifteenths of the slots. */
enum { RETIRING = 6, BAD = 3, FRONTEND = 2, BACKEND = 4, ALL_SLOTS = 15 };

static const struct topdown_event {
    enum design first, last;
    uint64_t config;
    unsigned fifteenths, slots_each; /* One count stands for `slots_each` slots. */
} topdown_events[] = {
    {SANDY_BRIDGE, SKYLAKE, EVENT(0x9c, 0x01), FRONTEND, 1},
    {SANDY_BRIDGE, LION_COVE, EVENT(0xc2, 0x02), RETIRING, 1},
    {SANDY_BRIDGE, SKYLAKE, EVENT(0x0e, 0x01), RETIRING + BAD - 1, 1},
    {SANDY_BRIDGE, HASWELL, EVENT(0x0d, 0x03) | CMASK1, 1, 4},
    {SKYLAKE, SKYLAKE, EVENT(0x0d, 0x01), 1, 4},
    {ICE_LAKE, ICE_LAKE, EVENT(0x0d, 0x10), 1, 1},
    {ICE_LAKE, ICE_LAKE, EVENT(0x0d, 0x01) | CMASK1 | EDGE, 1, 5},
    {GOLDEN_COVE, GOLDEN_COVE, EVENT(0xad, 0x10), 1, 1},
    {REDWOOD_COVE, LION_COVE, EVENT(0xad, 0x10), 0, 1},
    {ICE_LAKE, LION_COVE, EVENT(0xa4, 0x01), ALL_SLOTS, 1},
    /* Intel's formulas correct these events just as they do the bytes of PERF_METRICS. */
    {ICE_LAKE, GOLDEN_COVE, EVENT(0x9c, 0x01), FRONTEND + 1, 1},
    {REDWOOD_COVE, LION_COVE, EVENT(0x9c, 0x01), FRONTEND, 1},
    {ICE_LAKE, ICE_LAKE, EVENT(0xa4, 0x02), BACKEND - 1, 1},
    {GOLDEN_COVE, LION_COVE, EVENT(0xa4, 0x02), BACKEND, 1},
    {TREMONT, CRESTMONT, EVENT(0x71, 0x00), FRONTEND, 1},
    {TREMONT, CRESTMONT, EVENT(0x74, 0x00), BACKEND, 1},
    {TREMONT, TREMONT, EVENT(0x73, 0x06), BAD, 1},
    {GRACEMONT, SKYMONT, EVENT(0x73, 0x00), BAD, 1},
    {TREMONT, GRACEMONT, EVENT(0xc2, 0x00), RETIRING, 1},
    {CRESTMONT, CRESTMONT, EVENT(0x72, 0x00), RETIRING, 1},
    {SKYMONT, SKYMONT, EVENT(0x9c, 0x01), FRONTEND, 1},
    {SKYMONT, SKYMONT, EVENT(0xc2, 0x02), RETIRING, 1},
    {SKYMONT, SKYMONT, EVENT(0xa4, 0x02), BACKEND, 1},
    {ZEN4, ZEN5, EVENT(0x1a0, 0x01), FRONTEND, 1},
    {ZEN4, ZEN5, EVENT(0x1a0, 0x1e), BACKEND, 1},
    {ZEN4, ZEN5, EVENT(0x1a0, 0x60), 0, 1},
    {ZEN4, ZEN5, EVENT(0xaa, 0x07), RETIRING + BAD, 1},
    {ZEN4, ZEN5, EVENT(0xc1, 0x00), RETIRING, 1},
};

static uint64_t slots_rate(const struct model *model, unsigned fifteenths)
{
    static const unsigned wide[ZEN5 + 1] = {
        [ICE_LAKE] = 5,  [GOLDEN_COVE] = 6, [REDWOOD_COVE] = 6, [LION_COVE] = 8, [GRACEMONT] = 5,
        [CRESTMONT] = 6, [SKYMONT] = 8,     [ZEN4] = 6,         [ZEN5] = 8};
    uint64_t width = wide[model->is.design] ? wide[model->is.design] : 4;

    return width * model->cycle_rate * RATE_UNIT * fifteenths / ALL_SLOTS;
}

uint64_t fixed_rate(const struct model *model, unsigned index)
{
    static const unsigned fifteenths[COUNTER_SLOTS - FIXED_BASE] = {
        [3] = ALL_SLOTS, [4] = BAD, [5] = FRONTEND, [6] = RETIRING};
    const uint64_t per_instruction[] = {1, model->cycle_rate, model->tick_rate};

    return index < 3 ? per_instruction[index] * RATE_UNIT : slots_rate(model, fifteenths[index]);
}

/* The bytes are off by what Intel's formulas correct with the events above. */
uint64_t metrics_bytes(const struct model *model)
{
    unsigned dropped = design_between(model, ICE_LAKE, GOLDEN_COVE);
    unsigned clears = model->is.design == ICE_LAKE;
    uint64_t level1 = RETIRING | (BAD - dropped + clears) << 8 | (FRONTEND + dropped) << 16 |
                      (BACKEND - clears) << 24;
    uint64_t level2 = model->is.design == ICE_LAKE ? 0 : UINT64_C(0x01010101) << 32;

    return (level1 | level2) * (255 / ALL_SLOTS);
}

/* Events that take a filter. The second of an offcore pair counts the same as the first. */
static const struct filtered_event {
    enum design first, last;
    uint16_t code, mask, same_as;
    uint32_t msr;
} filtered_events[] = {
    {NEHALEM, ICE_LAKE, 0x01b7, 0xffff, 0x01b7, 0x1a6},
    {WESTMERE, ICE_LAKE, 0x01bb, 0xffff, 0x01b7, 0x1a7},
    {GOLDEN_COVE, LION_COVE, 0x012a, 0xffff, 0x012a, 0x1a6},
    {GOLDEN_COVE, LION_COVE, 0x012b, 0xffff, 0x012a, 0x1a7},
    {SILVERMONT, SKYMONT, 0x01b7, 0xffff, 0x01b7, 0x1a6},
    {SILVERMONT, SKYMONT, 0x02b7, 0xffff, 0x01b7, 0x1a7},
    {SANDY_BRIDGE, LION_COVE, 0x01cd, 0xffff, 0x01cd, 0x3f6},
    {SKYLAKE, LION_COVE, 0x00c6, 0x00ff, 0x00c6, 0x3f7},
    {GOLDEN_COVE, LION_COVE, 0x40ad, 0xffff, 0x40ad, 0x3f7},
    {GOLDEN_COVE, LION_COVE, 0x04c2, 0xffff, 0x04c2, 0x3f7},
};

static const struct filtered_event *find_filtered(const struct model *model, uint64_t config)
{
    for (size_t i = 0; i < COUNT_OF(filtered_events); i++) {
        const struct filtered_event *event = &filtered_events[i];

        if (design_between(model, event->first, event->last) &&
            (config & event->mask) == event->code)
            return event;
    }
    return NULL;
}

uint32_t filter_msr(const struct model *model, uint64_t config)
{
    const struct filtered_event *event = find_filtered(model, config);

    return event ? event->msr : 0;
}

static bool known_rate(const struct model *model, uint64_t config, uint64_t *rate)
{
    static const uint64_t cycles[] = {[INTEL] = 0x3c, [AMD] = 0x76, [ZHAOXIN] = 0x82};
    uint64_t branches[] = {[INTEL] = 0xc4, [AMD] = 0xc2, [ZHAOXIN] = 0x28};
    bool amd = model->is.vendor == AMD;
    bool tsc_reference =
        design_between(model, GOLDEN_COVE, LION_COVE) || design_between(model, TREMONT, SKYMONT);

    if (model->is.model == 0x1b)
        branches[ZHAOXIN] = EVENT(0x00, 0x07);
    if (config == 0xc0)
        *rate = RATE_UNIT;
    else if (config == cycles[model->is.vendor])
        *rate = fixed_rate(model, 1);
    else if (config == branches[model->is.vendor])
        *rate = RATE_UNIT / PMU_SPIN_INSTRUCTIONS;
    else if (config == EVENT(0x120, 0x01) && design_between(model, ZEN4, ZEN5))
        *rate = fixed_rate(model, 2);
    else if (config == EVENT(0x3c, 0x01) && model->is.vendor == INTEL)
        *rate = fixed_rate(model, 2) / (tsc_reference ? 1 : 40); /* Else the slow crystal. */
    else if (config == 0 || (amd && (config == 0x2b || config == EVENT(0xfff, 0))))
        *rate = 0; /* No event, SMIs (counted as they come) and the merge marker. */
    else
        return false;
    return true;
}

uint64_t event_rate(const struct model *model, uint64_t config, uint64_t filter)
{
    const struct filtered_event *filtered = find_filtered(model, config);
    uint64_t rate, hash;

    if (known_rate(model, config, &rate))
        return rate;
    for (size_t i = 0; i < COUNT_OF(topdown_events); i++) {
        const struct topdown_event *event = &topdown_events[i];

        if (event->config == config && design_between(model, event->first, event->last))
            return slots_rate(model, event->fifteenths) / event->slots_each;
    }
    if (filtered)
        config = (config & ~(uint64_t)filtered->mask) | filtered->same_as;
    hash = (config % 1000003 * 7919 + filter % 999983 * 104729) % 4001;
    return (hash + 31) * RATE_UNIT; /* Above every rate that has a meaning. */
}

double model_rate(const struct model *model, uint64_t config, uint64_t filter)
{
    return (double)event_rate(model, config, filter) / RATE_UNIT;
}

double model_fixed_rate(const struct model *model, unsigned index)
{
    return (double)fixed_rate(model, index) / RATE_UNIT;
}
