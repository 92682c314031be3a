/* The GPU's figures while a kernel works on its frame buffer. */
#include "engine/measure/gpu_watch.h"

#include <strings.h>

#include "engine/catalog/kernels.h"
#include "engine/port/machine.h"
#include "engine/port/port.h"

bool gpu_watch_is_wanted(const struct bc_kernel_ *kernel)
{
    FOR_EACH_ATTRIBUTE (group, kernel, BC_GROUP_)
        if (strcasecmp(group->key, "display") == 0)
            return true;
    return false;
}

void gpu_watch_open(struct gpu_watch *watch, const struct setup *setup)
{
    const struct machine *machine = setup->machine;

    for (const struct adapter *it = machine->adapters;
         it < machine->adapters + machine->adapter_count; it++)
        if (it->has_frame_buffer && it->gpu.design && gpu_watch_is_wanted(setup->kernel))
            watch->gpu = &it->gpu;
    if (watch->gpu)
        pmu_sample_gpu(&port_hw, watch->gpu, &watch->before);
}

void gpu_watch_close(struct gpu_watch *watch, const struct setup *setup)
{
    struct pmu_gpu_figures figures;

    if (!watch->gpu)
        return;
    pmu_read_gpu(&port_hw, watch->gpu, &watch->before, setup->machine->clock.tsc_hz, &figures);
    if (figures.seconds > watch->figures.seconds)
        watch->figures = figures;
}
