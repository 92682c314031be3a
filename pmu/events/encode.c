/* Applies one core's rules to an event: its bits, its filter and the counters that it may have. */
#include "pmu/events/encode.h"

#include <stdio.h>

#include "pmu/base/bits.h"
#include "pmu/counters/counters.h"
#include "pmu/cpu/designs.h"
#include "pmu/cpu/errata.h"
#include "pmu/cpu/identity.h"
#include "pmu/cpu/select.h"

#define EVEN_COUNTERS 0x5555

static uint64_t offcore_code(const struct pmu *pmu, enum pmu_filter filter)
{
    return pmu->cpu.design->rules ? pmu->cpu.design->rules->offcore[filter] : 0;
}

uint64_t pmu_config_for_filter(const struct pmu *pmu, uint64_t config, enum pmu_filter filter)
{
    uint64_t code = offcore_code(pmu, filter);

    return code ? (config & ~SELECT_CODE) | code : config;
}

static void check_bits(const struct pmu *pmu, const struct pmu_request *request,
                       struct pmu_event *event)
{
    uint64_t foreign = request->config & ~pmu->select_bits;

    if (request->amd_event && !cpu_has_amd_registers(&pmu->cpu))
        pmu_absent(event, "event numbers above 0xff exist only on AMD processors");
    else if (foreign & SELECT_ANY_THREAD)
        pmu_absent(event, "this core cannot count for both threads (AnyThread)");
    else if (foreign)
        pmu_absent(event, "this core's event select has no bits 0x%llx",
                   (unsigned long long)foreign);
}

/* Event files and perf name fixed counter n as event 0 with unit mask n + 1, which no general
 * counter understands. Returns the fixed counter that a request names, 0 if it is for a general
 * counter, or FIXED(31) if it has event 0 but names no counter. */
static uint64_t fixed_counter_named(const struct pmu *pmu, const struct pmu_request *request)
{
    unsigned umask = field(request->config, 15, 8);

    if (request->counters && !(request->counters & ANY_GENERAL))
        return request->counters;
    if (pmu->cpu.maker != PMU_INTEL || field(request->config, 7, 0) != 0)
        return 0;
    return umask >= 1 && umask <= 16 && !request->counters ? FIXED(umask - 1) : FIXED(31);
}

static void encode_fixed(const struct pmu *pmu, const struct pmu_request *request, uint64_t counter,
                         struct pmu_event *event)
{
    const uint64_t for_perf[] = {CODE(0xc0, 0), pmu->cpu.maker == PMU_ZHAOXIN ? 0x82 : 0x3c};
    unsigned index = lowest_bit(counter) - FIRST_FIXED;
    uint64_t any_thread = request->config & SELECT_ANY_THREAD;

    event->counters = counter;
    event->errata = pmu_errata(&pmu->cpu, CODE(0, index + 1));
    event->config = (index < LENGTH(for_perf) ? for_perf[index] : CODE(0, index + 1)) | any_thread;
    snprintf(event->encoding, sizeof event->encoding, "fixed=%u%s", index,
             any_thread ? ",any" : "");
    if (counter == FIXED(31))
        pmu_absent(event, "event 0 stands for a fixed counter, and this names none");
    else if ((request->config & ~(SELECT_CODE | SELECT_ANY_THREAD)) || request->has_filter)
        pmu_absent(event, "a fixed counter takes no modifier but `any`");
    else if (!(counter & usable_counters(pmu)))
        pmu_absent(event, "fixed counter %u is not available on this core", index);
}

static const char *filter_term(unsigned filters)
{
    if (filters & OFFCORE_FILTERS)
        return "offcore_rsp";
    return filters & LATENCY_FILTER ? "ldlat" : "frontend";
}

/* Returns the filter MSRs that may hold the request's filter value. The term `offcore_rsp`
 * leaves the choice of MSR to the scheduler, while a term such as `msr_1a6` names one. */
