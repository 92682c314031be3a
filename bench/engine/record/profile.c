/* Writes the samples in shared libraries, the blocks from branch records, and a cycle trace. */
#include "engine/record/profile.h"

#include "engine/base/json_write.h"
#include "engine/port/code.h"

#define RAREST_BLOCK 1000 /* One that has less than one in so many of the runs is left out. */

static void write_pair(int64_t value, int64_t count, struct text *out)
{
    json_open(out, NULL, '[');
    json_integer(out, NULL, value);
    json_integer(out, NULL, count);
    json_close(out, ']');
}

/* Takes sorted addresses, and returns the first that lies beyond the library. */
static const uint64_t *write_library(const struct library *library, const uint64_t *at,
                                     const uint64_t *end, struct text *out)
{
    json_open(out, NULL, '{');
    json_string(out, "path", library->path);
    json_optional(out, "build_id", library->build_id);
    json_open(out, "samples", '[');
    while (at < end && *at < library->end) {
        const uint64_t *first = at;

        while (at < end && *at == *first)
            at++;
        write_pair((int64_t)(*first - library->base), at - first, out);
    }
    json_close(out, ']');
    json_close(out, '}');
    return at;
}

void libraries_write(const struct code_trace *code, struct text *out)
{
    struct library library;

    if (code->foreign_count == 0)
        return;
    json_open(out, "libraries", '[');
    for (const uint64_t *at = code->foreign, *end = at + code->foreign_count; at < end;)
        at = port_library_at(*at, &library) ? write_library(&library, at, end, out) : at + 1;
    json_close(out, ']');
}

static void write_block(const struct block_run *first, const struct block_run *end,
                        struct text *out)
{
    int64_t mispredicted = 0;

    for (const struct block_run *run = first; run < end; run++)
        mispredicted += run->mispredicted;
    json_open(out, NULL, '{');
    json_integer(out, "start", first->start);
    json_integer(out, "branch", first->branch);
    json_integer(out, "runs", end - first);
    json_integer(out, "mispredicted", mispredicted);
    json_open(out, "cycles", '[');
    for (const struct block_run *run = first; first < end; first = run) {
        while (run < end && run->cycles == first->cycles)
            run++;
        if (first->cycles != NOT_TIMED)
            write_pair(first->cycles, run - first, out);
    }
    json_close(out, ']');
    json_close(out, '}');
}

static void write_blocks(const struct blocks *blocks, struct text *out)
{
    const struct block_run *end = blocks->runs + blocks->count;

    json_string(out, "unit", blocks->unit.name);
    json_bool(out, "timed", blocks->unit.has_cycles);
    json_integer(out, "runs", (int64_t)blocks->count);
    json_open(out, "blocks", '[');
    for (const struct block_run *first = blocks->runs, *run = first; first < end; first = run) {
        while (run < end && run->start == first->start && run->branch == first->branch)
            run++;
        if ((size_t)(run - first) * RAREST_BLOCK >= blocks->count)
            write_block(first, run, out);
    }
    json_close(out, ']');
}

void blocks_write(const struct blocks *blocks, struct text *out)
{
    if (!blocks)
        return;
    json_open(out, "branches", '{');
    if (blocks->absent)
        json_string(out, "reason", blocks->absent);
    else
        write_blocks(blocks, out);
    json_close(out, '}');
}

/* What the harness counted before the first cycle is taken off. */
static void write_series(const struct cycle_trace *trace, const struct traced_event *series,
                         struct text *out)
{
    json_open(out, series->event->key, '{');
    json_optional(out, "label", series->event->label);
    json_optional(out, "reason", series->absent.message);
    if (!series->absent.message[0]) {
        json_open(out, "totals", '[');
        for (uint32_t cycle = trace->first; cycle <= trace->last; cycle++)
            json_number(out, NULL, series->totals[cycle] - series->totals[trace->first]);
        json_close(out, ']');
    }
    json_close(out, '}');
}

void cycle_trace_write(const struct cycle_trace *trace, struct text *out)
{
    if (!trace->series)
        return;
    json_open(out, "trace", '{');
    json_optional(out, "reason", trace->absent.message);
    if (!trace->absent.message[0]) {
        json_integer(out, "iterations", (int64_t)trace->iterations);
        json_open(out, "events", '{');
        for (size_t i = 0; i < trace->count; i++)
            write_series(trace, &trace->series[i], out);
        json_close(out, '}');
    }
    json_close(out, '}');
}
