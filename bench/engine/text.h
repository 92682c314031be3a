/* Growing text, and the small string jobs that the engine's files share. */
#ifndef ENGINE_TEXT_H
#define ENGINE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

/* Starts zeroed. `bytes` is NULL until something is added, and NUL-terminated from then on. */
struct text {
    char *bytes;
    size_t length, room;
};

void text_put(struct text *text, const char *bytes, size_t length);
PRINTF_LIKE(2) void text_add(struct text *text, const char *format, ...);
void text_add_character(struct text *text, uint32_t character);
void text_free(struct text *text);

#define NOT_UTF8 0xfffd
/* Decodes one character and moves past it. A stray byte gives NOT_UTF8. */
uint32_t utf8_next(const char **at);

/* A message for the user. error_set() returns false, so that a check can end with it. */
struct error {
    char message[512];
};
PRINTF_LIKE(2) bool error_set(struct error *error, const char *format, ...);
/* Puts "PLACE: " in front of the message, and returns false. */
PRINTF_LIKE(2) bool error_locate(struct error *error, const char *format, ...);

/* Zeroed memory from the port. */
void *allocate(size_t count, size_t size);
void release(void *block);
/* Makes room for element number `count` of an array that only ever grew through this call. */
void *grow(void *array, size_t count, size_t size);

/* Copies the next item of a comma-separated list, trimmed, and moves past it; false at the end.
 * Commas between perf's slashes do not split. An item that is too long is cut short. */
#define MAX_ITEM 512
bool list_next(const char **list, char item[MAX_ITEM]);

/* `*` and `?`, in any letter case. */
bool glob_matches(const char *pattern, const char *name);
/* The edits, swaps included, that turn one word into the other, in any letter case. */
unsigned edit_distance(const char *a, const char *b);
char lower_case(char letter);
uint32_t checksum(const char *bytes, size_t length);

#endif
