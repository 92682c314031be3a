/* Numbers and paragraphs as the machine's screen shows them. */
#ifndef ENGINE_VIEWS_WORDING_H
#define ENGINE_VIEWS_WORDING_H

#include <stddef.h>

#include "engine/base/json_read.h"
#include "engine/base/text.h"

#define SCREEN_WIDTH 79

struct word {
    char text[32];
};

/* These write the same as the barecycle command's table: 4K, 1.20 M, 11.5 ms and 18.2 GB/s. */
struct word size_word(const struct json *number);
struct word count_word(double value);
struct word time_word(double nanoseconds);
struct word byte_rate_word(double per_second);

/* Adds a paragraph, folded at spaces and with control characters made harmless. */
void add_folded(struct text *out, size_t indent, const char *words);
/* Likewise for what was put together in `words`, which it empties. */
void add_paragraph(struct text *out, size_t indent, struct text *words);

#endif
