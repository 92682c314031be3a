/* Reads a core's activity, its temperature and whether it is being throttled. */
#ifndef PMU_MACHINE_SENSORS_H
#define PMU_MACHINE_SENSORS_H

#include "pmu/base/hw.h"
#include "pmu/counters/unit.h"

struct pmu_sensors {
    bool has_activity, has_temperature, has_throttling; /* Which of the fields below are valid. */
    uint64_t aperf, mperf; /* Activity: cycles at the actual and at the base frequency. */
    double celsius;
    bool throttled;
};

/* Reads every sensor that the calling core has. */
void pmu_read_sensors(const struct pmu_hw *hw, const struct pmu *pmu, struct pmu_sensors *sensors);

#endif
