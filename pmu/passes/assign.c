/* Decides whether some events can be counted at one time, and on which counters and filters. */
#include "pmu/passes/assign.h"

#include "pmu/base/bits.h"
#include "pmu/base/sizes.h"
#include "pmu/counters/counters.h"
#include "pmu/cpu/select.h"

struct matching {
    const struct pmu_event *events;
    struct pmu_pass *pass;
    uint64_t open, taken; /* The counters on offer, and those given out so far. */
    uint8_t holder[64];   /* The slot on each counter that is taken. */
};

static const struct pmu_event *event_of(const struct matching *matching, size_t slot)
{
    return &matching->events[matching->pass->slots[slot].event];
}

static void put(struct matching *matching, size_t slot, unsigned place)
{
    matching->pass->slots[slot].place = (uint8_t)place;
    matching->holder[place] = (uint8_t)slot;
    matching->taken |= BIT(place);
}

/* Finds a counter for a slot, and moves other slots to other counters if it must. This is the
 * augmenting-path step of bipartite matching. A fixed counter is preferred, because no other event
 * could use it. */
static bool seat(struct matching *matching, size_t slot, uint64_t *tried)
{
    uint64_t allowed = event_of(matching, slot)->counters & matching->open;
    uint64_t free = allowed & ~matching->taken;

    if (free) {
        put(matching, slot, lowest_bit(free & ~ANY_GENERAL ? free & ~ANY_GENERAL : free));
        return true;
    }
    while (allowed & ~*tried) {
        unsigned place = lowest_bit(allowed & ~*tried);

        *tried |= BIT(place);
        if (seat(matching, matching->holder[place], tried)) {
            put(matching, slot, place);
            return true;
        }
    }
    return false;
}

static bool seat_singles(struct matching *matching, uint64_t open)
{
    matching->open = open;
    matching->taken = 0;
    for (size_t slot = 0; slot < matching->pass->count; slot++) {
        const struct pmu_event *event = event_of(matching, slot);
        uint64_t tried = 0;

        if (!event->is_msr && !event->paired && !seat(matching, slot, &tried))
            return false;
    }
    return true;
}

/* Tries every place for each event from `slot` on that needs two neighbouring counters, and then
 * fits the other events around them. */
static bool seat_pairs(struct matching *matching, size_t slot, uint64_t open)
{
    while (slot < matching->pass->count && !event_of(matching, slot)->paired)
        slot++;
    if (slot == matching->pass->count)
        return seat_singles(matching, open);
    for (uint64_t left = event_of(matching, slot)->counters & open & open >> 1; left;
         left &= left - 1) {
        matching->pass->slots[slot].place = (uint8_t)lowest_bit(left);
        if (seat_pairs(matching, slot + 1, open & ~(UINT64_C(3) << lowest_bit(left))))
            return true;
    }
    return false;
}

/* Events may share a filter MSR if they want the same value in it. */
static bool filter_is_free(const struct matching *matching, size_t slot, unsigned filter)
{
    for (size_t other = 0; other < slot; other++)
        if (event_of(matching, other)->filters && matching->pass->slots[other].filter == filter &&
            event_of(matching, other)->filter != event_of(matching, slot)->filter)
            return false;
    return true;
}

static bool choose_filters(struct matching *matching, size_t slot)
{
    while (slot < matching->pass->count && !event_of(matching, slot)->filters)
        slot++;
    if (slot == matching->pass->count)
        return true;
    for (unsigned left = event_of(matching, slot)->filters; left; left &= left - 1) {
        matching->pass->slots[slot].filter = (uint8_t)lowest_bit(left);
        if (filter_is_free(matching, slot, lowest_bit(left)) && choose_filters(matching, slot + 1))
            return true;
    }
    return false;
}

/* One event must be counted alone. It gets a general counter, and the other events of the pass
 * may use only fixed counters. */
static bool seat_around(struct matching *matching, size_t alone, uint64_t open)
{
    const struct pmu_event *event = event_of(matching, alone);
    uint64_t general = event->counters & open & (event->paired ? open >> 1 : open) & ANY_GENERAL;

    if (!general)
        return false;
    general = (event->paired ? UINT64_C(3) : 1) << lowest_bit(general);
    return seat_pairs(matching, 0, (open & ~ANY_GENERAL) | general);
}

bool pmu_assign(const struct pmu *pmu, const struct pmu_event *events, struct pmu_pass *pass)
{
    struct matching matching = {.events = events, .pass = pass};
    size_t msrs = 0, alone = pass->count;
    bool spare_one = false;

    for (size_t slot = 0; slot < pass->count; slot++) {
        msrs += event_of(&matching, slot)->is_msr;
        spare_one |= event_of(&matching, slot)->spares_one;
        if (event_of(&matching, slot)->alone)
            alone = slot;
    }
    if (msrs > PMU_MAX_MSRS || (spare_one && pass->count - msrs >= count_bits(pmu->general)))
        return false;
    if (alone < pass->count ? !seat_around(&matching, alone, usable_counters(pmu))
                            : !seat_pairs(&matching, 0, usable_counters(pmu)))
        return false;
    return choose_filters(&matching, 0);
}

bool pmu_pin_event(const struct pmu *pmu, struct pmu_event *event, bool fixed, unsigned index)
{
    event->counters &= usable_counters(pmu) & (fixed ? FIXED(index) : BIT(index));
    event->role = PMU_PLAIN;
    event->spares_one = smis_take_a_counter(pmu) && count_bits(pmu->general) > 1;
    return !event->reason[0] && event->counters;
}
