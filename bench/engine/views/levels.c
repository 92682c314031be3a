/* Cache levels, as the steps in a sweep of memory_latency. */
#include "engine/views/levels.h"

#include <string.h>

#include "engine/base/json_write.h"
#include "engine/base/macros.h"

#define PLATEAU 1.6 /* Latency creeps up within a level, but by less than this from its middle. */
#define STEP 2      /* The next level is at least this much slower. */
#define SMALLEST_L1 16384

static double middle_latency(const struct point *points, size_t first, size_t last)
{
    return points[(first + last + 1) / 2].latency;
}

static void add_level(struct levels *levels, int level, size_t first, size_t last)
{
    struct text *out = &levels->found;

    json_open(out, NULL, '{');
    json_string(out, "job", levels->job.bytes);
    json_integer(out, "cpu", levels->cpu);
    json_integer(out, "level", level);
    json_number(out, "bytes", levels->points[last].bytes);
    json_number(out, "latency", middle_latency(levels->points, first, last));
    json_string(out, "unit", levels->unit);
    json_close(out, '}');
}

/* A larger working set is never faster, so a size that is slower than a later one was disturbed. */
static void level_off_spikes(struct point *points, size_t count)
{
    for (size_t i = count; i > 1; i--)
        points[i - 2].latency = MIN(points[i - 2].latency, points[i - 1].latency);
}

static size_t end_of_plateau(const struct point *points, size_t count, size_t first)
{
    size_t last = first;

    while (last + 1 < count &&
           points[last + 1].latency <= PLATEAU * middle_latency(points, first, last))
        last++;
    return last;
}

/* Looks at four times the plateau's last size, where few loads can still hit it. */
static bool ends_in_step(const struct point *points, size_t count, size_t first, size_t last)
{
    size_t beyond = last;

    while (beyond + 1 < count && points[beyond].bytes < 4 * points[last].bytes)
        beyond++;
    return points[beyond].latency >= STEP * middle_latency(points, first, last);
}

/* A level is a plateau over which the size at least doubles. Anything narrower is on the slope
 * between two. Levels can only be numbered if the sweep starts inside the first. */
void levels_flush(struct levels *levels)
{
    struct point *points = levels->points;
    size_t count = levels->count;
    int level = 0;

    levels->count = 0;
    level_off_spikes(points, count);
    for (size_t first = 0, last; first < count && points[0].bytes < SMALLEST_L1; first = last + 1) {
        last = end_of_plateau(points, count, first);
        if (points[last].bytes >= 2 * points[first].bytes &&
            ends_in_step(points, count, first, last))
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
