/* Reading back the lines that the engine wrote, for the views and for resuming a run. */
#include "engine/base/json_read.h"

#include <stdbool.h>
#include <string.h>

#define JSMN_STATIC
#define JSMN_PARENT_LINKS /* Without them, time grows with the square of a line's length. */
#include <jsmn.h>

#include "engine/base/macros.h"
#include "engine/base/memory.h"
#include "pmu/base/number.h"

/* In place. It undoes only the escapes that json_string() makes. */
static void unescape(char *text)
{
    char *to = text;

    for (; *text; text++) {
        if (*text != '\\') {
            *to++ = *text;
        } else if (*++text == 'u') {
            const char digits[] = {text[3], text[4], '\0'};
            uint64_t code = '?';

            number_scan(digits, 16, UINT8_MAX, &code);
            *to++ = (char)code;
            text += 4;
        } else {
            *to++ = (char)(*text == 'n' ? '\n' : *text);
        }
    }
    *to = '\0';
}

/* Going backwards puts the children in order. The parent of a member's value is its key. */
static void link_nodes(struct json *nodes, const jsmntok_t *tokens, int count, char *text)
{
    for (int i = count - 1; i >= 0; i--) {
        int parent = tokens[i].parent;

        nodes[i].text = "";
        if (tokens[i].type == JSMN_STRING || tokens[i].type == JSMN_PRIMITIVE) {
            text[tokens[i].end] = '\0';
            nodes[i].text = text + tokens[i].start;
            if (tokens[i].type == JSMN_STRING)
                unescape(text + tokens[i].start);
        }
        if (parent < 0 || tokens[parent].type == JSMN_OBJECT)
            continue;
        if (tokens[parent].type == JSMN_STRING) {
            nodes[i].key = text + tokens[parent].start;
            parent = MAX(tokens[parent].parent, 0);
        }
        nodes[i].next = nodes[parent].first;
        nodes[parent].first = &nodes[i];
    }
}

struct json *json_parse(const char *line, size_t length)
{
    struct json *nodes = NULL;
    jsmn_parser parser;

    jsmn_init(&parser);
    int count = jsmn_parse(&parser, line, length, NULL, 0);
    if (count <= 0)
        return NULL;

    jsmntok_t *tokens = allocate((size_t)count, sizeof *tokens);
    jsmn_init(&parser);
    if (jsmn_parse(&parser, line, length, tokens, (unsigned)count) == count) {
        nodes = allocate(1, (size_t)count * sizeof *nodes + length + 1);
        link_nodes(nodes, tokens, count, memcpy(nodes + count, line, length));
    }
    release(tokens);
    return nodes;
}

const struct json *json_first(const struct json *parent)
{
    return parent ? parent->first : NULL;
}

const struct json *json_get(const struct json *object, const char *key)
{
    FOR_EACH_IN (member, object)
        if (member->key && strcmp(member->key, key) == 0)
            return member;
    return NULL;
}

const char *json_text(const struct json *object, const char *key)
{
    const struct json *member = json_get(object, key);

    return member ? member->text : "";
}

double json_value(const struct json *object, const char *key)
{
    const char *at = json_text(object, key);
    double value = 0, divisor = *at == '-' ? -1 : 1;
    bool in_fraction = false;
    uint64_t exponent = 0;

    for (at += *at == '-'; (*at >= '0' && *at <= '9') || *at == '.'; at++) {
        if (*at == '.') {
            in_fraction = true;
        } else {
            value = value * 10 + (*at - '0');
            divisor *= in_fraction ? 10 : 1;
        }
    }
    if (*at == 'e' && at[1] && !number_scan(at + 2, 10, 400, &exponent))
        return 0;
    for (; exponent > 0; exponent--)
        value *= at[1] == '-' ? 0.1 : 10;
    return value / divisor;
}
