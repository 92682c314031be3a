/* What the engine asks of a platform for the events that are counted beyond the cores. */
#ifndef ENGINE_PORT_METER_H
#define ENGINE_PORT_METER_H

#include "engine/port/machine.h"
#include "pmu/cpu/identity.h"
#include "pmu/uncore/meter.h"

/* Returns a proved meter for use on that core, until this is next called for another. Nothing is
 * probed before the first call. Call it outside port_on_core(). */
struct pmu_meter *port_meter(const struct machine *machine, unsigned cpu,
                             const struct pmu_cpu *identity);

#endif
