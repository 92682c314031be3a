/* Building page tables. */
#include "efi/x86/paging.h"

#include <string.h>

#include "efi/x86/window.h"

#define PRESENT BIT(0)
/* The accessed and dirty bits are set in advance, or a page's first use would pay for setting
 * them. */
#define ALREADY_USED (BIT(5) | BIT(6))
#define LARGE BIT(7)
#define NO_EXECUTE BIT(63)
#define FRAME_BITS UINT64_C(0x000ffffffffff000)

static uint64_t no_execute;

uint64_t pool_take(struct pool *pool, uint64_t bytes, uint64_t align)
{
    uint64_t start = (pool->bottom + align - 1) & -align;

    if (start > pool->top || bytes > pool->top - start)
        return 0;
    pool->bottom = start + bytes;
    return start;
}

/* Returns an entry that points to an empty table, or 0. */
static uint64_t new_table(struct pool *pool)
{
    if (pool->top - pool->bottom < PAGE_BYTES)
        return 0;
    pool->top -= PAGE_BYTES;
    memset((void *)pool->top, 0, PAGE_BYTES);
    return pool->top | PRESENT | MAP_WRITE | BIT(5);
}

/* Firmware may have turned on five levels. Then the top table has a single entry. */
uint64_t *paging_new(struct pool *pool, uint64_t *cr3)
{
    uint64_t *top = memset((void *)(pool->top -= PAGE_BYTES), 0, PAGE_BYTES);

    top[0] = new_table(pool);
    no_execute = window_has_no_execute() ? NO_EXECUTE : 0;
    *cr3 = read_cr4() & CR4_FIVE_LEVELS ? (uintptr_t)top : top[0] & FRAME_BITS;
    return (uint64_t *)(top[0] & FRAME_BITS);
}

static uint64_t *find_entry(struct pool *pool, uint64_t *table, uint64_t address,
                            uint64_t page_bytes)
{
    for (int shift = 39;; shift -= 9) {
        uint64_t *entry = &table[address >> shift & 511];

        if (BIT(shift) == page_bytes)
            return entry;
        if (!*entry)
            *entry = new_table(pool);
        if (!*entry)
            return NULL;
        table = (uint64_t *)(*entry & FRAME_BITS);
    }
}

bool paging_map(struct pool *pool, uint64_t *root, uint64_t virtual_start, uint64_t physical_start,
                uint64_t bytes, uint64_t page_bytes, uint64_t flags)
{
    flags |= PRESENT | ALREADY_USED | (page_bytes > PAGE_BYTES ? LARGE : 0) |
             (flags & MAP_CODE ? 0 : no_execute);
    for (uint64_t offset = 0; offset < bytes; offset += page_bytes) {
        uint64_t *entry = find_entry(pool, root, virtual_start + offset, page_bytes);

        if (!entry)
            return false;
        *entry = (physical_start + offset) | flags;
    }
    return true;
}
