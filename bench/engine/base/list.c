/* Comma-separated lists, and the patterns that select names. */
#include "engine/base/list.h"

#include <stddef.h>

#include "pmu/base/spelling.h"

bool list_next(const char **list, char item[MAX_ITEM])
{
    const char *at = *list;
    bool in_slashes = false;
    size_t length = 0;

    while (*at == ',' || *at == ' ' || *at == '\t')
        at++;
    for (; *at && (*at != ',' || in_slashes); at++) {
        in_slashes ^= *at == '/';
        if (length < MAX_ITEM - 1)
            item[length++] = *at;
    }
    while (length > 0 && (item[length - 1] == ' ' || item[length - 1] == '\t'))
        length--;
    item[length] = '\0';
    *list = at;
    return length > 0;
}

bool glob_matches(const char *pattern, const char *name)
{
    const char *after_star = NULL, *retry = NULL;

    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (*pattern == '?' || lower_case(*pattern) == lower_case(*name)) {
            pattern++;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    while (*pattern == '*')
        pattern++;
    return !*pattern;
}
