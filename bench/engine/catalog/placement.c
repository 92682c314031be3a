/* Choosing the cores for a case's threads. */
#include "engine/catalog/placement.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine/base/macros.h"
#include "engine/base/memory.h"
#include "engine/plan/sweep.h"

/* Cores are sorted by one number: a rank, then the APIC ID, and the cpu in the lowest bits. */
#define CPU_BITS 16
#define RANK_SHIFT 48

static bool has(const struct team *team, unsigned cpu)
{
    for (unsigned i = 0; i < team->size; i++)
        if (team->cpus[i] == cpu)
            return true;
    return false;
}

static void add(struct team *team, unsigned cpu)
{
    if (team->size < MAX_THREADS && !has(team, cpu))
        team->cpus[team->size++] = cpu;
}

static void add_list(struct team *team, const struct setting *helpers)
{
    struct error ignored; /* The plan has been checked. */
    struct sweep list;

    sweep_parse(helpers->value, &list, &ignored);
    for (size_t i = 0; i < list.count; i++)
        add(team, (unsigned)list.values[i]);
    release(list.values);
}

bool placement_check(struct cores *cores, const struct setting *helpers, struct error *error)
{
    struct setting as_cpus = *helpers;
    struct sweep list;

    if (helpers->number != HELPERS_LIST)
        return true;
    as_cpus.number = CPU_LIST;

    bool good = cores_choose(cores, &as_cpus, &list, error);
    release(list.values);
    return good || error_locate(error, "helpers");
}

static uint64_t sort_key(const struct cores *cores, unsigned cpu, uint64_t rank)
{
    return rank << RANK_SHIFT | (uint64_t)cores->list[cpu].pmu.cpu.apic_id << CPU_BITS | cpu;
}

static int compare_keys(const void *left, const void *right)
{
    const uint64_t *a = left, *b = right;

    return (*a > *b) - (*a < *b);
}

/* Adds the cores in the order of their keys, and releases the keys. */
static void add_sorted(struct team *team, uint64_t *keys, size_t count)
{
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 0; i < count; i++)
        add(team, keys[i] & ((1 << CPU_BITS) - 1));
    release(keys);
}

/* How many SMT siblings of this core would be taken before it. */
static unsigned siblings_before(const struct cores *cores, unsigned cpu, unsigned first)
{
    unsigned count = 0;

    for (unsigned other = 0; other < cores->machine->cpu_count; other++)
        count += (other < cpu || other == first) && !cores->list[other].problem &&
                 cores->list[other].place.core == cores->list[cpu].place.core;
    return count;
}

/* Lower is better. What `helpers` asks for counts most, then being alike, then being near. */
static uint64_t rank(const struct cores *cores, unsigned cpu, unsigned first, bool wants_siblings)
{
    const struct core *core = &cores->list[cpu], *own = &cores->list[first];
    unsigned wish =
        wants_siblings ? core->place.core != own->place.core : siblings_before(cores, cpu, first);

    return (uint64_t)wish << 3 | (uint64_t)(core->pmu.cpu.kind_id != own->pmu.cpu.kind_id) << 2 |
           (uint64_t)(core->place.package != own->place.package) << 1 |
           (core->place.cache_group != own->place.cache_group);
}

void placement_choose(struct cores *cores, const struct setting *helpers, unsigned first,
                      struct team *team)
{
    unsigned cpu_count = cores->machine->cpu_count, count = 0;

    *team = (struct team){.size = 1, .cpus = {first}};
    if (helpers->number == HELPERS_LIST) {
        add_list(team, helpers);
        return;
    }

    uint64_t *keys = allocate(cpu_count, sizeof *keys);
    for (unsigned cpu = 0; cpu < cpu_count; cpu++)
        cores_probe(cores, cpu);
    for (unsigned cpu = 0; cpu < cpu_count; cpu++)
        if (cpu != first && !cores->list[cpu].problem)
            keys[count++] =
                sort_key(cores, cpu, rank(cores, cpu, first, helpers->number == HELPERS_SIBLINGS));
    add_sorted(team, keys, count);
}

unsigned placement_size(const struct cores *cores, const struct setting *helpers, unsigned first)
{
    struct team team = {.size = 1, .cpus = {first}};

    if (helpers->number != HELPERS_LIST)
        return MIN(cores->machine->cpu_count, MAX_THREADS);
    add_list(&team, helpers);
    return team.size;
}

/* How many cores, from the one at `start`, are of one kind and share a cache. */
static unsigned group_length(const struct cores *cores, const struct team *sorted, unsigned start)
{
    const struct core *first = &cores->list[sorted->cpus[start]];
    unsigned end = start;

    while (end < sorted->size &&
           cores->list[sorted->cpus[end]].place.cache_group == first->place.cache_group &&
           cores->list[sorted->cpus[end]].pmu.cpu.kind_id == first->pmu.cpu.kind_id)
        end++;
    return end - start;
}

/* Each group gives its first two cores, which are SMT siblings if there are any, and then cores at
 * even distances. */
void placement_thin(const struct cores *cores, struct team *team)
{
    struct team sorted = {0};
    unsigned groups = 0;

    if (team->size <= MAX_PAIRED_CORES)
        return;
    uint64_t *keys = allocate(team->size, sizeof *keys);
    for (unsigned i = 0; i < team->size; i++)
        keys[i] = sort_key(cores, team->cpus[i], 0);
    add_sorted(&sorted, keys, team->size);
    for (unsigned start = 0; start < sorted.size; groups++)
        start += group_length(cores, &sorted, start);

    unsigned share = MAX(MAX_PAIRED_CORES / MAX(groups, 1), 1);
    unsigned stride = (groups + MAX_PAIRED_CORES - 1) / MAX_PAIRED_CORES;
    team->size = 0;
    for (unsigned group = 0, start = 0; group < groups; group++) {
        unsigned length = group_length(cores, &sorted, start), taken = MIN(share, length);

        for (unsigned i = 0; i < taken && group % stride == 0; i++)
            add(team, sorted.cpus[start + (i < 2 ? i : i * length / taken)]);
        start += length;
    }
}

void placement_spell(const unsigned *numbers, unsigned count, char text[80])
{
    enum { ROOM = 80, LONGEST_ITEM = 16 };
    int used = 0;

    text[0] = '\0';
    for (unsigned i = 0, last; i < count; i = last + 1) {
        for (last = i; last + 1 < count && numbers[last + 1] == numbers[last] + 1;)
            last++;
        if (used > ROOM - LONGEST_ITEM) {
            memcpy(text + used, ",...", sizeof ",...");
            return;
        }
        used += snprintf(text + used, (size_t)(ROOM - used), i ? ",%u" : "%u", numbers[i]);
        if (last > i)
            used += snprintf(text + used, (size_t)(ROOM - used), "-%u", numbers[last]);
    }
}
