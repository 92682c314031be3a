/* Text that grows as it is written, in UTF-8. */
#include "engine/base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "engine/base/memory.h"
#include "engine/base/port_memory.h"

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
