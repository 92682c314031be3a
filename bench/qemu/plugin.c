/* A QEMU plugin that counts what a kernel executes. engine/port/plugin.h says how the image
 * steers it. A block is decoded once, when QEMU translates it; a run of it then costs one call. */
#include <limits.h>
#include <stdatomic.h>
#include <string.h>

#include "engine/base/macros.h"
#include "engine/port/plugin.h"
#include "engine/port/tally.h"
#include "qemu/api.h"
#include "qemu/blocks.h"
#include "qemu/cache.h"
#include "qemu/decode.h"
#include "qemu/predictor.h"

#define NO_CPU UINT_MAX
#define PAGE_BYTES 4096
#define MARKER_BYTES 7 /* Of the first NOP. */

EXPORTED int qemu_plugin_version;

/* QEMU reads the version after it has loaded the library. */
static __attribute__((constructor)) void choose_version(void)
{
    qemu_plugin_version = qemu_plugin_scoreboard_new ? 2 : 1;
}

static struct plugin_request request;
static atomic_bool instrumenting;
static uint64_t stubs_start, stubs_end;
static unsigned counted_cpu = NO_CPU;
static unsigned trapped_cpu = NO_CPU, trap_depth; /* While the counted core handles a trap. */

/* Only the thread of the counted core touches these. */
static struct tally tally;
static const struct block *previous;
static struct cache l1d, llc;
static uint64_t last_line;
static struct predictor predictor;

static void on_block(unsigned cpu, void *data)
{
    struct block *block = data;

    if (cpu != counted_cpu)
        return;
    if (request.models_branches && previous) {
        if (previous->branch == CONDITIONAL_BRANCH)
            tally.counts[TALLY_BRANCH_MISSES] += predictor_misses_condition(
                &predictor, previous->last - request.image_start, block->start != previous->end);
        else if (previous->branch == INDIRECT_BRANCH)
            tally.counts[TALLY_BRANCH_MISSES] += predictor_misses_target(
                &predictor, previous->last - request.image_start, block->start);
    }
    previous = block;
    block->runs++;
    tally.cost += block->cost;
    pace_visit(block->pace, tally.cost);
}

/* QEMU runs each repeat of a string instruction as a block of its own. Only the first counts. */
static void on_repeated_block(unsigned cpu, void *data)
{
    const struct block *block = data;

    if (cpu == counted_cpu && !(previous && previous->last == block->last))
        on_block(cpu, data);
}

/* An interrupt can come at any time, so a count that held its handler would not repeat. */
static void on_trap_stub(unsigned cpu, void *data)
{
    (void)data;
    if (cpu != counted_cpu && cpu != trapped_cpu)
        return;
    trap_depth++;
    trapped_cpu = cpu;
    counted_cpu = NO_CPU;
}

static void on_trap_end(unsigned cpu, void *data)
{
    if (cpu != trapped_cpu) {
        on_block(cpu, data);
    } else if (--trap_depth == 0) {
        counted_cpu = cpu;
        trapped_cpu = NO_CPU;
    }
}

static inline void use_line(uint64_t line)
{
    if (line == last_line)
        return;
    last_line = line;
    if (cache_misses(&l1d, line)) {
        tally.counts[TALLY_L1D_MISSES]++;
        tally.counts[TALLY_LLC_MISSES] += cache_misses(&llc, line);
    }
}

/* `data` is the access's size less one. */
static void on_access(unsigned cpu, uint32_t info, uint64_t address, void *data)
{
    (void)info;
    if (cpu != counted_cpu || !request.models_caches)
        return;
    use_line(address / MODEL_LINE_BYTES);
    use_line((address + (uintptr_t)data) / MODEL_LINE_BYTES);
}

/* QEMU splits an access of more than 8 bytes into pieces, whose size depends on its version. */
static void on_wide_access(unsigned cpu, uint32_t info, uint64_t address, void *data)
{
    (void)data;
    on_access(cpu, info, address, (void *)(((uintptr_t)1 << qemu_plugin_mem_size_shift(info)) - 1));
}

static void on_repeated_access(unsigned cpu, uint32_t info, uint64_t address, void *data)
{
    if (cpu != counted_cpu)
        return;
    bool is_store = qemu_plugin_mem_is_store(info);
    tally.counts[is_store ? TALLY_STORES : TALLY_LOADS]++;
    tally.cost += is_store ? COST_OF_STORE : COST_OF_LOAD;
    tally.effort++;
    on_access(cpu, info, address, data);
}

static void prepare(const struct plugin_exchange *exchange)
{
    request = exchange->request;
    tally = (struct tally){0};
    predictor = (struct predictor){0};
    last_line = 0;
    if (request.models_caches) {
        cache_reset(&l1d, request.l1d);
        cache_reset(&llc, request.llc);
    }
}

static void flush(uint64_t start, uint64_t bytes)
{
    last_line = 0;
    cache_flush(&l1d, start, bytes);
    cache_flush(&llc, start, bytes);
}

