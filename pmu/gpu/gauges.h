/* What a GPU shows with no driver running. Nothing here writes to one. Such a GPU only scans out
 * the picture, so the figures are those of an idle device. */
#ifndef PMU_GPU_GAUGES_H
#define PMU_GPU_GAUGES_H

#include "pmu/base/hw.h"

enum pmu_gpu_figure {
    GPU_LOWEST_MHZ,
    GPU_HIGHEST_MHZ,
    GPU_ACTUAL_MHZ,
    GPU_CELSIUS,
    /* From here on, a figure is the rate at which a counter of 32 bits moves. */
    GPU_ASLEEP, /* The share of the time. */
    GPU_WATTS,
    GPU_BYTES_PER_SECOND,
    GPU_TIMER_MHZ,
    PMU_GPU_FIGURES
};

/* One field of one register. If `name` and `reason` are both 0, this maker has no such figure. */
struct pmu_gauge {
    pmu_register name;
    uint8_t high, low;
    double scale;
    uint32_t valid; /* Bits that must be set. */
    const char *reason;
};

struct pmu_gpu {
    const char *design; /* NULL if it is not known. */
    const char *reason; /* Why nothing is read, or NULL. */
    struct pmu_gauge gauges[PMU_GPU_FIGURES];
};

struct pmu_gpu_sample {
    uint64_t ticks, values[PMU_GPU_FIGURES];
    bool is_read[PMU_GPU_FIGURES];
};

/* A figure has a value above 0 or a reason, or neither if it does not apply. */
struct pmu_gpu_figures {
    double seconds; /* The time that the rates cover; 0 if nothing was read. */
    double values[PMU_GPU_FIGURES];
    const char *reasons[PMU_GPU_FIGURES];
};

/* The figures' names in the record. */
extern const char *const pmu_gpu_figure_names[PMU_GPU_FIGURES];

void pmu_sample_gpu(const struct pmu_hw *hw, const struct pmu_gpu *gpu,
                    struct pmu_gpu_sample *sample);

/* Takes a second sample, and works out the figures for the time since `before`. */
void pmu_read_gpu(const struct pmu_hw *hw, const struct pmu_gpu *gpu,
                  const struct pmu_gpu_sample *before, uint64_t tsc_hz,
                  struct pmu_gpu_figures *figures);

#endif
