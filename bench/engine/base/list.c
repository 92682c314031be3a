/* Comma-separated lists, and the patterns that select names. */
#include "engine/base/list.h"

#include <stddef.h>

#include "pmu/base/spelling.h"

/* `nest` says how deep in an item's own punctuation the text is after one more character. */
static bool next_item(const char **list, char item[MAX_ITEM], int (*nest)(int depth, char next))
{
    const char *at = *list;
    size_t length = 0;
    int depth = 0;

    while (*at == ',' || *at == ' ' || *at == '\t')
        at++;
    for (; *at && (*at != ',' || depth > 0); at++) {
        depth = nest(depth, *at);
        if (length < MAX_ITEM - 1)
            item[length++] = *at;
    }
    while (length > 0 && (item[length - 1] == ' ' || item[length - 1] == '\t'))
        length--;
    item[length] = '\0';
    *list = at;
    return length > 0;
}

static int in_slashes(int depth, char next)
{
    return depth ^ (next == '/');
}

static int in_brackets(int depth, char next)
{
    return depth + (next == '<' || next == '(') - (depth > 0 && (next == '>' || next == ')'));
}

bool list_next(const char **list, char item[MAX_ITEM])
{
    return next_item(list, item, in_slashes);
}

bool list_next_pattern(const char **list, char item[MAX_ITEM])
{
    return next_item(list, item, in_brackets);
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
