/* Applies one core's rules to an event that is given by its numbers. */
#ifndef PMU_EVENTS_ENCODE_H
#define PMU_EVENTS_ENCODE_H

#include "pmu/counters/unit.h"
#include "pmu/cpu/constraints.h"
#include "pmu/events/event.h"

/* An event as a user or a table gives it, before it is checked against any core. */
struct pmu_request {
    uint64_t config, filter;
    uint64_t counters; /* The counters asked for, or 0 for any that the core allows. */
    bool from_vendor;  /* `counters` and `alone` replace the built-in rules, not narrow them. */
    bool amd_event;    /* Bits 35:32 of `config` came from a twelve-bit event number. */
    bool has_filter;
    uint8_t filters; /* The MSRs that may hold `filter`, or 0 to leave that to the core's rules. */
    bool alone;
};

/* Fills in an event's select, filter and counters, or the reason why this core cannot count it. Its
 * key and label are left to the caller. */
void pmu_encode(const struct pmu *pmu, const struct pmu_request *request, struct pmu_event *event);

/* Each offcore filter works with an event number of its own. Returns `config` with the number that
 * goes with `filter`. Other filters leave `config` as it is. */
uint64_t pmu_config_for_filter(const struct pmu *pmu, uint64_t config, enum pmu_filter filter);

#endif
