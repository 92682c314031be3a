/* Takes off what perf's users write around an event: {cycles,loads}, cycles:u, cpu_core/cycles/. */
#ifndef PMU_EVENTS_PERF_SPELLING_H
#define PMU_EVENTS_PERF_SPELLING_H

#include "pmu/base/sizes.h"

struct pmu_spelling {
    char event[PMU_TEXT]; /* The name or the raw event by itself. */
    unsigned core_type;   /* The type of core that was asked for around a name, or 0. */
};

/* `text` is one item of a list, so it may hold either brace of a group. Modifiers that would leave
 * user code out, such as :k, stay in `event`, which is then no event's name. */
struct pmu_spelling pmu_unwrap(const char *text);

#endif
