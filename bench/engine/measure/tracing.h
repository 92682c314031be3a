/* Where the timed code lies, and the profile that shows where in it the time goes. */
#ifndef ENGINE_MEASURE_TRACING_H
#define ENGINE_MEASURE_TRACING_H

#include <stdint.h>

#include "engine/base/error.h"
#include "engine/measure/blocks.h"
#include "engine/measure/entry.h"
#include "engine/measure/setup.h"
#include "engine/measure/subject.h"
#include "engine/port/tally.h"
#include "pmu/events/event.h"

struct code_trace {
    uint32_t start, stop; /* Where the timed code lies, as offsets into the program. */

    struct pmu_event profile_event;
    const char *profile_source; /* What drove the profile; NULL if none was asked for. */
    struct error not_profiled;
    struct execution *profile; /* The samples that fell on each instruction. */
    size_t profile_count;
    uint64_t profile_elsewhere; /* Those that fell outside the program. */
    uint64_t *foreign;          /* Their addresses, sorted. */
    size_t foreign_count;
    struct blocks *blocks; /* NULL unless the profile is on `branches`. */
};

void tracing_init(struct code_trace *code, const struct setup *setup);
/* Takes the bounds of the timed code from the entry that has just ended. */
void tracing_note_bounds(struct code_trace *code);
/* Takes the profile, if the job asks for one. A failure does not fail the case. */
void tracing_profile(struct code_trace *code, const struct setup *setup,
                     const struct subject *subject, struct case_outcome *outcome);
void tracing_free(struct code_trace *code);

#endif
