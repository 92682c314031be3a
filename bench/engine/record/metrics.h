/* The figures of a case, each with its source and interval. */
#ifndef ENGINE_RECORD_METRICS_H
#define ENGINE_RECORD_METRICS_H

#include "engine/base/text.h"
#include "engine/measure/measure.h"

/* Adds the `metrics` object to a `result` line. */
void metrics_write(const struct measurement *m, struct text *out);
/* Adds the `versus` object, for a case that has a rival. */
void versus_write(const struct measurement *m, struct text *out);

#endif
