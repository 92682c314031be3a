/* Where the kernel is when it is stepped or interrupted. This runs in trap and signal
 * handlers, so it uses no library and no vector register. */
#include "engine/inside/trace.h"

#include "engine/base/random.h"
#include "engine/inside/msr_access.h"
#include "engine/inside/reads.h"
#include "engine/inside/unwind/call_tree.h"
#include "engine/inside/unwind/walk.h"
#include "engine/port/link.h"
#include "engine/port/tally.h"

#define MOST_SLOTS_EACH (TRACE_SLOTS * 3 / 8) /* For the program, and for all libraries. */

PER_THREAD volatile struct tracer bc_tracer;
/* One for each slot of the trace. In these pages they need not be reset at every entry. */
static struct pace paces[TRACE_SLOTS] IN_SHARED_PAGES;

static bool is_between(uint64_t address, const char *start, const char *end)
{
    return address >= (uintptr_t)start && address < (uintptr_t)end;
}

static bool is_in_program(uint64_t address)
{
    return is_between(address, bc_text_start, bc_text_end);
}

static bool is_in_reads(uint64_t address)
{
    return is_between(address, bc_reads_text_start, bc_reads_text_end);
}

/* Returns the slot of the address, or TRACE_SLOTS if it has none. */
static size_t add_to_trace(uint64_t address)
{
    const struct bc_snippet_ *snippet = bc_mailbox.order.kernel->snippet;
    struct trace *trace = &bc_mailbox.trace;

    address = snippet ? snippet_fold(snippet, address) : address;
    bool is_own = is_in_program(address);
    if (!is_own && (snippet || bc_mailbox.order.task != TASK_STEP)) {
        trace->elsewhere++;
        return TRACE_SLOTS;
    }

    uint64_t offset = address - (uintptr_t)bc_image_start;
    size_t slot = (uint32_t)offset * 0x9e3779b1U >> 16 & (TRACE_SLOTS - 1);
    while (trace->slots[slot].address && trace->slots[slot].address != offset)
        slot = (slot + 1) % TRACE_SLOTS;
    if (!trace->slots[slot].address &&
        ++*(is_own ? &trace->used : &trace->used_by_libraries) > MOST_SLOTS_EACH) {
        trace->full |= is_own;
        trace->elsewhere++;
        return TRACE_SLOTS;
    }
    trace->slots[slot].address = offset;
    trace->slots[slot].count++;
    return slot;
}

static const unsigned char *opcode_at(uint64_t address)
{
    const unsigned char *code = (const unsigned char *)address;

    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): code never ends at the top of memory. */
    while ((*code & 0xfe) == 0xf2 || (*code & 0xfc) == 0x64 || (*code & 0xe7) == 0x26 ||
           (*code & 0xf0) == 0x40)
        code++;
    return code;
}

/* A jump, a call or a return. */
static bool is_branch(const unsigned char *code)
{
    if (code[0] == 0x0f)
        return (code[1] & 0xf0) == 0x80;
    if (code[0] == 0xff)
        return (code[1] & 0x38) >= 0x10 && (code[1] & 0x38) <= 0x28;
    return (code[0] & 0xf0) == 0x70 || (code[0] & 0xf6) == 0xc2 ||
           ((code[0] & 0xf4) == 0xe0 && code[0] != 0xea);
}

static void count_instruction(uint64_t address)
{
    struct tally *tally = &bc_mailbox.report.counting.tally;

    if (is_in_reads(address))
        return;
    tally->cost = ++tally->counts[TALLY_INSTRUCTIONS];
    tally->counts[TALLY_BRANCHES] += is_branch(opcode_at(address));
    tally_follow(tally, address);

    size_t slot = add_to_trace(address);
    if (slot == TRACE_SLOTS)
        return;
    if (bc_mailbox.trace.slots[slot].count == 1)
        paces[slot] = (struct pace){0};
    pace_visit(&paces[slot], tally->cost);
}

void bc_finish_stepping(void)
{
    uint64_t iterations = bc_mailbox.order.sampling.iterations * bc_mailbox.order.sampling.samples;
    uint64_t stride = bc_mailbox.trace.full ? 0 : STRIDE_UNKNOWN;

    for (size_t slot = 0; slot < TRACE_SLOTS; slot++)
        if (bc_mailbox.trace.slots[slot].address)
            stride = pace_combine(stride, &paces[slot], iterations);
    bc_mailbox.report.counting.tally.stride = stride == STRIDE_UNKNOWN ? 0 : stride;
}

