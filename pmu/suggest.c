/* Finds the event names nearest to a misspelt one. */
#include "events.h"

#include <stdio.h>
#include <string.h>

#define SHOWN 3

struct nearest {
    const char *text;
    size_t length;
    unsigned limit; /* Anything further away is not a misspelling. */
    const char *names[SHOWN];
    unsigned distances[SHOWN], count;
};

static bool is_separator(char c)
{
    return c == '.' || c == ':' || c == '_' || c == '-';
}

static bool alike(char a, char b)
{
    return upper_case(a) == upper_case(b) || (is_separator(a) && is_separator(b));
}

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

/* Levenshtein's, except that a name which only adds a part, such as a umask, is one step away. */
static unsigned distance_to(const struct nearest *nearest, const char *name)
{
    unsigned row[PMU_TEXT], best = UINT8_MAX;

    for (unsigned j = 0; j <= nearest->length; j++)
        row[j] = j;
    for (unsigned i = 0; name[i]; i++) {
        unsigned diagonal = row[0], lowest = ++row[0];

        if (name[i] == '.')
            best = least(best, (nearest->length ? row[nearest->length] : i) + 1);
        for (size_t j = 1; j <= nearest->length; j++) {
            unsigned replaced = diagonal + !alike(name[i], nearest->text[j - 1]);

            diagonal = row[j];
            row[j] = least(replaced, least(row[j], row[j - 1]) + 1);
            lowest = least(lowest, row[j]);
        }
        if (lowest > nearest->limit)
            return best;
    }
    return least(best, row[nearest->length]);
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
    struct nearest nearest = {.text = text, .length = strlen(text)};
    const char *name;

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
