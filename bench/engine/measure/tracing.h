/* The entries that follow a kernel instruction by instruction: stepping, and the profile. */
#ifndef ENGINE_MEASURE_TRACING_H
#define ENGINE_MEASURE_TRACING_H

#include <stdint.h>

#include "engine/base/error.h"
#include "engine/measure/entry.h"
#include "engine/measure/event_list.h"
#include "engine/measure/setup.h"
#include "engine/measure/subject.h"
#include "engine/port/mailbox.h"
#include "pmu/events/event.h"

struct code_trace {
    uint32_t start, stop; /* Where the timed code lies, as offsets into the program. */

    double stepped; /* Instructions per operation, or MISSING. */
    struct error not_stepped;
    struct trace *executions; /* How often each instruction ran, times `divisor`. */
    double divisor;

    struct pmu_event profile_event;
    const char *profile_source; /* What drove the profile; NULL if none was asked for. */
    struct error not_profiled;
    struct trace *profile;
};

void tracing_init(struct code_trace *code, const struct setup *setup);
/* Takes the bounds of the timed code from the entry that has just ended. */
void tracing_note_bounds(struct code_trace *code);
/* Each makes its entries if the job needs them. A failure costs only its own figure. */
void tracing_step(struct code_trace *code, const struct setup *setup, const struct event_plan *plan,
                  const struct subject *subject, struct case_outcome *outcome);
void tracing_profile(struct code_trace *code, const struct setup *setup,
                     const struct subject *subject, struct case_outcome *outcome);
void tracing_free(struct code_trace *code);

#endif
