/* The parts of a result that come from a profile's extras and from a cycle trace. */
#ifndef ENGINE_RECORD_PROFILE_H
#define ENGINE_RECORD_PROFILE_H

#include "engine/base/text.h"
#include "engine/measure/blocks.h"
#include "engine/measure/cycle_trace.h"
#include "engine/measure/tracing.h"

/* Each writes one member, or nothing if it was not asked for. */
void libraries_write(const struct code_trace *code, struct text *out);
void blocks_write(const struct blocks *blocks, struct text *out);
void cycle_trace_write(const struct cycle_trace *trace, struct text *out);

#endif
