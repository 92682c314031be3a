/* Finds the event names nearest to a misspelt one. */
#include "pmu/events/suggest.h"

#include <stdio.h>
#include <string.h>

#include "pmu/base/bits.h"
#include "pmu/base/sizes.h"
#include "pmu/base/spelling.h"
#include "pmu/events/portable.h"
#include "pmu/events/vendor.h"

#define SHOWN 3

struct nearest {
    char text[PMU_TEXT]; /* What the user typed, after unify_separators(). */
    size_t length;
    unsigned limit; /* Anything further away is not a misspelling. */
    const char *names[SHOWN];
    unsigned distances[SHOWN], count;
};

/* Users mix up the characters that join the parts of a name, so all of them count as one. */
static void unify_separators(const char *name, char unified[PMU_TEXT])
{
    size_t i = 0;

    for (; name[i] && i < PMU_TEXT - 1; i++)
        unified[i] = (char)(strchr(".:-", name[i]) ? '_' : name[i]);
    unified[i] = '\0';
}

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

/* Returns the edit distance to a name. Leaving out its last parts, such as the ".L1_MISS" of
 * MEM_LOAD_RETIRED.L1_MISS, counts as one edit. */
static unsigned distance_to(const struct nearest *nearest, const char *name)
{
    unsigned best = nearest->limit + 1;
    char start[PMU_TEXT];

    unify_separators(name, start);
    /* There are thousands of names, so only lengths that could be within the limit are tried. */
    for (size_t length = strlen(start); length + nearest->limit >= nearest->length && length > 0;
         length--) {
        bool is_whole = !name[length];

        start[length] = '\0';
        if ((is_whole || name[length] == '.') && length <= nearest->length + nearest->limit)
            best = least(best, edit_distance(nearest->text, start) + !is_whole);
    }
    return best;
}

static void consider(struct nearest *nearest, const char *name)
{
    unsigned distance = distance_to(nearest, name), at = nearest->count;

    if (distance > nearest->limit)
        return;
    for (; at > 0 && nearest->distances[at - 1] > distance; at--) {
        if (at < SHOWN) {
            nearest->names[at] = nearest->names[at - 1];
            nearest->distances[at] = nearest->distances[at - 1];
        }
    }
    if (at < SHOWN) {
        nearest->names[at] = name;
        nearest->distances[at] = distance;
        nearest->count = least(nearest->count + 1, SHOWN);
    }
}

void pmu_suggest(const char *text, char *message, size_t size)
{
    struct nearest nearest = {.length = strlen(text)};
    const char *name;

    unify_separators(text, nearest.text);
    nearest.limit = least(2 + (unsigned)nearest.length / 10, (unsigned)nearest.length / 2);
    for (size_t i = 0; i < PMU_PORTABLE_NAMES; i++) {
        const struct pmu_portable_name *entry = &pmu_portable_names[i];

        consider(&nearest, entry->name);
        for (size_t a = 0; a < LENGTH(entry->aliases) && entry->aliases[a]; a++)
            consider(&nearest, entry->aliases[a]);
    }
    for (size_t i = 0; (name = pmu_vendor_name(i)); i++)
        consider(&nearest, name);
    for (unsigned i = 0; i < nearest.count; i++) {
        size_t used = strlen(message);
        bool last = i + 1 == nearest.count;
        const char *joint = last ? " or" : ",";

        snprintf(message + used, size - used, "%s `%s`%s", i ? joint : "; did you mean",
                 nearest.names[i], last ? "?" : "");
    }
}
