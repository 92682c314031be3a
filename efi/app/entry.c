/* The first C code that runs, straight after start.S. */
#include <efi.h>
#include <elf.h>

#include "efi/app/main.h"
#include "efi/base/allocation.h"
#include "efi/base/firmware.h"
#include "efi/stages/crash.h"
#include "engine/port/link.h"

#pragma GCC visibility push(hidden)
extern const Elf64_Rela bc_relocations_start[], bc_relocations_end[];
#pragma GCC visibility pop

/* GNU-EFI's start-up code is not used, because newer versions of it run constructors. The
 * constructors in this image are the user's, and they must run inside the quiet window. */
EFI_STATUS EFIAPI bc_efi_start(EFI_HANDLE image, EFI_SYSTEM_TABLE *system)
{
    uintptr_t base = (uintptr_t)bc_image_start;

    /* No pointer in a global is valid until these relocations have been applied. */
    for (const Elf64_Rela *at = bc_relocations_start; at != bc_relocations_end; at++)
        if (ELF64_R_TYPE(at->r_info) == R_X86_64_RELATIVE)
            *(volatile uint64_t *)(base + at->r_offset) = base + (uint64_t)at->r_addend;
    __asm__ volatile("" ::: "memory");

    firmware_adopt(image, system);
    firmware_on_leaving(allocation_return_all);
    crash_catch_faults();
    EFI_STATUS status = barecycle_main();
    firmware_leave();
    return status;
}
