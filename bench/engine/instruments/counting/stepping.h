/* Counts that need no counter: how many iterations to observe, and the mean over them.
 *
 * Every entry starts from the same state. So if one entry counts 1 iteration and another 1 + N,
 * their difference is exactly what the last N cost, with nothing of entering or leaving the loop in
 * it. N starts small and grows with each entry, by rules that look at counts alone and never at a
 * clock. If the iterations differ, one entry or more in chunks first find the span. */
#ifndef ENGINE_INSTRUMENTS_COUNTING_STEPPING_H
#define ENGINE_INSTRUMENTS_COUNTING_STEPPING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "engine/entry/entry.h"
#include "engine/entry/event_list.h"
#include "engine/entry/setup.h"
#include "engine/entry/subject.h"
#include "engine/instruments/counting/difference.h"
#include "engine/port/tally.h"

void stepping_init(struct stepping *stepping);
/* Makes the entry of that number, from 0, if the job needs a count. Returns true if another is due.
 */
bool stepping_advance(struct stepping *stepping, const struct setup *setup,
                      const struct event_plan *plan, struct subject *subject, size_t entry,
                      struct case_outcome *outcome);
/* Which count can stand in for the event with this key; TALLY_KINDS if none can. */
enum tallied stepping_kind(const struct stepping *stepping, const char *key);
bool stepping_has_models(const struct stepping *stepping);
/* Its one branch is the loop's own, so every iteration runs the same instructions in any layout. */
bool stepping_is_straight_line(const struct stepping *stepping);
/* The iterations, or samples, of the longer of the two entries. */
uint64_t stepping_longer_length(const struct stepping *stepping, const struct subject *subject);
/* Observes so many of them, or returns false with a problem. */
bool stepping_observe(struct stepping *stepping, const struct setup *setup,
                      const struct subject *subject, uint64_t count, bool longer,
                      struct case_outcome *outcome);

#endif
