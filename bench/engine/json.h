/* Writing JSON, and reading back the lines that the engine wrote. */
#ifndef ENGINE_JSON_H
#define ENGINE_JSON_H

#include "text.h"

/* Each adds a comma where one is due, then the key unless it is NULL, then the value. */
void json_open(struct text *out, const char *key, char bracket);
void json_close(struct text *out, char bracket);
void json_raw(struct text *out, const char *key, const char *json);
void json_bool(struct text *out, const char *key, bool value);
void json_integer(struct text *out, const char *key, int64_t value);
void json_number(struct text *out, const char *key, double value);
void json_string(struct text *out, const char *key, const char *value);
/* Adds nothing if the value is NULL or empty. */
void json_optional(struct text *out, const char *key, const char *value);

/* A parsed line: a tree whose strings have been unescaped. Numbers keep their spelling. */
struct json {
    const char *key;  /* In an object. */
    const char *text; /* Empty for an object or an array. */
    struct json *first, *next;
};

/* Returns NULL if the line is not JSON. The tree is one block, for release(). */
struct json *json_parse(const char *line, size_t length);
/* These accept NULL, and give NULL, "" or 0 for what is not there. */
const struct json *json_get(const struct json *object, const char *key);
const char *json_text(const struct json *object, const char *key);
double json_value(const struct json *object, const char *key);

#define FOR_EACH_IN(child, parent) \
    for (const struct json *(child) = json_first(parent); (child); (child) = (child)->next)
const struct json *json_first(const struct json *parent);

#endif
