/* The firmware's tables, and the services that many files use. */
#include "efi/base/firmware.h"

#include <string.h>

#include "engine/base/memory.h"

EFI_SYSTEM_TABLE *system_table;
EFI_BOOT_SERVICES *boot_services;
EFI_HANDLE own_image;

void firmware_adopt(EFI_HANDLE image, EFI_SYSTEM_TABLE *system)
{
    own_image = image;
    system_table = system;
    boot_services = system->BootServices;
    boot_services->SetWatchdogTimer(0, 0, 0, NULL);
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
