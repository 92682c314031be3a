/* Finds the event names nearest to a misspelt one. */
#ifndef PMU_EVENTS_SUGGEST_H
#define PMU_EVENTS_SUGGEST_H

#include <stddef.h>

/* Appends "; did you mean ...?" with up to three names to `message`, which has room for `size`
 * bytes. Appends nothing if no name is close to `text`. */
void pmu_suggest(const char *text, char *message, size_t size);

#endif
