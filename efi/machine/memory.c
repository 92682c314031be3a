/* Choosing the physical memory that kernels will use. */
#include "efi/machine/memory.h"

#include <string.h>

#include "efi/base/allocation.h"
#include "efi/base/firmware.h"
#include "efi/machine/acpi.h"
#include "efi/machine/display.h"
#include "efi/memory/arena.h"
#include "efi/stages/stages.h"
#include "efi/x86/cpu.h"
#include "efi/x86/window.h"
#include "engine/base/macros.h"
#include "engine/base/memory.h"
#include "engine/port/port.h"
#include "engine/port/team.h"

/* The firmware and the engine keep FIRMWARE_BYTES, and ENGINE_BYTES_PER_CASE more for each case. */
#define FIRMWARE_BYTES (UINT64_C(48) << 20)
#define ENGINE_BYTES_PER_CASE 4096
#define LEAST_BYTES (UINT64_C(24) << 20) /* The least that is worth giving to kernels. */
#define FIRST_BYTES (UINT64_C(32) << 20) /* What a small program needs. */
#define BYTES_PER_TABLE_BYTE 128         /* Small pages need a quarter of these tables. */
/* An agent keeps up to this part of the range. Large images need the rest. */
#define KEPT_DIVISOR 8
#define REFUSED "the firmware does not hand out its free memory"

/* Memory that is non-volatile, special-purpose or hot-pluggable may be CXL, HBM or a persistent
 * module, whose speed is not that of the machine's main memory. */
#define UNUSUAL (BIT(15) | BIT(18) | BIT(20))
#define MAP_TRIES 4

EFI_MEMORY_DESCRIPTOR *memory_map(size_t *count)
{
    EFI_STATUS status = EFI_BUFFER_TOO_SMALL;
    UINTN size = 0, key, stride = 0;
    char *raw = NULL;
    UINT32 version;

    for (int try = 0; try < MAP_TRIES && status == EFI_BUFFER_TOO_SMALL; try++) {
        release(raw);
        size += 1024; /* Allocating room for the map adds entries to it. */
        raw = allocate(size, 1);
        status = boot_services->GetMemoryMap(&size, (void *)raw, &key, &stride, &version);
    }
    *count = EFI_ERROR(status) || stride < sizeof(EFI_MEMORY_DESCRIPTOR) ? 0 : size / stride;

    EFI_MEMORY_DESCRIPTOR *map = allocate(*count + 1, sizeof *map);
    for (size_t i = 0; i < *count; i++)
        memcpy(&map[i], raw + i * stride, sizeof *map);
    release(raw);
    return map;
}

static uint64_t bytes_of(struct node_range range)
{
    return range.end > range.start ? range.end - range.start : 0;
}

/* Enlarges `best` to the largest free piece of ordinary memory within `bounds`, if there is one. */
static void search(const EFI_MEMORY_DESCRIPTOR *map, size_t count, struct node_range bounds,
                   struct node_range *best)
{
    for (const EFI_MEMORY_DESCRIPTOR *at = map; at < map + count; at++) {
        struct node_range piece = {
            MAX(at->PhysicalStart, (bounds.start + PAGE_BYTES - 1) & -PAGE_BYTES),
            MIN(at->PhysicalStart + at->NumberOfPages * PAGE_BYTES, bounds.end & -PAGE_BYTES),
            bounds.node};

        if (at->Type == EfiConventionalMemory && !(at->Attribute & UNUSUAL) &&
            bytes_of(piece) > bytes_of(*best))
            *best = piece;
    }
}

/* What an earlier job has left allocated is as good as free, with the free memory after it. */
static void join_kept_range(EFI_MEMORY_DESCRIPTOR *map, size_t count)
{
    const struct kept_range *kept = allocation_kept;

    for (EFI_MEMORY_DESCRIPTOR *at = map; kept && at < map + count; at++) {
        if (at->Type == EfiConventionalMemory && at->PhysicalStart == kept->end) {
            at->PhysicalStart = kept->start;
            at->NumberOfPages += (kept->end - kept->start) / PAGE_BYTES;
        }
    }
}

/* One entry of the firmware's map may span several nodes, so it is cut at their borders. If `node`
 * has too little, another node serves, and failing that memory of no known node. */
static struct node_range choose_range(int node, uint64_t needed)
{
    struct node_range near = {0}, far = {0}, any = {0}, bounds;
    size_t count;
    EFI_MEMORY_DESCRIPTOR *map = memory_map(&count);

