/* Sets a core's prefetchers and frequency for a measurement. */
#ifndef PMU_MACHINE_CONTROLS_H
#define PMU_MACHINE_CONTROLS_H

#include "pmu/base/msr.h"
#include "pmu/counters/unit.h"

enum pmu_prefetch { PMU_PREFETCH_AS_FOUND, PMU_PREFETCH_ON, PMU_PREFETCH_OFF };
enum pmu_frequency { PMU_FREQUENCY_FIRMWARE, PMU_FREQUENCY_BASE, PMU_FREQUENCY_MAX };

#define PMU_MAX_CONTROLS 3

/* What became of one setting, for the record. */
struct pmu_control {
    const char *name, *wanted; /* For example "prefetch" and "off". */
    bool applied;              /* The new value was written, and it read back. */
    bool until_reset;          /* Part of the change lasts until the machine is reset. */
    char detail[PMU_TEXT];     /* The registers and values, or why it was not applied. */
};

/* Applies the settings to the calling core, until pmu_restore(). Fills in one element of `out` for
 * each change that it tried, and returns how many. Call it before every measurement, even with
 * nothing to set: on older AMD cores it also makes LFENCE wait for earlier instructions. */
size_t pmu_apply_controls(const struct pmu_hw *hw, const struct pmu *pmu,
                          enum pmu_prefetch prefetch, enum pmu_frequency frequency,
                          struct pmu_control out[PMU_MAX_CONTROLS], struct pmu_undo *undo);

/* Keeps the core busy until a new frequency has had time to arrive. Until it starts to change, the
 * old one looks just as steady. */
void pmu_wait_for_controls(const struct pmu_hw *hw, const struct pmu_control *controls,
                           size_t count, uint64_t ticks_per_ms);

#endif
