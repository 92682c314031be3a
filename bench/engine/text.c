/* Growing text, and the small string jobs that the engine's files share. */
#include "text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "port.h"

static char *make_room(struct text *text, size_t more)
{
    if (text->length + more >= text->room) {
        text->room = (text->length + more) * 3 / 2 + 64;
        text->bytes = port_resize(text->bytes, text->room);
    }
    return text->bytes + text->length;
}

void text_put(struct text *text, const char *bytes, size_t length)
{
    char *end = make_room(text, length);

    if (length > 0)
        memcpy(end, bytes, length);
    end[length] = '\0';
    text->length += length;
}

void text_add(struct text *text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    va_start(arguments, format);
    vsnprintf(make_room(text, length), length + 1, format, arguments);
    va_end(arguments);
    text->length += length;
}

void text_add_character(struct text *text, uint32_t character)
{
    static const unsigned char lead[] = {0, 0xc0, 0xe0, 0xf0};
    size_t more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    char bytes[4];

    for (size_t i = more; i > 0; i--, character >>= 6)
        bytes[i] = (char)(0x80 | (character & 0x3f));
    bytes[0] = (char)(lead[more] | character);
    text_put(text, bytes, more + 1);
}

void text_free(struct text *text)
{
    release(text->bytes);
    *text = (struct text){0};
}

uint32_t utf8_next(const char **at)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*at)++;

    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return NOT_UTF8;

    unsigned more = 1 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t character = bytes[0] & (0x3fU >> more);
    for (unsigned i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return NOT_UTF8;
        character = character << 6 | (bytes[i] & 0x3f);
    }
    if (character < smallest[more] || character > 0x10ffff || character >> 11 == 0xd800 >> 11)
        return NOT_UTF8;
    *at += more;
    return character;
}

bool error_set(struct error *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool error_locate(struct error *error, const char *format, ...)
{
    struct error cause = *error;
    char place[160];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    return error_set(error, "%s: %s", place, cause.message);
}

void *allocate(size_t count, size_t size)
{
    return memset(port_resize(NULL, count * size + 1), 0, count * size);
}

void release(void *block)
{
    port_resize(block, 0);
}

void *grow(void *array, size_t count, size_t size)
{
    bool is_full = (count & (count - 1)) == 0;

    return is_full ? port_resize(array, (count ? 2 * count : 1) * size) : array;
}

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

char lower_case(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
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

unsigned edit_distance(const char *a, const char *b)
{
    enum { LONGEST = 63 };
    size_t rows = MIN(strlen(a), LONGEST), columns = MIN(strlen(b), LONGEST);
    unsigned char cost[LONGEST + 1][LONGEST + 1];

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;

            if (i > 0 && j > 0) {
                best = cost[i - 1][j - 1] + (lower_case(a[i - 1]) != lower_case(b[j - 1]));
                best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1U);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[rows][columns];
}

uint32_t checksum(const char *bytes, size_t length)
{
    uint32_t crc = ~0U;

    for (size_t i = 0; i < length; i++) {
        crc ^= (unsigned char)bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (0xedb88320 & -(crc & 1));
    }
    return ~crc;
}
