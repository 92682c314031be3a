/* Page tables, and the pool of physical memory from which they and a kernel's pages are taken. */
#ifndef EFI_X86_PAGING_H
#define EFI_X86_PAGING_H

#include <stdbool.h>
#include <stdint.h>

#include "efi/x86/cpu.h"

#define MAP_WRITE BIT(1)
#define MAP_UNCACHED (BIT(3) | BIT(4))
#define MAP_WRITE_COMBINED (BIT(3) | BIT(7)) /* Entry 5 of the PAT; for 4 KiB pages only. */
#define MAP_CODE BIT(9)                      /* Pages without this flag cannot be executed. */

/* Free physical memory. A kernel's pages are taken from the bottom, and page tables from the
 * top. */
struct pool {
    uint64_t bottom, top;
};

/* Takes memory from the bottom of the pool. Returns its address, or 0 if there is no room. */
uint64_t pool_take(struct pool *pool, uint64_t bytes, uint64_t align);
/* Makes an empty address space. Returns its fourth-level table, and stores the value for CR3. */
uint64_t *paging_new(struct pool *pool, uint64_t *cr3);
/* Maps a range with pages of one size and the MAP_ flags given. Returns false if the pool has no
 * room for a table. */
bool paging_map(struct pool *pool, uint64_t *root, uint64_t virtual_start, uint64_t physical_start,
                uint64_t bytes, uint64_t page_bytes, uint64_t flags);

#endif
