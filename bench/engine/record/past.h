/* What a port needs to know of a record that an earlier boot left. */
#ifndef ENGINE_RECORD_PAST_H
#define ENGINE_RECORD_PAST_H

#include <stdbool.h>

#include "engine/base/json_read.h"
#include "engine/base/text.h"
#include "engine/catalog/cases.h"
#include "engine/catalog/cores.h"
#include "engine/plan/plan.h"

struct past_run {
    struct text record; /* The file, which the port reads in. */
    struct json *head;  /* The `run` line, or NULL. */
    struct json *end;   /* The `end` line, or NULL. */
};

/* Fills in `head` and `end` from `record`, which may be empty, cut short or padded with spaces. */
void past_run_parse(struct past_run *past);
void past_run_free(struct past_run *past);

/* Was it made by this build, and from this plan unless that is NULL? */
bool past_run_matches(const struct past_run *past, const struct plan *plan);
/* Did it run as many cases, on the same kind of processor with as many cores? */
bool past_run_is_of_machine(const struct past_run *past, const struct cases *cases,
                            const struct cores *cores);
/* Did it end without being stopped? */
bool past_run_is_complete(const struct past_run *past);
/* Adds a line for a list of runs: when it began, and how it ended. */
void past_run_describe(const struct past_run *past, struct text *out);
/* The text of its plan. */
const char *past_run_plan(const struct past_run *past);

#endif
