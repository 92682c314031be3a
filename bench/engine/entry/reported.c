/* The figures and the label that a kernel reports of itself. */
#include "engine/entry/reported.h"

#include <string.h>

#include "engine/base/macros.h"
#include "engine/base/stats.h"

/* Returns MAX_OWN_FIGURES if the figure is new and there is no room. */
static size_t find_or_add(struct reported *reported, const struct own_figure *figure)
{
    size_t index = 0;

    while (index < reported->count && strcmp(reported->figures[index].name, figure->name) != 0)
        index++;
    if (index == reported->count && index < MAX_OWN_FIGURES) {
        reported->figures[reported->count++] = *figure;
        for (size_t entry = 0; entry < REPORTED_ENTRIES; entry++)
            reported->values[index][entry] = MISSING;
    }
    return index;
}

void reported_keep(struct reported *reported, const struct report *report)
{
    if (report->iterations_made < reported->iterations / 2)
        return;
    if (report->iterations_made / 2 > reported->iterations)
        reported->count = reported->entries = 0;
    reported->iterations = MAX(reported->iterations, report->iterations_made);
    for (size_t i = 0; i < MAX_OWN_FIGURES && report->figures[i].name[0]; i++) {
        struct own_figure figure = report->figures[i];

        figure.name[sizeof figure.name - 1] = '\0';
        size_t index = find_or_add(reported, &figure);
        if (index < MAX_OWN_FIGURES)
            reported->values[index][reported->entries % REPORTED_ENTRIES] = figure.value;
    }
    reported->entries++;
    memcpy(reported->label, report->label, MAX_LABEL - 1);
}

double reported_value(const struct reported *reported, size_t index, double seconds)
{
    double scratch[REPORTED_ENTRIES];
    size_t count =
        stats_sort(memcpy(scratch, reported->values[index], sizeof scratch), REPORTED_ENTRIES);
    double median = stats_median(scratch, count);
    enum own_figure_kind kind = reported->figures[index].kind;

    if (kind == OWN_PLAIN)
        return median;
    if (!__builtin_isfinite(seconds) || seconds <= 0)
        return MISSING;
    return kind == OWN_PER_SECOND ? median / seconds : seconds / median;
}
