/* The parts of the mailbox that only a profile or a cycle trace uses. */
#ifndef ENGINE_PORT_FINDINGS_H
#define ENGINE_PORT_FINDINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "pmu/passes/branches.h"
#include "pmu/passes/freeze.h"

#define MAX_FOREIGN_SAMPLES 32768
#define MAX_BRANCH_STACKS 1024
#define MAX_FROZEN_RUNS 65536

struct profile_findings {
    uint64_t foreign_count;                /* Samples that fell outside the program, */
    uint64_t interrupts;                   /* and chances to copy the branch records. */
    uint64_t harness_start, harness_end;   /* The code that starts and stops a sample. */
    uint64_t foreign[MAX_FOREIGN_SAMPLES]; /* The first of those samples' addresses. */
    uint64_t stacks[MAX_BRANCH_STACKS][PMU_MAX_BRANCH_MSRS]; /* A fair choice of the copies. */
};

/* Asks for `samples` runs of a snippet for each of so many cycles, in which its counters freeze. */
struct freeze_order {
    struct pmu_freeze msrs;
    uint32_t first_cycle, cycles;
    bool known_chain; /* Run KNOWN_CHAIN_LINKS dependent multiplies in place of the snippet. */
};

#define KNOWN_CHAIN_LINKS 24
#define KNOWN_CHAIN_LATENCY 3

/* The runs for one cycle lie side by side. */
struct frozen_run {
    uint32_t count, cycles;
};

/* The instructions that are counted after a traced snippet's last, if it does not drain the front
 * end: its jump to bc_stop_freezing, and what precedes the WRMSR there. */
#define FREEZE_TAIL_INSTRUCTIONS 5

#endif
