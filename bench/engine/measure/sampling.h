/* The entries that time a kernel: the pilot, which chooses how to sample it, and the rounds. */
#ifndef ENGINE_MEASURE_SAMPLING_H
#define ENGINE_MEASURE_SAMPLING_H

#include <stdbool.h>

#include "engine/measure/entry.h"
#include "engine/measure/event_list.h"
#include "engine/measure/round.h"
#include "engine/measure/setup.h"
#include "engine/measure/subject.h"
#include "pmu/passes/pass.h"

/* Each makes one entry, and returns false unless it ended well. */
bool entry_pilot(const struct setup *setup, struct subject *subject, struct case_outcome *outcome);
bool entry_round(const struct setup *setup, const struct event_plan *plan,
                 const struct subject *subject, const struct pmu_pass *pass, struct round *round,
                 struct case_outcome *outcome);

/* The cycles that were counted in a round, or MISSING. */
double round_cycles(const struct event_plan *plan, const struct pmu_pass *pass,
                    const struct round *round);

#endif
