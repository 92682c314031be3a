/* Where the kernel is when it is stepped, interrupted or stopped. This runs in trap and signal
 * handlers, so it uses no library and no vector register. */
#include "engine/inside/trace.h"

#include "engine/inside/inside_port.h"
#include "engine/inside/reads.h"
#include "engine/port/link.h"

#define STACK_GUARD (2 << 20)
#define STACK_WORDS 512 /* Searched for return addresses. */

volatile struct tracer bc_tracer;

static bool is_in_program(uint64_t address)
{
    return address >= (uintptr_t)bc_text_start && address < (uintptr_t)bc_text_end;
}

/* All copies of a snippet count as the first of the longer run. Returns 0 for its loop and init. */
static uint64_t fold(const struct bc_snippet_ *snippet, uint64_t address)
{
    uint64_t in_shorter = address - (uintptr_t)snippet->shorter_body;
    uint64_t in_longer = address - (uintptr_t)snippet->longer_body;

    if (in_shorter < snippet->shorter_copies * snippet->copy_bytes)
        return (uintptr_t)snippet->longer_body + in_shorter % snippet->copy_bytes;
    if (in_longer < (snippet->shorter_copies + snippet->copies) * snippet->copy_bytes)
        return (uintptr_t)snippet->longer_body + in_longer % snippet->copy_bytes;
    return 0;
}

static void add_to_trace(uint64_t address, int amount)
{
    const struct bc_snippet_ *snippet = bc_mailbox.order.kernel->snippet;
    struct trace *trace = &bc_mailbox.trace;

    address = snippet ? fold(snippet, address) : address;
    if (!is_in_program(address)) {
        trace->elsewhere++;
        return;
    }

    uint32_t offset = (uint32_t)(address - (uintptr_t)bc_image_start);
    size_t slot = offset * 0x9e3779b1U >> 16 & (TRACE_SLOTS - 1);
    while (trace->slots[slot].address && trace->slots[slot].address != offset)
        slot = (slot + 1) % TRACE_SLOTS;
    if (!trace->slots[slot].address && ++trace->used > TRACE_SLOTS * 3 / 4) {
        trace->full = true;
        trace->elsewhere++;
        return;
    }
    trace->slots[slot].address = offset;
    trace->slots[slot].count += amount;
}

static void count_instruction(uint64_t address)
{
    bc_tracer.instructions++;
    add_to_trace(address, bc_tracer.weight);
}

static bool starts_with(uint64_t address, unsigned char byte)
{
    return bc_port_is_code(address) && *(const unsigned char *)address == byte;
}

bool bc_on_step(uint64_t *ip)
{
    enum { REP = 0xf3, NOP = 0x90, LOOP = 0xe2 };

    if (!bc_tracer.timing || ++bc_tracer.traps > bc_tracer.allowed)
        return false;
    bc_tracer.reached_stop |= *ip == (uintptr_t)bc_stop_stepping;
    /* QEMU raises no trap after PAUSE, so it is counted and stepped over. */
    for (; starts_with(*ip, REP) && starts_with(*ip + 1, NOP); *ip += 2) {
        count_instruction(*ip);
        bc_tracer.last_ip = *ip;
    }
    /* A repeated string instruction traps at every repeat, and counts once. */
    if (*ip != bc_tracer.last_ip || starts_with(*ip, LOOP))
        count_instruction(*ip);
    bc_tracer.last_ip = *ip;
    return true;
}

void bc_on_profile_tick(uint64_t ip)
{
    if (bc_tracer.timing && bc_mailbox.order.task == TASK_PROFILE)
        add_to_trace(ip, 1);
}

/* Optimised code keeps no frame pointers, so this goes by what a call instruction looks like. */
static bool is_return_address(uint64_t address)
{
    const unsigned char *next = (const unsigned char *)address;

    if (!is_in_program(address) || !is_in_program(address - 6))
        return false;
    for (int length = 2; length <= 6; length++)
        if (next[-length] == 0xff && (next[1 - length] & 0x38) == 0x10)
            return true;
    return next[-5] == 0xe8;
}

const char *bc_fault_kind(unsigned vector, uint64_t address, uint64_t stack_low)
{
    static const char kinds[][32] = {
        [0] = "divide error",
        [1] = "debug trap",
        [3] = "breakpoint",
        [4] = "overflow trap",
        [6] = "invalid opcode",
        [7] = "device not available",
        [8] = "double fault",
        [10] = "invalid task state",
        [11] = "segment not present",
        [12] = "stack-segment fault",
        [13] = "general protection fault",
        [PAGE_FAULT] = "page fault",
        [16] = "x87 floating-point error",
        [17] = "alignment check",
        [18] = "machine check",
        [19] = "SIMD floating-point error",
    };

    if (vector == PAGE_FAULT && stack_low - address - 1 < STACK_GUARD)
        return "stack overflow";
    return vector < sizeof kinds / sizeof *kinds && kinds[vector][0] ? kinds[vector]
                                                                     : "unexpected interrupt";
}

void bc_on_fault(enum status status, const char *kind, uint64_t ip, uint64_t stack_pointer,
                 uint64_t stack_low, uint64_t stack_high)
{
    struct ending *ending = &bc_mailbox.report.ending;
    uint64_t at = (stack_pointer < stack_low ? stack_low : stack_pointer) & ~UINT64_C(7);

    ending->status = status;
    ending->reason[0] = '\0';
    for (volatile size_t i = 0; i < sizeof ending->kind - 1 && kind[i]; i++)
        ending->kind[i] = kind[i];
    ending->has_ip = is_in_program(ip);
    ending->ip = ip - (uintptr_t)bc_image_start;
    ending->frame_count = 0;
    if (stack_pointer + STACK_GUARD < stack_low)
        return;
    for (int words = 0; words < STACK_WORDS && at + 8 <= stack_high; words++, at += 8) {
        uint64_t word = *(const uint64_t *)at;

        if (ending->frame_count < MAX_FRAMES && is_return_address(word))
            ending->frames[ending->frame_count++] = (uint32_t)(word - (uintptr_t)bc_image_start);
    }
}
