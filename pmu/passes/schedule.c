/* Packs events into passes. Each event goes into the first pass that has room, starting with the
 * events that are hardest to place, which is quick even for thousands. For a short list, a search
 * then looks for a packing with fewer passes. */
#include "pmu/passes/schedule.h"

#include <stdio.h>

#include "pmu/base/bits.h"
#include "pmu/base/sizes.h"
#include "pmu/counters/counters.h"
#include "pmu/events/msr_events.h"
#include "pmu/passes/assign.h"

#define SEARCHED_EVENTS 12
#define SEARCH_STEPS 20000
#define ENERGY_SPAN_MS 50 /* Energy registers move about once a millisecond. */
#define NONE SIZE_MAX

struct packing {
    const struct pmu *pmu;
    struct pmu_event *events;
    size_t count;
    size_t cycles;     /* The index of `cycles`, which ratios need in their pass, or NONE. */
    bool cycles_rides; /* `cycles` joins another event's pass, so it is not placed by itself. */
    size_t topdown;    /* The first top-down input, which stands for them all, or NONE. */
    struct pmu_pass *passes;
    size_t pass_count;
};

static unsigned span_of(const struct pmu_event *event)
{
    return event->is_msr && pmu_is_energy_msr(event->msr) ? ENERGY_SPAN_MS : 0;
}

static bool append(struct pmu_pass *pass, size_t event, bool companion)
{
    if (pass->count == PMU_MAX_READS)
        return false;
    pass->slots[pass->count++] = (struct pmu_slot){.event = event, .companion = companion};
    return true;
}

static bool holds(const struct pmu_pass *pass, size_t event)
{
    for (size_t i = 0; i < pass->count; i++)
        if (pass->slots[i].event == event)
            return true;
    return false;
}

/* Adds an event with whatever must be counted at the same time. */
static bool append_group(const struct packing *packing, struct pmu_pass *pass, size_t index)
{
    enum pmu_role role = packing->events[index].role;
    bool ok = append(pass, index, false);

    if (role == PMU_PER_CYCLE && packing->cycles != NONE && !holds(pass, packing->cycles))
        return ok && append(pass, packing->cycles, true);
    for (size_t i = index + 1; role == PMU_TOPDOWN_INPUT && i < packing->count; i++)
        if (packing->events[i].role == PMU_TOPDOWN_INPUT)
            ok = ok && append(pass, i, false);
    return ok;
}

/* Adds an event to a pass if it fits. Energy gets passes of its own, because its long samples
 * would expose the other events to more SMIs. */
static bool try_to_add(const struct packing *packing, struct pmu_pass *pass, size_t index)
{
    size_t before = pass->count;

    if (!before)
        pass->span_ms = span_of(&packing->events[index]);
    if (pass->span_ms == span_of(&packing->events[index]) && append_group(packing, pass, index) &&
        pmu_assign(packing->pmu, packing->events, pass))
        return true;
    pass->count = before;
    return false;
}

static bool fits_by_itself(const struct packing *packing, size_t index)
{
    packing->passes[0].count = 0;
    return try_to_add(packing, &packing->passes[0], index);
}

static bool needs_a_place(const struct packing *packing, size_t index)
{
    const struct pmu_event *event = &packing->events[index];

    if (event->reason[0] || event->is_uncore || event->role == PMU_TOPDOWN_SHARE)
        return false;
    if (event->role == PMU_TOPDOWN_INPUT)
        return index == packing->topdown;
    return index != packing->cycles || !packing->cycles_rides;
}

static void give_up_topdown(struct packing *packing)
{
    for (struct pmu_event *event = packing->events; event < packing->events + packing->count;
         event++)
        if (event->role == PMU_TOPDOWN_INPUT || event->role == PMU_TOPDOWN_SHARE)
            pmu_absent(event, "top-down needs more counters at one time than are available");
}

/* Gives a reason to each event that no pass could hold, and finds the events with a role. */
static void survey(struct packing *packing)
{
    for (size_t i = 0; i < packing->count; i++) {
        struct pmu_event *event = &packing->events[i];

        if (event->role == PMU_TOPDOWN_INPUT && packing->topdown == NONE)
            packing->topdown = i;
        if (!needs_a_place(packing, i) || fits_by_itself(packing, i))
            continue;
        if (event->role == PMU_TOPDOWN_INPUT)
            give_up_topdown(packing);
        else
            pmu_absent(event, "no counter that can count this event is available");
    }
    for (size_t i = 0; i < packing->count; i++)
        if (packing->events[i].role == PMU_CYCLES && !packing->events[i].reason[0])
            packing->cycles = i;
    for (size_t i = 0; i < packing->count; i++) {
        if (packing->events[i].role != PMU_PER_CYCLE || packing->events[i].reason[0])
            continue;
        if (fits_by_itself(packing, i))
            packing->cycles_rides = true;
        else
            packing->events[i].role = PMU_PLAIN; /* It is counted without cycles beside it. */
    }
}

/* Ranks an event by how hard it is to place. Lower ranks are placed first, and events of the
 * same rank have the same needs. The rank is never 0. */
