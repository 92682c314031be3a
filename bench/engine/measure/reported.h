/* The figures and the label that a kernel reports of itself, over the rounds. */
#ifndef ENGINE_MEASURE_REPORTED_H
#define ENGINE_MEASURE_REPORTED_H

#include "engine/measure/setup.h"
#include "engine/port/mailbox.h"

struct reported {
    struct own_figure figures[MAX_OWN_FIGURES]; /* Their names and kinds. */
    size_t count;
    double *values;        /* All the rounds of the first figure, then those of the next. */
    char label[MAX_LABEL]; /* Of the last round. */
};

void reported_init(struct reported *reported, const struct setup *setup);
void reported_free(struct reported *reported);
/* Takes what the mailbox holds as the figures of this round. */
void reported_keep(struct reported *reported, const struct setup *setup, size_t round);
/* The median of a figure, given how long an operation takes. It may be infinite or MISSING. */
double reported_value(const struct reported *reported, const struct setup *setup, size_t index,
                      double seconds);

#endif
