/* The runs of a cycle trace, in each of which the counters freeze in another cycle. */
#ifndef ENGINE_INSIDE_FREEZING_H
#define ENGINE_INSIDE_FREEZING_H

#include <barecycle.h>
#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* The snippet that proves the method. */
extern const struct bc_snippet_ bc_snippet_known_chain;

/* Keeps the counts of the run that has just ended, if any, and sets the counters for the next.
 * Returns false if there is none. */
bool bc_prepare_freeze(unsigned turn);

#pragma GCC visibility pop

#endif
