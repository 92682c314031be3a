/* results.csv and summary.txt. Both are made from lines of the record and nothing else, so a run
 * that was resumed after a reset has the same views as one that was not. */
#ifndef ENGINE_VIEWS_H
#define ENGINE_VIEWS_H

#include "json.h"

void csv_add_header(struct text *csv);
void csv_add_result(struct text *csv, const struct json *result);

/* The table, 79 columns wide. Starts zeroed. */
struct summary {
    struct text text;
    struct json *run;       /* A parsed `run` line, which the summary owns. */
    uint32_t heading;       /* A checksum of the job and core of the last row. */
    uint32_t explained[32]; /* Checksums of the reasons given under that heading. */
    size_t explained_count;
};

void summary_add_run(struct summary *summary, struct json *run);
void summary_add_result(struct summary *summary, const struct json *result);
void summary_add_end(struct summary *summary, const struct json *end);
/* Adds a paragraph, folded at spaces and with control characters made harmless. */
void add_folded(struct text *out, size_t indent, const char *words);

/* Cache levels, as the steps in a sweep of memory_latency. Starts zeroed. */
struct levels {
    struct text found; /* JSON objects, comma-separated. */
    struct text job;   /* Of the sweep being collected. */
    int64_t cpu;
    const char *unit;
    struct point {
        double bytes, latency;
    } points[256];
    size_t count;
};

void levels_add_result(struct levels *levels, const struct json *result);
/* Ends the sweep being collected. */
void levels_flush(struct levels *levels);

#endif
