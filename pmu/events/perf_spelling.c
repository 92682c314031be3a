/* perf's groups, modifiers and units around an event's name. */
#include "pmu/events/perf_spelling.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "pmu/events/raw.h"

/* u, k and h choose privilege levels, and p asks for precise samples. Only the timed code is ever
 * counted, so they change nothing unless they leave out that code, which u stands for. */
static size_t without_modifiers(const char *text, size_t length)
{
    bool has_user = false, has_level = false;
    size_t start = length;

    for (; start > 0 && strchr("ukhp", text[start - 1]); start--) {
        has_user |= text[start - 1] == 'u';
        has_level |= text[start - 1] != 'p';
    }
    if (start == 0 || start == length || (has_level && !has_user))
        return length;
    if (text[start - 1] == ':')
        return start - 1;
    return text[start - 1] == '/' ? start : length;
}

static void take_off_unit(struct pmu_spelling *spelling)
{
    if (pmu_is_name_in_unit(spelling->event, &spelling->core_type)) {
        char *name = strchr(spelling->event, '/') + 1;

        *strchr(name, '/') = '\0';
        memmove(spelling->event, name, strlen(name) + 1);
    }
}

struct pmu_spelling pmu_unwrap(const char *text)
{
    struct pmu_spelling spelling = {0};

    while (*text == '{' || *text == ' ')
        text++;
    size_t length = without_modifiers(text, strlen(text));
    while (length > 0 && (text[length - 1] == '}' || text[length - 1] == ' '))
        length--;
    length = without_modifiers(text, length);
    snprintf(spelling.event, sizeof spelling.event, "%.*s", (int)length, text);
    take_off_unit(&spelling);
    return spelling;
}
