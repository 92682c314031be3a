/* Comma-separated lists, and the patterns that select names. */
#ifndef ENGINE_BASE_LIST_H
#define ENGINE_BASE_LIST_H

#include <stdbool.h>

/* Copies the next item of a comma-separated list, trimmed, and moves past it; false at the end.
 * Commas between perf's slashes do not split. An item that is too long is cut short. */
#define MAX_ITEM 512
bool list_next(const char **list, char item[MAX_ITEM]);
/* The same for kernels' names, as in "BM_map<int, int>/8, copy". Commas in brackets do not split.
 */
bool list_next_pattern(const char **list, char item[MAX_ITEM]);

/* Does the name fit a pattern that may hold `*` and `?`? Letter case is ignored. */
bool glob_matches(const char *pattern, const char *name);

#endif
