/* The figures of the GPU that holds the frame buffer, while a kernel of the group `display` runs.
 */
#ifndef ENGINE_MEASURE_GPU_WATCH_H
#define ENGINE_MEASURE_GPU_WATCH_H

#include <barecycle.h>
#include <stdbool.h>

#include "engine/measure/setup.h"
#include "pmu/gpu/gauges.h"

struct gpu_watch {
    const struct pmu_gpu *gpu; /* NULL if none is watched. */
    struct pmu_gpu_sample before;
    struct pmu_gpu_figures figures; /* Of the case's longest window. */
};

bool gpu_watch_is_wanted(const struct bc_kernel_ *kernel);
/* These two run on the core, around a window's entries. */
void gpu_watch_open(struct gpu_watch *watch, const struct setup *setup);
void gpu_watch_close(struct gpu_watch *watch, const struct setup *setup);

#endif
