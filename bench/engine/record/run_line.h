/* The record's first line, which describes the build, the plan and the machine. */
#ifndef ENGINE_RECORD_RUN_LINE_H
#define ENGINE_RECORD_RUN_LINE_H

#include "engine/base/text.h"
#include "engine/catalog/cases.h"
#include "engine/catalog/cores.h"
#include "engine/plan/plan.h"

/* Adds the fields of the `run` line to a line that record_open() has begun. */
void record_add_run(struct text *line, const struct plan *plan, const struct cases *cases,
                    const struct cores *cores);

#endif
