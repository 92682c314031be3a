/* Cache levels, as the steps in a sweep of memory_latency. */
#include <string.h>

#include "views.h"

#define PLATEAU 1.4 /* Within a level, latency creeps up by less, mostly from TLB misses. */
#define STEP 1.6    /* The end of the sweep is at least this much slower than any cache. */
#define SMALLEST_L1 16384

static void add_level(struct levels *levels, int level, size_t first, size_t last)
{
    struct text *out = &levels->found;

    json_open(out, NULL, '{');
    json_string(out, "job", levels->job.bytes);
    json_integer(out, "cpu", levels->cpu);
    json_integer(out, "level", level);
    json_number(out, "bytes", levels->points[last].bytes);
    json_number(out, "latency", levels->points[(first + last) / 2].latency);
    json_string(out, "unit", levels->unit);
    json_close(out, '}');
}

/* A level is two or more sizes in a row at much the same latency. A lone size is on the slope
 * between two. Levels can only be numbered if the sweep starts inside the first. */
void levels_flush(struct levels *levels)
{
    const struct point *points = levels->points;
    size_t count = levels->count;
    int level = 0;

    levels->count = 0;
    for (size_t first = 0, last; first < count && points[0].bytes < SMALLEST_L1; first = last + 1) {
        for (last = first; last + 1 < count; last++)
            if (points[last + 1].latency > PLATEAU * points[first].latency)
                break;
        if (last > first && points[last].latency * STEP < points[count - 1].latency)
            add_level(levels, ++level, first, last);
    }
}

void levels_add_result(struct levels *levels, const struct json *result)
{
    const struct json *metrics = json_get(result, "metrics");
    const char *unit = json_get(json_get(metrics, "cycles"), "value") ? "cycles" : "ns";
    const struct json *metric = json_get(metrics, unit);
    struct point point = {json_value(json_get(result, "params"), "bytes"),
                          json_value(metric, "value")};
    const char *job = json_text(result, "job");
    int64_t cpu = (int64_t)json_value(result, "cpu");

    if (strcmp(json_text(result, "kernel"), "memory_latency") != 0 || point.latency <= 0 ||
        strcmp(json_text(metric, "source"), "emulated") == 0)
        return;
    if (levels->count > 0 && (cpu != levels->cpu || strcmp(job, levels->job.bytes) != 0))
        levels_flush(levels);
    if (levels->count == 0) {
        levels->job.length = 0;
        text_put(&levels->job, job, strlen(job));
        levels->cpu = cpu;
        levels->unit = unit;
    }

    bool ascends = levels->count == 0 || point.bytes > levels->points[levels->count - 1].bytes;
    if (ascends && levels->count < COUNT_OF(levels->points) && strcmp(unit, levels->unit) == 0)
        levels->points[levels->count++] = point;
}
