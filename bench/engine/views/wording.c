/* Numbers and paragraphs as the machine's screen shows them. */
#include "engine/views/wording.h"

#include <stdint.h>
#include <stdio.h>

#include "pmu/base/number.h"

#define SCALED_FROM 1e5

struct word size_word(const struct json *number)
{
    struct word word;
    const char *unit = "";
    uint64_t value;

    snprintf(word.text, sizeof word.text, "%s", number ? number->text : "?");
    const char *end = number_scan(word.text, 10, 999999999999999, &value);
    if (!end || *end)
        return word;
    for (const char *next = "KMGT"; *next && value > 0 && value % 1024 == 0; value /= 1024)
        unit = next++;
    snprintf(word.text, sizeof word.text, "%lld%.1s", (long long)value, unit);
    return word;
}

/* Three digits, in the first of `units` that keeps them below 1,000. The list ends with NULL. */
static struct word scaled(double value, const char *const *units)
{
    struct word word;

    for (; __builtin_fabs(value) >= 999.5 && units[1]; units++)
        value /= 1000;
    double size = __builtin_fabs(value);
    int decimals = size < 0.9995 ? 3 : size < 9.995 ? 2 : size < 99.95;
    snprintf(word.text, sizeof word.text, size < 1e6 ? "%.*f %s" : "%.*e %s", decimals, value,
             *units);
    return word;
}

struct word count_word(double value)
{
    double size = __builtin_fabs(value);
    struct word word;

    if (size >= SCALED_FROM)
        return scaled(value, (const char *const[]){"", "k", "M", "G", "T", "P", "E", NULL});
    if (size >= 1000 || value == (double)(int)value)
        snprintf(word.text, sizeof word.text, "%.0f", value);
    else if (size < 0.001)
        snprintf(word.text, sizeof word.text, "%.2e", value);
    else
        snprintf(word.text, sizeof word.text, "%.*f", size < 10 ? 3 : size < 100 ? 2 : 1, value);
    return word;
}

struct word time_word(double nanoseconds)
{
    return scaled(nanoseconds, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

struct word byte_rate_word(double per_second)
{
    return scaled(per_second, (const char *const[]){"B/s", "kB/s", "MB/s", "GB/s", "TB/s", NULL});
}

void add_folded(struct text *out, size_t indent, const char *words)
{
    while (*words) {
        size_t length = 0, fold = 0;

        for (; words[length] && words[length] != '\n' && length < SCREEN_WIDTH - indent; length++)
            fold = words[length + 1] == ' ' ? length + 1 : fold;
        if (words[length] && words[length] != '\n' && fold > 0)
            length = fold;
        while (length > 1 && (words[length] & 0xc0) == 0x80)
            length--;

        text_add(out, "%*s", (int)indent, "");
        for (; length > 0; length--, words++)
            text_put(out, (unsigned char)*words < ' ' ? " " : words, 1);
        text_put(out, "\n", 1);
        words += *words == ' ' || *words == '\n';
    }
}

void add_paragraph(struct text *out, size_t indent, struct text *words)
{
    if (words->length > 0)
        add_folded(out, indent, words->bytes);
    text_free(words);
}