static uint64_t rank_of(const struct packing *packing, size_t index)
{
    const struct pmu_event *event = &packing->events[index];
    uint64_t counters = event->counters & usable_counters(packing->pmu), freedom;

    if (event->role == PMU_TOPDOWN_INPUT)
        return 1;
    if (event->is_msr)
        return BIT(63) | span_of(event);
    if (event->alone || event->paired)
        freedom = event->alone ? 1 : 2;
    else if (event->filters && count_bits(event->filters) < count_bits(counters))
        freedom = 2 + count_bits(event->filters);
    else
        freedom = 2 + count_bits(counters);
    return freedom << 56 | (uint64_t)(event->role != PMU_PER_CYCLE) << 49 |
           (uint64_t)event->paired << 48 | (uint64_t)event->filters << 40 | counters;
}

static uint64_t next_rank(const struct packing *packing, uint64_t last)
{
    uint64_t next = 0;

    for (size_t i = 0; i < packing->count; i++) {
        uint64_t rank = needs_a_place(packing, i) ? rank_of(packing, i) : 0;

        if (rank > last && (!next || rank < next))
            next = rank;
    }
    return next;
}

/* Puts each event into the first pass that has room. A pass that refused one event would refuse
 * every other of the same rank, so it is not tried again for that rank. */
static void pack_first_fit(struct packing *packing)
{
    packing->pass_count = 0;
    for (uint64_t rank = next_rank(packing, 0); rank; rank = next_rank(packing, rank)) {
        size_t pass = 0;

        for (size_t i = 0; i < packing->count; i++) {
            if (!needs_a_place(packing, i) || rank_of(packing, i) != rank)
                continue;
            while (pass < packing->pass_count && !try_to_add(packing, &packing->passes[pass], i))
                pass++;
            if (pass == packing->pass_count) {
                packing->passes[packing->pass_count++].count = 0;
                try_to_add(packing, &packing->passes[pass], i);
            }
        }
    }
}

/* Searches depth first for a way to place the events from `index` on in at most `limit` passes.
 * It gives up when `steps` runs out. */
static bool search(struct packing *packing, size_t index, size_t limit, unsigned *steps)
{
    size_t open = packing->pass_count;

    while (index < packing->count && !needs_a_place(packing, index))
        index++;
    if (index == packing->count)
        return true;
    for (size_t i = 0; i <= open && i < limit && *steps; i++) {
        struct pmu_pass *pass = &packing->passes[i];
        size_t before = i < open ? pass->count : 0;

        --*steps;
        pass->count = before;
        packing->pass_count = i < open ? open : open + 1;
        if (try_to_add(packing, pass, index) && search(packing, index + 1, limit, steps))
            return true;
        pass->count = before;
    }
    packing->pass_count = open;
    return false;
}

static bool pack_within(struct packing *packing, size_t limit)
{
    unsigned steps = SEARCH_STEPS;

    packing->pass_count = 0;
    return search(packing, 0, limit, &steps);
}

static void pack(struct packing *packing)
{
    size_t wanting = 0, first_fit, best;

    for (size_t i = 0; i < packing->count; i++)
        wanting += needs_a_place(packing, i);
    pack_first_fit(packing);
    best = first_fit = packing->pass_count;
    if (wanting > SEARCHED_EVENTS || best <= 1)
        return;
    while (best > 1 && pack_within(packing, best - 1))
        best--;
    if (best < first_fit)
        pack_within(packing, best);
    else
        pack_first_fit(packing);
}

/* Sorts the slots into the order in which they are read: counters and then MSRs, each in the
 * order that the user listed them. */
static void sort_slots(const struct pmu_event *events, struct pmu_pass *pass)
{
    for (size_t i = 1; i < pass->count; i++) {
        struct pmu_slot moved = pass->slots[i];
        bool is_msr = events[moved.event].is_msr;
        size_t to = i;

        for (; to > 0; to--) {
            size_t other = pass->slots[to - 1].event;

            if (events[other].is_msr != is_msr ? is_msr : other < moved.event)
                break;
            pass->slots[to] = pass->slots[to - 1];
        }
        pass->slots[to] = moved;
    }
}

static void finish(const struct packing *packing, struct pmu_pass *pass, bool *cycles_seen)
{
    sort_slots(packing->events, pass);
    pmu_assign(packing->pmu, packing->events, pass);
    for (struct pmu_slot *slot = pass->slots; slot < pass->slots + pass->count; slot++) {
        const struct pmu_event *event = &packing->events[slot->event];

        if (event->is_msr)
            snprintf(slot->counter, sizeof slot->counter, "msr 0x%x", event->msr);
        else
            pmu_name_counter(slot->place, slot->counter);
        if (slot->event == packing->cycles) {
            slot->companion = *cycles_seen;
            *cycles_seen = true;
        }
    }
}

size_t pmu_schedule(const struct pmu *pmu, struct pmu_event *events, size_t count,
                    struct pmu_pass *passes)
{
    struct packing packing = {pmu, events, count, NONE, false, NONE, passes, 0};
    bool cycles_seen = false;

    survey(&packing);
    pack(&packing);
    for (size_t i = 0; i < packing.pass_count; i++)
        finish(&packing, &passes[i], &cycles_seen);
    return packing.pass_count;
}
