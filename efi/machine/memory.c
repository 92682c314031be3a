/* Choosing the physical memory that kernels will use. */
#include "efi/machine/memory.h"

#include <efi.h>

#include "efi/base/allocation.h"
#include "efi/base/firmware.h"
#include "efi/machine/display.h"
#include "efi/x86/arena.h"
#include "efi/x86/cpu.h"
#include "engine/base/memory.h"

/* The firmware and the engine keep FIRMWARE_BYTES, and ENGINE_BYTES_PER_CASE more for each case. */
#define FIRMWARE_BYTES (UINT64_C(48) << 20)
#define ENGINE_BYTES_PER_CASE 4096
#define LEAST_BYTES (UINT64_C(24) << 20) /* The least that is worth giving to kernels. */

static EFI_MEMORY_DESCRIPTOR largest_free_range(void)
{
    EFI_MEMORY_DESCRIPTOR largest = {0};
    UINTN size = 0, key, stride = 0;
    UINT32 version;

    boot_services->GetMemoryMap(&size, NULL, &key, &stride, &version);
    /* Allocating room for the map adds entries to it. */
    size += 1024;
    char *map = allocate(size, 1);
    if (EFI_ERROR(boot_services->GetMemoryMap(&size, (void *)map, &key, &stride, &version)))
        size = 0;
    for (UINTN at = 0; at < size; at += stride) {
        const EFI_MEMORY_DESCRIPTOR *range = (void *)(map + at);

        if (range->Type == EfiConventionalMemory && range->NumberOfPages > largest.NumberOfPages)
            largest = *range;
    }
    release(map);
    return largest;
}

/* The top of the range stays free, since firmware allocates downwards. */
bool memory_reserve(size_t cases, struct error *error)
{
    static bool is_reserved;
    uint64_t kept = FIRMWARE_BYTES + cases * ENGINE_BYTES_PER_CASE;

    if (is_reserved)
        return true;
    EFI_MEMORY_DESCRIPTOR range = largest_free_range();
    uint64_t bytes = range.NumberOfPages * PAGE_BYTES;
    if (bytes < kept + LEAST_BYTES)
        return error_set(
            error, "the plan needs %llu MiB of memory in one piece, and there are %llu",
            (unsigned long long)(kept + LEAST_BYTES) >> 20, (unsigned long long)bytes >> 20);

    UINTN pages = (bytes - kept) / PAGE_BYTES;
    if (!allocation_claim_range(range.PhysicalStart, pages))
        return error_set(error, "the firmware does not hand out its free memory");
    is_reserved = true;
    arena_prepare(range.PhysicalStart, pages * PAGE_BYTES, &frame_buffer);
    return true;
}
