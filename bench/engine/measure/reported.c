/* The figures and the label that a kernel reports of itself, over the rounds. */
#include "engine/measure/reported.h"

#include <string.h>

#include "engine/base/memory.h"
#include "engine/base/port_memory.h"
#include "engine/base/stats.h"

/* The values are not set here, as most kernels report none. */
void reported_init(struct reported *reported, const struct setup *setup)
{
    reported->values = port_resize(NULL, sizeof(double) * MAX_OWN_FIGURES * setup->rounds);
}

void reported_free(struct reported *reported)
{
    release(reported->values);
}

/* Returns MAX_OWN_FIGURES if the figure is new and there is no room. */
static size_t find_or_add(struct reported *reported, const struct setup *setup,
                          const struct own_figure *figure)
{
    size_t index = 0;

    while (index < reported->count && strcmp(reported->figures[index].name, figure->name) != 0)
        index++;
    if (index == reported->count && index < MAX_OWN_FIGURES) {
        reported->figures[reported->count++] = *figure;
        for (size_t round = 0; round < setup->rounds; round++)
            reported->values[index * setup->rounds + round] = MISSING;
    }
    return index;
}

void reported_keep(struct reported *reported, const struct setup *setup, size_t round)
{
    const struct report *report = &bc_mailbox.report;

    for (size_t i = 0; i < MAX_OWN_FIGURES && report->figures[i].name[0]; i++) {
        struct own_figure figure = report->figures[i];

        figure.name[sizeof figure.name - 1] = '\0';
        size_t index = find_or_add(reported, setup, &figure);
        if (index < MAX_OWN_FIGURES)
            reported->values[index * setup->rounds + round] = figure.value;
    }
    memcpy(reported->label, report->label, MAX_LABEL - 1);
}

double reported_value(const struct reported *reported, const struct setup *setup, size_t index,
                      double seconds)
{
    double median = rounds_median(setup, reported->values + index * setup->rounds);
    enum own_figure_kind kind = reported->figures[index].kind;

    if (kind == OWN_PLAIN)
        return median;
    if (!__builtin_isfinite(seconds) || seconds <= 0)
        return MISSING;
    return kind == OWN_PER_SECOND ? median / seconds : seconds / median;
}