    join_kept_range(map, count);
    for (size_t cursor = 0; acpi_next_range(&cursor, &bounds);)
        search(map, count, bounds, bounds.node == node ? &near : &far);
    search(map, count, (struct node_range){0, UINT64_MAX, NO_NODE}, &any);
    release(map);
    return bytes_of(near) >= needed ? near : bytes_of(far) >= needed ? far : any;
}

static uint64_t range_start, tables_end;

/* Claims so many bytes at the start of the range, and room for their page tables at its end. */
static bool claim_up_to(uint64_t bytes)
{
    struct pool_gap *gap = &arena_gap;
    uint64_t start = MIN(range_start + ((bytes + PAGE_BYTES - 1) & -PAGE_BYTES), gap->end);
    uint64_t tables = (start - range_start) / BYTES_PER_TABLE_BYTE;
    uint64_t end = MAX(start, (tables_end - tables) & -PAGE_BYTES);
    uint64_t most_kept = MAX((tables_end - range_start) / KEPT_DIVISOR, FIRST_BYTES);

    if (!allocation_claim_range(gap->start, start, start - range_start <= most_kept))
        return false;
    gap->start = start;
    if (end < gap->end && !allocation_claim_range(end, gap->end, false))
        return false;
    gap->end = MIN(end, gap->end);
    return true;
}

bool port_needs_memory(void)
{
    return arena_gap.wanted != 0;
}

const char *port_add_memory(void)
{
    uint64_t wanted = arena_gap.wanted - range_start, held = arena_gap.start - range_start;

    arena_gap.wanted = 0;
    return claim_up_to(MAX(wanted + FIRST_BYTES, 2 * held)) ? NULL : REFUSED;
}

static bool claim_first(const struct kernel_memory *memory, unsigned helpers, bool on_demand)
{
    uint64_t end = memory->address + memory->bytes;

    range_start = memory->address;
    tables_end = end - (uint64_t)helpers * WINDOW_BYTES;
    arena_gap = (struct pool_gap){range_start, end, 0};
    return claim_up_to(on_demand ? FIRST_BYTES : memory->bytes);
}

/* The top of the range stays free, since firmware allocates downwards. */
static bool reserve(size_t cases, unsigned helpers, int node, bool on_demand,
                    struct kernel_memory *memory, struct error *error)
{
    uint64_t kept = FIRMWARE_BYTES + cases * ENGINE_BYTES_PER_CASE;
    uint64_t needed = kept + LEAST_BYTES + (uint64_t)helpers * WINDOW_BYTES;
    struct node_range range = choose_range(node, needed);

    if (bytes_of(range) < needed)
        return error_set(error,
                         "the plan needs %llu MiB of ordinary memory in one piece, and there are "
                         "%llu",
                         (unsigned long long)needed >> 20,
                         (unsigned long long)bytes_of(range) >> 20);

    struct kernel_memory chosen = {range.start, (bytes_of(range) - kept) & -PAGE_BYTES, range.node};
    if (!claim_first(&chosen, helpers, on_demand))
        return error_set(error, REFUSED);
    *memory = chosen;
    arena_prepare(memory->address, memory->bytes, helpers, &frame_buffer);
    return true;
}

int port_memory_node(const struct pmu_cpu *identity)
{
    return acpi_node_of_core(identity->apic_id);
}

static int node_of(const struct cores *cores, unsigned cpu)
{
    return acpi_node_of_core(cores->list[cpu].pmu.cpu.apic_id);
}

static void warn_of_distance(struct cores *cores)
{
    struct machine *machine = cores->machine;
    unsigned count = 0, first = 0;

    for (unsigned cpu = 0; cpu < machine->cpu_count; cpu++) {
        int node = cores->list[cpu].used ? node_of(cores, cpu) : NO_NODE;

        if (node != NO_NODE && node != machine->memory.node && count++ == 0)
            first = cpu;
    }
    if (count > 0 && machine->memory.node != NO_NODE)
        machine_warn(machine,
                     "the kernels' memory is on node %d, so it is remote for %u of the cores "
                     "measured, such as cpu %u on node %d",
                     machine->memory.node, count, first, node_of(cores, first));
}

bool memory_reserve(const struct cases *cases, struct cores *cores, bool on_demand,
                    struct error *error)
{
    struct kernel_memory *memory = &cores->machine->memory;

    if (memory->bytes == 0) {
        stage_begin(STAGE_MEMORY);
        if (!reserve(cases->count, MIN(cores->machine->cpu_count, MAX_THREADS) - 1,
                     node_of(cores, cases->list[0].cpu), on_demand, memory, error))
            return false;
    }
    warn_of_distance(cores);
    return true;
}
