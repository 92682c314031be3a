/* What a port has found out about the machine as a whole. */
#ifndef ENGINE_PORT_MACHINE_H
#define ENGINE_PORT_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "engine/base/error.h"
#include "engine/base/macros.h"
#include "pmu/gpu/gauges.h"
#include "pmu/machine/clock.h"

#define RING0_STEPS 500000 /* The default step budget where a trap needs no operating system. */
#define MAX_ADAPTERS 16
#define MAX_WARNINGS 16

/* A graphics adapter on the PCI bus. */
struct adapter {
    unsigned segment, bus, device, function;
    uint16_t vendor_id, device_id;
    uint64_t bar_bytes; /* Of its largest memory window. */
    bool has_frame_buffer;
    double link_gts; /* 0 if it is not a PCI Express device. */
    unsigned link_lanes;
    struct pmu_gpu gpu;          /* All zeros until it is needed. */
    struct pmu_gpu_figures idle; /* With no kernel running. */
};

/* The physical memory that kernels are given. It has 0 bytes on Linux. */
struct kernel_memory {
    uint64_t address, bytes;
    int node; /* Its NUMA node; negative if the firmware names none. */
};

struct machine {
    bool ring0; /* False on Linux. */
    char firmware[96], time[24];
    const char *network; /* How the agent keeps its card quiet; NULL without an agent. */
    unsigned cpu_count;
    unsigned home_cpu; /* The core that the engine itself runs on. */
    struct pmu_clock clock;
    uint64_t default_steps; /* The step budget, which depends on what a trap costs here. */
    struct kernel_memory memory;
    struct adapter adapters[MAX_ADAPTERS];
    size_t adapter_count;
    struct error warnings[MAX_WARNINGS];
    size_t warning_count;
};

/* Adds a warning to the records of the runs that follow. */
PRINTF_LIKE(2) void machine_warn(struct machine *machine, const char *format, ...);

#endif
