/* Starting musl, ifuncs and constructors as a kernel and a dynamic linker would; and the requests
 * that go across the border. */
#include <elf.h>
#include <stdio.h>

#include "runtime.h"

#pragma GCC visibility push(hidden)
extern const Elf64_Rela bc_relocations_start[], bc_relocations_end[];
extern const char bc_tls_start[], bc_frames_start[];
extern const uint64_t bc_tls_sizes[3]; /* In the file, in memory, and the alignment. */
#pragma GCC visibility pop

void musl_start(uintptr_t *environment, const char *name) __asm__("__init_libc");
/* Linked only if something can throw. */
__attribute__((weak)) void register_frames(const void *frames) __asm__("__register_frame");

/* The linker script needs both thread-local sections to exist. */
static _Thread_local char has_tls_data __attribute__((used)) = 1, has_tls_bss __attribute__((used));
static uint64_t thread_pointer;

uint64_t bc_ask(enum request request)
{
    bc_border.request = request;
    bc_yield(&bc_border.kernel_rsp);
    return bc_border.answer;
}

void bc_port_leave(void)
{
    bc_ask(REQUEST_LEAVE);
    __builtin_trap();
}

void *bc_port_alloc(size_t bytes, size_t align, uint64_t *page_bytes)
{
    bc_border.bytes = bytes;
    bc_border.align = align;
    bc_border.page_bytes = *page_bytes;
    void *block = (void *)bc_ask(REQUEST_BLOCK);
    *page_bytes = bc_border.page_bytes;
    return block;
}

void *bc_port_alloc_area(size_t bytes)
{
    uint64_t page_bytes = PAGE_BYTES;

    return bc_port_alloc(bytes, PAGE_BYTES, &page_bytes);
}

void *bc_port_display(enum bc_caching caching, size_t *bytes)
{
    bc_border.caching = caching;
    void *frame_buffer = (void *)bc_ask(REQUEST_DISPLAY);
    *bytes = bc_border.bytes;
    return frame_buffer;
}

bool bc_port_is_code(uint64_t address)
{
    return address >= (uintptr_t)bc_text_start && address < (uintptr_t)bc_text_end;
}

void bc_set_thread_pointer(uint64_t pointer)
{
    thread_pointer = pointer;
    write_msr(MSR_FS_BASE, pointer);
}

/* musl learns of thread-locals from program headers, which a PE file does not have. */
static void start_libc(void)
{
    static Elf64_Phdr tls = {.p_type = PT_TLS};
    static uintptr_t no_variables_then_auxv[] = {
        0, AT_PHDR,   (uintptr_t)&tls, AT_PHENT, sizeof tls, AT_PHNUM,
        1, AT_PAGESZ, PAGE_BYTES,      AT_NULL,  0};

    tls.p_vaddr = (uintptr_t)bc_tls_start;
    tls.p_filesz = bc_tls_sizes[0];
    tls.p_memsz = bc_tls_sizes[1];
    tls.p_align = bc_tls_sizes[2];
    musl_start(no_variables_then_auxv, "barecycle");
    __asm__ volatile("movq %0, %%fs:0x28" : : "r"(0x9e3779b97f4a7c00)); /* The stack canary. */
    setvbuf(stdout, NULL, _IONBF, 0);
}

/* Resolvers ask what the core can do, so this waits until AVX is on. They fill in constants. */
static void resolve_ifuncs(void)
{
    uintptr_t base = (uintptr_t)bc_image_start;
    uint64_t cr0 = read_cr0();

    write_cr0(cr0 & ~CR0_WRITE_PROTECT);
    for (const Elf64_Rela *at = bc_relocations_start; at != bc_relocations_end; at++)
        if (ELF64_R_TYPE(at->r_info) == R_X86_64_IRELATIVE)
            *(uint64_t *)(base + at->r_offset) = ((uint64_t(*)(void))(base + at->r_addend))();
    write_cr0(cr0);
}

void bc_runtime_start(void)
{
    start_libc();
    resolve_ifuncs();
    if (register_frames)
        register_frames(bc_frames_start);
    bc_run_constructors();
    bc_border.heap_used = bc_heap_used();
    bc_mailbox.report.ending.status = STATUS_OK;
    bc_port_leave();
}

void bc_runtime_enter(void)
{
    write_msr(MSR_FS_BASE, thread_pointer);
    bc_carry_out_order();
}
