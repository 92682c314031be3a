/* Reading back the lines of JSON that the engine wrote. */
#ifndef ENGINE_BASE_JSON_READ_H
#define ENGINE_BASE_JSON_READ_H

#include <stddef.h>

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
