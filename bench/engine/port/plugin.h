/* How the image talks to the QEMU plugin (bench/qemu/), which counts instructions from outside.
 *
 * The image writes a command into `bc_plugin` and executes the marker: two NOPs, of which the first
 * names that structure's address and the second holds a magic number. The plugin recognises them,
 * carries the command out and writes its answer into the same structure. Without a plugin nothing
 * happens, so one image serves both QEMU and real machines. */
#ifndef ENGINE_PORT_PLUGIN_H
#define ENGINE_PORT_PLUGIN_H

#define PLUGIN_MAGIC 0x31636362 /* It changes with the layout below. */

#define PLUGIN_HELLO 1   /* Sets `answered`. */
#define PLUGIN_PREPARE 2 /* Reads `request`, and forgets all counts. */
#define PLUGIN_START 3   /* Instruments the code that is translated from now on. */
#define PLUGIN_STOP 4
#define PLUGIN_RESUME 5 /* Counts what this core executes, between START and STOP. */
#define PLUGIN_SUSPEND 6
#define PLUGIN_FLUSH 7   /* Takes a range out of the modelled caches. */
#define PLUGIN_COLLECT 8 /* Stops, and writes `tally` and `executions`. */

/* QEMU keeps a separate translation of each piece of code for each value of the I/O privilege level
 * in RFLAGS, which means nothing in ring 0. Counted code runs at a level of its own. So only its
 * translations carry the plugin's calls, and all other code runs at QEMU's full speed. */
#define PLUGIN_FLAGS_MASK 0x3000
#define PLUGIN_FLAGS_COUNTING 0x1000
#define PLUGIN_FLAGS_CACHES 0x2000

#ifdef __ASSEMBLER__
/* clang-format off */
    .macro tell_plugin command
    mov dword ptr [rip + bc_plugin], \command
    .p2align 4
    nop dword ptr [rip + bc_plugin]
    nop dword ptr [rax + rax + PLUGIN_MAGIC]
    .endm
/* clang-format on */
#endif

#ifndef __ASSEMBLER__
#include <barecycle.h>
#include <stdbool.h>
#include <stdint.h>

#include "engine/port/tally.h"

#define MAX_EXECUTIONS 65536
#define MODEL_LINE_BYTES 64

                                                            struct cache_shape {
    uint64_t bytes;
    unsigned ways;
};

struct plugin_request {
    uint64_t iterations; /* In all that will be counted. */
    bool models_caches, models_branches;
    struct cache_shape l1d, llc;
    uint64_t image_start, text_start, text_end;
    uint64_t harness_start, harness_end; /* This code is never counted. */
    struct bc_snippet_ snippet;          /* Zeroed unless the kernel is one. */
};

struct plugin_exchange {
    uint32_t command;
    bool answered;
    struct plugin_request request;
    uint64_t flush_start, flush_bytes;
    /* The port's trap stubs. Nothing is counted from a stub to the IRET that ends its trap. */
    uint64_t stubs_start, stubs_end;

    struct tally tally;
    uint64_t execution_count; /* It may exceed MAX_EXECUTIONS; the list is then not written. */
    struct execution executions[MAX_EXECUTIONS];
};

/* The inside defines it. */
extern struct plugin_exchange bc_plugin __attribute__((visibility("hidden")));

static inline void plugin_tell(uint32_t command)
{
    bc_plugin.command = command;
    __asm__ volatile(".p2align 4; nopl bc_plugin(%%rip); nopl %c0(%%rax,%%rax)"
                     :
                     : "i"(PLUGIN_MAGIC)
                     : "memory");
}
#endif

#endif
