/* A plan's text: its encoding, and the parts of a line. */
#ifndef ENGINE_PLAN_SYNTAX_H
#define ENGINE_PLAN_SYNTAX_H

#include <stdbool.h>
#include <stddef.h>

#include "engine/base/error.h"
#include "engine/base/text.h"

/* Turns the file into UTF-8 with LF line ends, going by its byte-order mark alone. */
bool plan_decode(const char *bytes, size_t length, struct text *text, struct error *error);

struct plan_line {
    char *section; /* Or NULL. */
    char *name, *value;
};

/* Cuts a line up in place. All three are NULL if it is blank or a comment. */
bool plan_split(char *line, struct plan_line *parts, struct error *error);

#endif
