/* Finding a loop's span by the clock. Every entry starts from the same state, so work comes back in
 * the same chunk of each, and noise does not. */
#ifndef ENGINE_SAMPLING_SURVEY_H
#define ENGINE_SAMPLING_SURVEY_H

#include <stdbool.h>
#include <stddef.h>

#include "engine/entry/entry.h"
#include "engine/entry/setup.h"
#include "engine/entry/span.h"
#include "engine/entry/subject.h"

struct survey {
    struct span_search search;
    size_t entries;                          /* Of this stage. */
    size_t count;                            /* Of the chunks that all of them have run. */
    double overhead;                         /* Of the readings in one chunk. */
    bool hides_work;                         /* A chunk is many samples, and they differ. */
    double timer_costs[SERIES_MOST_ENTRIES]; /* What timer interrupts took of each entry. */
};

/* Makes the entry of that number, from 0, after the pilot. Returns true if another is due, and
 * otherwise has told the subject how to sample. Only one survey can be under way at a time. */
bool survey_advance(struct survey *survey, const struct setup *setup, struct subject *subject,
                    size_t entry, struct case_outcome *outcome);
/* In place of a survey, takes over that of a recent case if it was of this very loop. */
bool survey_recall(const struct setup *setup, struct subject *subject);

#endif
