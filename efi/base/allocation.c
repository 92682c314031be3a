/* Memory from the firmware: small blocks for the engine, and one large range for kernels. */
#include "efi/base/allocation.h"

#include <string.h>

#include "efi/base/firmware.h"
#include "engine/base/macros.h"
#include "engine/base/outcome.h"
#include "engine/base/port_memory.h"

/* This stands in front of each block, because firmware says neither how large a block is nor which
 * blocks are ours. */
struct header {
    struct header *previous, *next;
    size_t bytes, unused;
};

/* OVMF overwrites a block of its pool when it is taken, and twice when it is freed, but pages only
 * once. So blocks of this size and more are pages. */
#define LARGE_BYTES (64 << 10)

static struct header blocks = {.previous = &blocks, .next = &blocks};
static struct piece {
    struct piece *next;
    EFI_PHYSICAL_ADDRESS start;
    UINTN pages;
} * pieces;
struct kept_range *allocation_kept;

bool allocation_claim_range(EFI_PHYSICAL_ADDRESS start, EFI_PHYSICAL_ADDRESS end, bool may_stay)
{
    struct kept_range *kept = allocation_kept;

    if (kept && start >= kept->start && start < kept->end)
        start = MIN(kept->end, end);
    UINTN pages = (end - start) / EFI_PAGE_SIZE;

    if (pages == 0)
        return true;
    if (EFI_ERROR(boot_services->AllocatePages(AllocateAddress, EfiLoaderData, pages, &start)))
        return false;
    if (kept && may_stay && (kept->end == 0 || kept->end == start)) {
        *kept = (struct kept_range){kept->end ? kept->start : start, end};
        return true;
    }

    struct piece *piece = port_resize(NULL, sizeof *piece);
    *piece = (struct piece){pieces, start, pages};
    pieces = piece;
    return true;
}

static UINTN pages_of_block(size_t bytes)
{
    return EFI_SIZE_TO_PAGES(sizeof(struct header) + bytes);
}

static void free_block(struct header *header)
{
    header->previous->next = header->next;
    header->next->previous = header->previous;
    if (header->bytes < LARGE_BYTES)
        boot_services->FreePool(header);
    else
        boot_services->FreePages((uintptr_t)header, pages_of_block(header->bytes));
}

void allocation_return_all(void)
{
    for (; pieces; pieces = pieces->next)
        boot_services->FreePages(pieces->start, pieces->pages);
    while (blocks.next != &blocks)
        free_block(blocks.next);
}

static EFI_STATUS ask_firmware(size_t bytes, struct header **header)
{
    EFI_PHYSICAL_ADDRESS address = 0;

    if (bytes < LARGE_BYTES)
        return boot_services->AllocatePool(EfiLoaderData, sizeof **header + bytes, (void **)header);
    EFI_STATUS status = boot_services->AllocatePages(AllocateAnyPages, EfiLoaderData,
                                                     pages_of_block(bytes), &address);
    *header = (struct header *)address;
    return status;
}

static struct header *new_block(size_t bytes)
{
    struct header *header;

    if (bytes > PTRDIFF_MAX || EFI_ERROR(ask_firmware(bytes, &header))) {
        if (system_table->ConOut)
            system_table->ConOut->OutputString(system_table->ConOut,
                                               L"\r\nbarecycle: out of memory\r\n");
        firmware_exit(EFIERR(OUTCOME_UNFINISHED));
    }
    *header = (struct header){.previous = &blocks, .next = blocks.next, .bytes = bytes};
    blocks.next->previous = header;
    blocks.next = header;
    return header;
}

void *port_resize(void *block, size_t bytes)
{
    struct header *old = block ? (struct header *)block - 1 : NULL;
    struct header *fresh = bytes > 0 ? new_block(bytes) : NULL;

    if (old && fresh)
        memcpy(fresh + 1, block, MIN(old->bytes, bytes));
    if (old)
        free_block(old);
    return fresh ? fresh + 1 : NULL;
}