static bool starts_with(uint64_t address, unsigned char byte)
{
    return address && *(const unsigned char *)address == byte;
}

static bool is_string_instruction(uint64_t address)
{
    return *opcode_at(address) >= 0xa4 && *opcode_at(address) <= 0xaf;
}

bool bc_on_step(uint64_t *ip)
{
    enum { REP = 0xf3, NOP = 0x90, LOOP = 0xe2 };

    if (!bc_tracer.timing)
        return false;
    if (++bc_mailbox.report.counting.tally.effort > bc_mailbox.order.counting.steps) {
        bc_mailbox.report.counting.out_of_steps = true;
        return false;
    }
    bc_tracer.reached_stop |= *ip == (uintptr_t)bc_stop_stepping;
    /* QEMU raises no trap after PAUSE, so it is counted and stepped over. */
    for (; starts_with(*ip, REP) && starts_with(*ip + 1, NOP); *ip += 2) {
        count_instruction(*ip);
        bc_tracer.last_ip = *ip;
    }
    /* A repeated string instruction traps at every repeat, and counts once. */
    if (*ip != bc_tracer.last_ip || starts_with(*ip, LOOP))
        count_instruction(*ip);
    else if (is_string_instruction(*ip))
        bc_mailbox.report.counting.tally.string_weight += repeat_weight((const unsigned char *)*ip);
    bc_tracer.last_ip = *ip;
    return true;
}

/* Recording stops first, because each branch here would push one of the kernel's out of the stack.
 * Once the mailbox is full, later copies replace earlier ones so that all have the same chance. */
static void copy_branch_records(const struct pmu_branch_reads *reads)
{
    uint64_t control = bc_rdmsr(reads->control);
    struct profile_findings *found = &bc_mailbox.profile;

    bc_wrmsr(reads->control, control & ~reads->enable);
    uint64_t slot = found->interrupts++, seed = slot;
    if (slot >= MAX_BRANCH_STACKS)
        slot = next_random(&seed) % found->interrupts;
    for (unsigned i = 0; slot < MAX_BRANCH_STACKS && i < reads->count; i++)
        found->stacks[slot][i] = bc_rdmsr(reads->msrs[i]);
    found->harness_start = (uintptr_t)bc_reads_text_start;
    found->harness_end = (uintptr_t)bc_reads_text_end;
    bc_wrmsr(reads->control, control);
}

static void add_foreign_sample(uint64_t ip)
{
    struct profile_findings *found = &bc_mailbox.profile;

    for (unsigned tries = 0, first = hash_address(ip); tries < FOREIGN_SLOTS; tries++) {
        struct execution *slot = &found->foreign[(first + tries) % FOREIGN_SLOTS];

        if (slot->count > 0 && slot->address != ip)
            continue;
        if (slot->count > 0 || ++found->foreign_count <= FOREIGN_SLOTS * 3 / 4)
            *slot = (struct execution){ip, slot->count + 1};
        return;
    }
}

/* No figure includes the reading of the clock, the image's runtime, or the kernel that follows a
 * whole program. So their samples have no place among the stacks. */
static void add_stack(const struct sampled_thread *thread)
{
    struct profile_findings *found = &bc_mailbox.profile;
    const struct address_space *space = thread->space;
    unsigned count;

    if (is_between(thread->ip, space->system_start, space->system_end) || is_in_reads(thread->ip) ||
        !bc_tree_wants_sample(&found->tree))
        return;

    enum walk_end end =
        bc_walk_stack(thread, bc_tracer.loop, &found->unwinding, found->callers, &count);
    if ((count > 0 && is_in_reads(found->callers[count - 1])) ||
        (end == WALK_AT_MARK && bc_mailbox.order.program.runs_program))
        return;
    bc_tree_add_sample(&found->tree, thread->ip, found->callers, count, end == WALK_CUT);
}

void bc_on_profile_tick(const struct sampled_thread *thread)
{
    if (!bc_tracer.timing || bc_tracer.warms_up || bc_mailbox.order.task != TASK_PROFILE)
        return;
    if (__builtin_expect(bc_mailbox.order.profile.branch_reads.count > 0, true))
        copy_branch_records(&bc_mailbox.order.profile.branch_reads);
    add_to_trace(thread->ip);
    if (!is_in_program(thread->ip))
        add_foreign_sample(thread->ip);
    if (!bc_mailbox.order.kernel->snippet)
        add_stack(thread);
}
