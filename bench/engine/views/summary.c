/* The table that the console shows and summary.txt keeps. */
#include "engine/views/summary.h"

#include <stdio.h>
#include <string.h>

#include "engine/base/checksum.h"
#include "engine/base/macros.h"
#include "pmu/base/number.h"

#define WIDTH 79
#define NAME_WIDTH 35
#define SHORT_TEXT 32

static const char *const columns[] = {"cycles", "instructions", "ticks", "ns"};

void add_folded(struct text *out, size_t indent, const char *words)
{
    while (*words) {
        size_t length = 0, fold = 0;

        for (; words[length] && words[length] != '\n' && length < WIDTH - indent; length++)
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

/* Folds what was put together in `words`, and empties it. */
static void add_paragraph(struct summary *summary, size_t indent, struct text *words)
{
    if (words->length > 0)
        add_folded(&summary->text, indent, words->bytes);
    text_free(words);
}

static const char *size_text(const struct json *number, char out[SHORT_TEXT])
{
    uint64_t value;
    const char *unit = "";

    if (!number || !number_scan(number->text, 10, 999999999999999, &value))
        return number ? number->text : "?";
    for (const char *next = "KMGT"; *next && value > 0 && value % 1024 == 0; value /= 1024)
        unit = next++;
    snprintf(out, SHORT_TEXT, "%lld%.1s", (long long)value, unit);
    return out;
}

static const char *figure_text(const struct json *metric, char out[SHORT_TEXT])
{
    const char *source = json_text(metric, "source");
    double value = json_value(metric, "value"), size = __builtin_fabs(value);
    char mark = (char)(strcmp(source, "emulated") == 0 ? 'x' : source[0]);

    if (!json_get(metric, "value"))
        return metric ? "-  " : "";
    if (size >= 1e8 || (size > 0 && size < 0.001))
        snprintf(out, SHORT_TEXT, "%.2e %c", value, mark);
    else
        snprintf(out, SHORT_TEXT, "%.*f %c", size < 10 ? 3 : size < 1e4 ? 2 : 0, value, mark);
    return out;
}

static size_t length_of(const struct json *array)
{
    size_t count = 0;

    FOR_EACH_IN (item, array)
        count++;
    return count;
}

static void add_warnings(struct summary *summary, size_t indent, const struct json *line)
{
    struct text words = {0};

    FOR_EACH_IN (warning, json_get(line, "warnings")) {
        text_add(&words, "warning: %s", warning->text);
        add_paragraph(summary, indent, &words);
    }
}

static void add_core(struct summary *summary, const struct json *core)
{
    const struct json *counters = json_get(core, "counters");
    struct text words = {0};

    text_add(&words, "cpu %s: %s", json_text(core, "cpu"), json_text(core, "brand"));
    if (json_get(core, "uarch"))
        text_add(&words, " (%s)", json_text(core, "uarch"));
    if (json_get(counters, "reason"))
        text_add(&words, "; no counters: %s", json_text(counters, "reason"));
    else
        text_add(&words, "; %zu general and %zu fixed counters",
                 length_of(json_get(counters, "general")), length_of(json_get(counters, "fixed")));
    add_paragraph(summary, 0, &words);
}

void summary_add_run(struct summary *summary, struct json *run)
{
    const struct json *clock = json_get(run, "clock"), *build = json_get(run, "build");
    struct text words = {0};

    summary->run = run;
    text_add(&words, "barecycle %s, run %s, %s, build %.12s\n", json_text(build, "version"),
             json_text(run, "run"), json_text(run, "platform"), json_text(build, "id"));
    if (strcmp(json_text(run, "platform"), "emulated") == 0)
        text_add(&words, "This machine is emulated: its times say nothing about real speed.\n");
    text_add(&words, "time-stamp counter: %.3f MHz, from %s", json_value(clock, "tsc_hz") / 1e6,
             json_text(clock, "source"));
    add_paragraph(summary, 0, &words);
    FOR_EACH_IN (core, json_get(run, "cores"))
        add_core(summary, core);
    add_warnings(summary, 0, run);
    text_add(&summary->text, "Per operation: c counted, s stepped, t timed, e estimated, "
                             "x emulated, - absent\n");
}

static void add_heading(struct summary *summary, const struct json *result)
{
    struct text words = {0};

    text_add(&words, "[%s] on cpu %s", json_text(result, "job"), json_text(result, "cpu"));
    if (checksum(words.bytes, words.length) != summary->heading) {
        summary->heading = checksum(words.bytes, words.length);
        summary->explained_count = 0;
        text_put(&summary->text, "\n", 1);
        add_paragraph(summary, 0, &words);
        text_add(&summary->text, "%-*s%9s  %9s  %9s  %9s\n", NAME_WIDTH, "kernel", "cycles",
                 "instr.", "ticks", "ns");
    }
    text_free(&words);
}

static void add_name(struct summary *summary, const struct json *result)
{
    struct text name = {0};
    char size[SHORT_TEXT];

    text_add(&name, "%s", json_text(result, "kernel"));
    FOR_EACH_IN (param, json_get(result, "params"))
        text_add(&name, " %s=%s", param->key, size_text(param, size));
    if (name.length >= NAME_WIDTH)
        add_paragraph(summary, 0, &name);
    text_add(&summary->text, "%-*s", NAME_WIDTH, name.length ? name.bytes : "");
    text_free(&name);
}

/* A reason is given once under each heading. */
static void explain_absence(struct summary *summary, const struct json *metric)
{
    struct text words = {0};

    text_add(&words, "%s is absent: %s", metric->key, json_text(metric, "reason"));
    uint32_t sum = checksum(words.bytes, words.length);
    for (size_t i = 0; i < MIN(summary->explained_count, COUNT_OF(summary->explained)); i++)
        if (summary->explained[i] == sum)
            words.length = 0;
    if (words.length > 0)
        summary->explained[summary->explained_count++ % COUNT_OF(summary->explained)] = sum;
    add_paragraph(summary, 4, &words);
}

static bool is_column(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (strcmp(key, columns[i]) == 0)
            return true;
    return false;
}

static void add_metrics(struct summary *summary, const struct json *metrics)
{
    struct text words = {0};
    char figure[SHORT_TEXT];

    for (size_t i = 0; i < COUNT_OF(columns); i++)
        text_add(&summary->text, " %10s", figure_text(json_get(metrics, columns[i]), figure));
    text_put(&summary->text, "\n", 1);
    FOR_EACH_IN (metric, metrics) {
        const char *name = json_get(metric, "label") ? json_text(metric, "label") : metric->key;

        if (is_column(metric->key) || !json_get(metric, "value"))
            continue;
        if (words.length + strlen(name) + 16 > WIDTH - 4)
            add_paragraph(summary, 4, &words);
        text_add(&words, "%s%s %s", words.length ? ", " : "", name, figure_text(metric, figure));
    }
    add_paragraph(summary, 4, &words);
    FOR_EACH_IN (metric, metrics)
        if (json_get(metric, "reason"))
            explain_absence(summary, metric);
}

static void add_versus(struct summary *summary, const struct json *versus)
{
    struct text words = {0};

    text_add(&words, "versus %s: %s", json_text(versus, "kernel"), json_text(versus, "verdict"));
    if (json_get(versus, "reason"))
        text_add(&words, " (%s)", json_text(versus, "reason"));
    else
        text_add(&words, ", at %.3f times its %s", json_value(versus, "ratio"),
                 json_text(versus, "metric"));
    add_paragraph(summary, 4, &words);
}

void summary_add_result(struct summary *summary, const struct json *result)
{
    add_heading(summary, result);
    add_name(summary, result);
    if (json_get(result, "metrics"))
        add_metrics(summary, json_get(result, "metrics"));
    else
        text_add(&summary->text, " %s\n", json_text(result, "status"));
    add_folded(&summary->text, 4, json_text(result, "reason"));
    if (json_get(result, "versus"))
        add_versus(summary, json_get(result, "versus"));
    add_warnings(summary, 4, result);
    add_folded(&summary->text, 8, json_text(result, "log"));
}

static const struct json *claimed_size(const struct summary *summary, const struct json *level)
{
    FOR_EACH_IN (core, json_get(summary->run, "cores"))
        FOR_EACH_IN (cache, json_get(core, "caches"))
            if (json_value(core, "cpu") == json_value(level, "cpu") &&
                json_value(cache, "level") == json_value(level, "level") &&
                strcmp(json_text(cache, "kind"), "code") != 0)
                return json_get(cache, "bytes");
    return NULL;
}

void summary_add_end(struct summary *summary, const struct json *end)
{
    char found[SHORT_TEXT], claimed[SHORT_TEXT];

    if (json_get(end, "cache_levels"))
        text_add(&summary->text, "\nCache levels found by memory_latency\n");
    FOR_EACH_IN (level, json_get(end, "cache_levels"))
        text_add(&summary->text, "  cpu %s L%s: %.1f %s up to %s; CPUID claims %s\n",
                 json_text(level, "cpu"), json_text(level, "level"), json_value(level, "latency"),
                 json_text(level, "unit"), size_text(json_get(level, "bytes"), found),
                 size_text(claimed_size(summary, level), claimed));
    text_add(&summary->text, "\n%s %s of %s cases; %s went wrong.\n",
             strcmp(json_text(end, "stopped"), "true") == 0 ? "Stopped after" : "Ran",
             json_text(end, "cases"), json_text(summary->run, "cases"), json_text(end, "failures"));
}
