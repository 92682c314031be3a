/* The entry point, and the firmware services that all files use. */
#include <elf.h>
#include <string.h>

#include "firmware.h"

#pragma GCC visibility push(hidden)
extern const Elf64_Rela bc_relocations_start[], bc_relocations_end[];
#pragma GCC visibility pop

EFI_SYSTEM_TABLE *system_table;
EFI_BOOT_SERVICES *boot_services;
EFI_HANDLE own_image;

/* GNU-EFI's start-up code is not used: newer versions run constructors, and those are the user's,
 * which must wait for the quiet window. */
EFI_STATUS EFIAPI bc_efi_entry(EFI_HANDLE image, EFI_SYSTEM_TABLE *system)
{
    uintptr_t base = (uintptr_t)bc_image_start;

    for (const Elf64_Rela *at = bc_relocations_start; at != bc_relocations_end; at++)
        if (ELF64_R_TYPE(at->r_info) == R_X86_64_RELATIVE)
            *(volatile uint64_t *)(base + at->r_offset) = base + (uint64_t)at->r_addend;
    __asm__ volatile("" ::: "memory");

    own_image = image;
    system_table = system;
    boot_services = system->BootServices;
    boot_services->SetWatchdogTimer(0, 0, 0, NULL);
    return barecycle_main();
}

void *find_protocol(EFI_HANDLE handle, EFI_GUID guid)
{
    void *protocol = NULL;
    EFI_STATUS status = handle ? boot_services->HandleProtocol(handle, &guid, &protocol)
                               : boot_services->LocateProtocol(&guid, NULL, &protocol);

    return EFI_ERROR(status) ? NULL : protocol;
}

EFI_HANDLE *find_handles(EFI_GUID guid, UINTN *count)
{
    EFI_HANDLE *found, *copy;

    if (EFI_ERROR(boot_services->LocateHandleBuffer(ByProtocol, &guid, NULL, count, &found))) {
        *count = 0;
        return NULL;
    }
    copy = memcpy(allocate(*count, sizeof(EFI_HANDLE)), found, *count * sizeof(EFI_HANDLE));
    boot_services->FreePool(found);
    return copy;
}

void pause_ms(unsigned milliseconds)
{
    boot_services->Stall((UINTN)milliseconds * 1000);
}

/* Firmware does not say how large a block is, so its size is kept in front of it. */
void *port_resize(void *block, size_t bytes)
{
    size_t *old = block ? (size_t *)block - 2 : NULL, *fresh = NULL;

    if (bytes > 0) {
        if (EFI_ERROR(boot_services->AllocatePool(EfiLoaderData, bytes + 16, (void **)&fresh))) {
            system_table->ConOut->OutputString(system_table->ConOut,
                                               L"\r\nbarecycle: out of memory\r\n");
            machine_return_memory();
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
