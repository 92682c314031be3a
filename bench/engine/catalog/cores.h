/* The machine's cores: each is probed for itself, when a plan first needs it. */
#ifndef ENGINE_CATALOG_CORES_H
#define ENGINE_CATALOG_CORES_H

#include "engine/base/error.h"
#include "engine/plan/keys.h"
#include "engine/plan/sweep.h"
#include "engine/port/machine.h"
#include "pmu/counters/unit.h"
#include "pmu/cpu/features.h"
#include "pmu/cpu/place.h"

struct core {
    bool probed, used;
    const char *problem; /* Why it would not start, or NULL. */
    struct pmu pmu;
    struct pmu_place place;
    int node;                        /* Of memory; negative if it is unknown. */
    char features[PMU_FEATURE_TEXT]; /* For the order of each entry. */
};

struct cores {
    struct machine *machine;
    struct core *list; /* machine->cpu_count of them. */
};

void cores_init(struct cores *cores, struct machine *machine);
const struct core *cores_probe(struct cores *cores, unsigned cpu);
/* The cores that a `cpu` setting stands for; without `cores`, a keyword stands for core 0.
 * Release `values` afterwards, even on failure. */
bool cores_choose(struct cores *cores, const struct setting *cpu, struct sweep *chosen,
                  struct error *error);

#endif
