/* Warnings about a case's counted events. */
#ifndef ENGINE_RECORD_EVENT_WARNINGS_H
#define ENGINE_RECORD_EVENT_WARNINGS_H

#include "engine/base/text.h"
#include "engine/measure/measure.h"

/* Adds them to `warnings`, which holds the members of a JSON array. */
void event_warnings_add(const struct measurement *m, struct text *warnings);

#endif
