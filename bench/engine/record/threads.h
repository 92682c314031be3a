/* What a `result` line says of a case's threads. */
#ifndef ENGINE_RECORD_THREADS_H
#define ENGINE_RECORD_THREADS_H

#include "engine/base/text.h"
#include "engine/measure/measure.h"

/* Adds `threads`, `started_apart_ns` and `own_threads`, each if the case has them. */
void threads_write(const struct measurement *m, struct text *out);
/* Adds strings to the list of a case's warnings. */
void threads_warn(const struct measurement *m, struct text *warnings);

#endif