static unsigned choose_filters(const struct pmu *pmu, const struct pmu_request *request,
                               const struct pmu_constraint *rule, struct pmu_event *event)
{
    unsigned asked = request->filters ? request->filters : rule->filters;
    uint64_t code = asked ? offcore_code(pmu, lowest_bit(asked)) : 0;

    if (pmu->cpu.maker != PMU_INTEL) {
        pmu_absent(event, "only Intel processors have filter MSRs");
    } else if (rule->filters && !(asked & rule->filters)) {
        pmu_absent(event, "this event's filter is `%s`", filter_term(rule->filters));
    } else if (count_bits(asked) == 1) {
        if (!request->from_vendor && code && code != (request->config & SELECT_CODE))
            pmu_absent(event, "MSR 0x%x goes with event=0x%x,umask=0x%x on this core",
                       pmu_filter_msrs[lowest_bit(asked)], field(code, 7, 0), field(code, 15, 8));
        return asked;
    } else if (rule->filters) {
        return asked & rule->filters;
    } else if (request->from_vendor && asked) {
        return BIT(lowest_bit(asked)); /* The table gives the event number for this MSR only. */
    } else {
        pmu_absent(event, "this event is not known to take a filter on this core; name the MSR, "
                          "as in msr_1a6=");
    }
    return 0;
}

static void encode_filter(const struct pmu *pmu, const struct pmu_request *request,
                          const struct pmu_constraint *rule, struct pmu_event *event)
{
    if (!request->has_filter) {
        if (rule->filters)
            pmu_absent(event, "this event means nothing without `%s=`", filter_term(rule->filters));
        return;
    }
    event->filter = request->filter;
    event->filters = (uint8_t)choose_filters(pmu, request, rule, event);
    if (event->filters)
        event->config = pmu_config_for_filter(pmu, event->config, lowest_bit(event->filters));
}

/* From AMD's family 17h on, the event that counts floating-point operations can add more in one
 * cycle than a single counter can take, so two counters are merged. On Zen 3 and 4 the event
 * that counts outstanding misses gives a quarter of their number unless it is merged too. */
static bool needs_a_pair(const struct pmu *pmu, uint64_t config)
{
    uint64_t event = config & CODE(0xfff, 0);

    return cpu_has_amd_registers(&pmu->cpu) && pmu->cpu.family >= 0x17 &&
           (event == CODE(0x003, 0) || (event == CODE(0x05f, 0) && pmu->cpu.family == 0x19));
}

static void choose_counters(const struct pmu *pmu, const struct pmu_request *request,
                            const struct pmu_constraint *rule, struct pmu_event *event)
{
    event->counters = request->counters ? request->counters : ANY_GENERAL;
    event->alone = request->alone;
    if (!request->from_vendor) {
        event->counters &= rule->counters;
        event->alone |= rule->alone;
    }
    if (pmu->cpu.maker == PMU_INTEL && (event->config & SELECT_IN_TX_CHECKPOINT))
        event->counters &= BIT(2);
    event->paired = needs_a_pair(pmu, event->config);
    if (event->paired)
        event->counters &= EVEN_COUNTERS;
    if (!event->counters)
        pmu_absent(event, request->counters ? "that counter cannot count this event"
                                            : "no counter of the core can count this event");
    if (event->alone && (pmu->held & ANY_GENERAL))
        pmu_absent(event, "it must be counted alone, and firmware is using a counter");
}

static void encode_general(const struct pmu *pmu, const struct pmu_request *request,
                           struct pmu_event *event)
{
    const struct pmu_constraint *rule =
        pmu_find_constraint(pmu->cpu.design->rules, request->config);

    event->config = request->config;
    event->errata = pmu_errata(&pmu->cpu, request->config);
    encode_filter(pmu, request, rule, event);
    choose_counters(pmu, request, rule, event);
    if (event->filters)
        snprintf(event->encoding, sizeof event->encoding, "r%04llx,%s=0x%llx",
                 (unsigned long long)event->config, filter_term(event->filters),
                 (unsigned long long)event->filter);
    else
        snprintf(event->encoding, sizeof event->encoding, "r%04llx",
                 (unsigned long long)event->config);
}

void pmu_encode(const struct pmu *pmu, const struct pmu_request *request, struct pmu_event *event)
{
    uint64_t fixed = fixed_counter_named(pmu, request);

    if (pmu->no_counters) {
        pmu_absent(event, "%s", pmu->no_counters);
        return;
    }
    check_bits(pmu, request, event);
    if (fixed)
        encode_fixed(pmu, request, fixed, event);
    else
        encode_general(pmu, request, event);
}
