/* Memory traffic of known size, which needs no privilege. It is port_hw's `churn` on every port. */
#ifndef ENGINE_PORT_CHURN_H
#define ENGINE_PORT_CHURN_H

#include "pmu/base/hw.h"

void real_churn(const struct pmu_hw *hw, uint64_t lines);

#endif
