/* The first thing that the program does, and what it tells the engine of itself. */
#include "linux/inside/start.h"

#include <sys/auxv.h>

#include "engine/inside/api/handle.h"
#include "engine/inside/inside_port.h"
#include "engine/inside/reads.h"
#include "engine/inside/self.h"
#include "engine/inside/trace.h"
#include "engine/port/link.h"
#include "engine/port/plugin.h"
#include "linux/inside/files.h"
#include "linux/inside/services.h"
#include "linux/inside/threads.h"

/* From linux.ld and the barecycle command. */
#pragma GCC visibility push(hidden)
extern const struct bc_kernel_ *bc_kernels_start[], *bc_kernels_end[];
extern const unsigned char bc_build_note[];
extern const char bc_build_json[], bc_default_select[], pmu_event_table[];
extern const char elf_header[] __asm__("__ehdr_start");
extern const char bc_engine_start[], bc_engine_end[];
#pragma GCC visibility pop

const struct program_exports bc_exports = {
    .start = elf_header,
    .text_start = bc_text_start,
    .text_end = bc_text_end,
    .harness_start = bc_reads_text_start,
    .harness_end = bc_reads_text_end,
    .kernels_start = bc_kernels_start,
    .kernels_end = bc_kernels_end,
    .build_note = bc_build_note,
    .build_json = bc_build_json,
    .default_select = bc_default_select,
    .event_table = pmu_event_table,
    .engine_start = bc_engine_start,
    .engine_end = bc_engine_end,
    .mailbox = &bc_mailbox,
    .plugin_exchange = &bc_plugin,
    .run_constructors = bc_run_constructors,
    .carry_out_order = bc_carry_out_order,
    .on_step = bc_on_step,
    .on_profile_tick = bc_on_profile_tick,
};

__asm__(".pushsection .note.barecycle, \"a\", @note\n"
        ".balign 4; .long 2f - 1f, 4, 1\n"
        "1: .asciz \"" EXPORTS_NOTE "\"\n"
        "2: .balign 4; .long bc_exports - .\n"
        ".popsection");

static const struct services linux_services = {
    .leave = bc_linux_leave,
    .alloc = bc_linux_alloc,
    .alloc_area = bc_linux_alloc_area,
    .display = bc_linux_display,
    .read_meter = bc_linux_read_meter,
    .read_usage = bc_linux_read_usage,
    .read_timer = bc_linux_read_timer,
    .open_counters = bc_linux_open_counters,
};

const struct services *bc_services = &linux_services;

void bc_start_program(void)
{
    const struct services *image = (const struct services *)getauxval(AT_BARECYCLE);
    const char *thread_pointer;

    bc_prepare_threads(image != NULL);
    if (image) {
        bc_services = image;
        __asm__("mov %%fs:0, %0" : "=r"(thread_pointer));
        image->finish_loading((const char *)&bc_self.thread - thread_pointer);
    }
    bc_open_archive();
    bc_program = (struct program){.exports = &bc_exports,
                                  .packed_json = archive_text(bc_archive->json),
                                  .pieces = archive_pieces()};
}
