/* Reads a core's activity, its temperature and whether it is being throttled. */
#ifndef PMU_MACHINE_SENSORS_H
#define PMU_MACHINE_SENSORS_H

#include "pmu/base/hw.h"
#include "pmu/counters/unit.h"

struct pmu_sensors {
    bool has_activity, has_temperature, has_throttling; /* Which of the fields below are valid. */
    uint64_t aperf, mperf; /* Activity: cycles at the actual and at the base frequency. */
    double celsius;
    bool throttled, power_limited; /* Slowed down for heat; held below its request for power. */
    uint32_t logs; /* The log bits that were set: the core's, and the package's 16 bits higher. */
};

/* Reads every sensor that the calling core has. */
void pmu_read_sensors(const struct pmu_hw *hw, const struct pmu *pmu, struct pmu_sensors *sensors);

/* These two read the sensors at the start and the end of a stretch of time. `after` then says
 * whether the core was slowed down at any moment in between, and holds its activity in between. The
 * first clears the processor's logs of throttling, which cannot be undone. */
void pmu_sensors_begin(const struct pmu_hw *hw, const struct pmu *pmu, struct pmu_sensors *before);
void pmu_sensors_end(const struct pmu_hw *hw, const struct pmu *pmu,
                     const struct pmu_sensors *before, struct pmu_sensors *after);

#endif
