/* Memory from the firmware: small blocks for the engine, and one large range for kernels. */
#include "efi/base/allocation.h"

#include <string.h>

#include "efi/base/firmware.h"
#include "engine/base/macros.h"
#include "engine/base/outcome.h"
#include "engine/base/port_memory.h"

static EFI_PHYSICAL_ADDRESS range_start;
static UINTN range_pages;

bool allocation_claim_range(EFI_PHYSICAL_ADDRESS start, UINTN pages)
{
    if (EFI_ERROR(boot_services->AllocatePages(AllocateAddress, EfiLoaderData, pages, &start)))
        return false;
    range_start = start;
    range_pages = pages;
    return true;
}

void allocation_return_range(void)
{
    if (range_pages > 0)
        boot_services->FreePages(range_start, range_pages);
    range_pages = 0;
}

/* Firmware does not say how large a block is, so its size is kept in front of it. */
void *port_resize(void *block, size_t bytes)
{
    size_t *old = block ? (size_t *)block - 2 : NULL, *fresh = NULL;

    if (bytes > 0) {
        if (EFI_ERROR(boot_services->AllocatePool(EfiLoaderData, bytes + 16, (void **)&fresh))) {
            system_table->ConOut->OutputString(system_table->ConOut,
                                               L"\r\nbarecycle: out of memory\r\n");
            allocation_return_range();
            boot_services->Exit(own_image, EFIERR(OUTCOME_UNFINISHED), 0, NULL);
            __builtin_trap();
        }
        *fresh = bytes;
        if (old)
            memcpy(fresh + 2, block, MIN(*old, bytes));
    }
    if (old)
        boot_services->FreePool(old);
    return fresh ? fresh + 2 : NULL;
}
