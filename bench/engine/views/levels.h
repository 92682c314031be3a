/* Cache levels, found as the steps in a sweep of memory_latency. */
#ifndef ENGINE_VIEWS_LEVELS_H
#define ENGINE_VIEWS_LEVELS_H

#include <stddef.h>
#include <stdint.h>

#include "engine/base/json_read.h"
#include "engine/base/text.h"

/* Starts zeroed. */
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
