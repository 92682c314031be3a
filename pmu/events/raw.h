/* Parses events that are given by number: r01d1, cpu/event=0xd1,umask=1/ or msr:0x611. */
#ifndef PMU_EVENTS_RAW_H
#define PMU_EVENTS_RAW_H

#include <stddef.h>

#include "pmu/events/encode.h"

struct pmu_raw {
    struct pmu_request request; /* Unused if `is_msr`. */
    bool is_msr;
    uint32_t msr;
    unsigned core_type; /* The type of core that cpu_core/ or cpu_atom/ asks for, or 0. */
    char label[PMU_TEXT];
};

/* Says whether `text` is like cpu_core/cycles/, with a name in place of terms. If it is, this gives
 * the unit's type of core, or 0 for any. */
bool pmu_is_name_in_unit(const char *text, unsigned *core_type);

/* Says whether `text` is meant as a raw event, even a malformed one, rather than as a name. */
bool pmu_looks_raw(const char *text);

/* Parses text for which pmu_looks_raw() is true. If it is malformed, writes a message for the user
 * into `error` and returns false. */
bool pmu_parse_raw(const char *text, struct pmu_raw *raw, char *error, size_t error_size);

#endif