static void on_marker(unsigned cpu, void *data)
{
    struct plugin_exchange *exchange = data;
    uint32_t command = exchange->command;

    if (command == PLUGIN_HELLO)
        exchange->answered = true;
    if (command == PLUGIN_PREPARE)
        prepare(exchange);
    if (command == PLUGIN_START) {
        stubs_start = exchange->stubs_start;
        stubs_end = exchange->stubs_end;
    }
    if (command == PLUGIN_FLUSH && request.models_caches)
        flush(exchange->flush_start, exchange->flush_bytes);
    if (command == PLUGIN_START || command == PLUGIN_STOP || command == PLUGIN_COLLECT)
        instrumenting = command == PLUGIN_START;
    if (command != PLUGIN_FLUSH) {
        counted_cpu = instrumenting && command == PLUGIN_RESUME ? cpu : NO_CPU;
        trapped_cpu = NO_CPU;
        trap_depth = 0;
        previous = NULL;
    }
    if (command == PLUGIN_COLLECT) {
        exchange->tally = tally;
        blocks_collect(&request, exchange);
    }
}

/* The image is one piece of the guest's RAM, so the distance from the marker to the exchange is the
 * same in QEMU's memory. */
static void watch_if_marker(struct qemu_plugin_insn *instruction)
{
    static const unsigned char first[] = {0x0f, 0x1f, 0x05}, second[] = {0x0f, 0x1f, 0x84, 0x00};
    const uint32_t magic = PLUGIN_MAGIC;
    unsigned char *bytes = qemu_plugin_insn_haddr(instruction);
    int32_t distance;

    if (!bytes || qemu_plugin_insn_vaddr(instruction) % 16 != 0 ||
        memcmp(bytes, first, sizeof first) != 0 ||
        memcmp(bytes + MARKER_BYTES, second, sizeof second) != 0 ||
        memcmp(bytes + MARKER_BYTES + sizeof second, &magic, sizeof magic) != 0)
        return;
    memcpy(&distance, bytes + sizeof first, sizeof distance);
    qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_marker, QEMU_PLUGIN_CB_NO_REGS,
                                           bytes + MARKER_BYTES + distance);
}

static void watch_accesses(struct qemu_plugin_insn *instruction, const struct decoded *decoded)
{
    void *reach = (void *)(uintptr_t)(MAX(decoded->access_bytes, 1) - 1);
    on_memory *call = decoded->access_bytes > 8 ? on_wide_access : on_access;

    if (decoded->repeats || (request.models_caches && decoded->loads + decoded->stores > 0))
        qemu_plugin_register_vcpu_mem_cb(instruction, decoded->repeats ? on_repeated_access : call,
                                         QEMU_PLUGIN_CB_NO_REGS, QEMU_PLUGIN_MEM_RW, reach);
}

static bool decode_at(const struct qemu_plugin_tb *translation, size_t index,
                      struct decoded *decoded)
{
    const struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(translation, index);
    void *bytes = qemu_plugin_insn_haddr(instruction);

    return decode(bytes, bytes ? qemu_plugin_insn_size(instruction) : 0, decoded);
}

/* An instruction that reaches into the next page starts a block of its own. QEMU finds that out
 * halfway through it, and still lists the first half as the end of the block before. */
static size_t true_length(const struct qemu_plugin_tb *translation)
{
    size_t length = qemu_plugin_tb_n_insns(translation);
    const struct qemu_plugin_insn *last = qemu_plugin_tb_get_insn(translation, length - 1);
    uint64_t end = qemu_plugin_insn_vaddr(last) % PAGE_BYTES + qemu_plugin_insn_size(last);
    struct decoded decoded;

    return length -
           (length > 1 && (end > PAGE_BYTES || !decode_at(translation, length - 1, &decoded)));
}

static void instrument(struct qemu_plugin_tb *translation)
{
    size_t length = true_length(translation);
    struct block block = {0};
    struct decoded decoded;

    decode_at(translation, length - 1, &decoded);
    bool ends_trap = decoded.ends_trap;
    for (size_t i = 0; i < length; i++) {
        struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(translation, i);

        decode_at(translation, i, &decoded);
        block_extend(&block, qemu_plugin_insn_vaddr(instruction),
                     qemu_plugin_insn_size(instruction), &decoded);
        if (!ends_trap)
            watch_accesses(instruction, &decoded);
    }
    on_execution *call = ends_trap ? on_trap_end : on_block;
    if (decoded.repeats && block.start == block.last)
        call = on_repeated_block;
    if (block.start >= stubs_start && block.start < stubs_end)
        call = on_trap_stub;
    qemu_plugin_register_vcpu_tb_exec_cb(translation, call, QEMU_PLUGIN_CB_NO_REGS,
                                         blocks_keep(&block));
}

static void on_translation(uint64_t id, struct qemu_plugin_tb *translation)
{
    size_t length = qemu_plugin_tb_n_insns(translation);
    uint64_t start = qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(translation, 0));

    (void)id;
    for (size_t i = 0; i < length; i++)
        watch_if_marker(qemu_plugin_tb_get_insn(translation, i));
    if (instrumenting && (start < request.harness_start || start >= request.harness_end))
        instrument(translation);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    (void)info, (void)argc, (void)argv;
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    return 0;
}
