/* The kinds of event name, and what their resolvers share. */
#ifndef PMU_EVENTS_H
#define PMU_EVENTS_H

#include "design.h"
#include "pmu/base/spelling.h"

/* An event as a user or a table gives it, before any core has had its say. */
struct pmu_request {
    uint64_t config, filter;
    uint64_t counters; /* 0: wherever the core allows. */
    bool from_vendor;  /* `counters` and `alone` replace the built-in rules, not narrow them. */
    bool amd_event;    /* Bits 35:32 of `config` came from a twelve-bit event. */
    bool has_filter;
    uint8_t filters; /* Where `filter` may go; 0: wherever this event takes one. */
    bool alone;
};

/* Gives an event its reason, unless it has one. */
__attribute__((format(printf, 2, 3))) void pmu_absent(struct pmu_event *event, const char *format,
                                                      ...);
/* Applies this core's rules to a request, and fills in all of `event` but its names. */
void pmu_encode(const struct pmu *pmu, const struct pmu_request *request, struct pmu_event *event);
/* The event that goes with an offcore filter depends on which MSR holds it. */
uint64_t pmu_config_for_filter(const struct pmu *pmu, uint64_t config, enum pmu_filter filter);

/* Portable names */

struct pmu_portable_name {
    const char *name;
    const char *aliases[2];
    const char *about;
};

enum { GROUP_TOPDOWN = PMU_PORTABLE_EVENTS, GROUP_ENERGY, PMU_PORTABLE_NAMES };

extern const struct pmu_portable_name pmu_portable_names[PMU_PORTABLE_NAMES];

/* An index into pmu_portable_names, or -1. */
int pmu_find_portable(const char *text);
void pmu_resolve_portable(const struct pmu *pmu, enum pmu_portable which, struct pmu_event *event);
size_t pmu_resolve_topdown(const struct pmu *pmu, struct pmu_event *out);
size_t pmu_resolve_energy(const struct pmu *pmu, struct pmu_event *out);
void pmu_resolve_msr(const struct pmu *pmu, uint32_t msr, struct pmu_event *event);
bool pmu_is_energy_msr(uint32_t msr);

/* Raw events: rHEX, cpu/.../ and msr:ADDRESS */

struct pmu_raw {
    struct pmu_request request;
    bool is_msr;
    uint32_t msr;
    unsigned core_type; /* From cpu_core/ or cpu_atom/; else 0. */
    char label[PMU_TEXT];
};

bool pmu_looks_raw(const char *text);
bool pmu_parse_raw(const char *text, struct pmu_raw *raw, char *error, size_t error_size);

/* Vendor names, which these take in upper case with dots */

bool pmu_is_vendor_name(const char *name);
void pmu_resolve_vendor(const struct pmu *pmu, const char *name, struct pmu_event *event);
/* Every vendor name in turn; NULL past the last. */
const char *pmu_vendor_name(size_t index);

/* Appends "; did you mean ...?" to `message` if some names are close to `text`. */
void pmu_suggest(const char *text, char *message, size_t size);

#endif
