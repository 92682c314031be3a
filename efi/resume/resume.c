/*
 * The program that QEMU's saved state is running. It lets go of the stick and waits; the machine is
 * saved; and once restored with another stick, it boots that one as the firmware would have.
 */
#include <efi.h>
#include <efilib.h>

/* This I/O port reads as 0 in the machine that is saved, and as 1 in a restored one. */
#define GO_PORT 0x4f0
#define BOOT_WATCHDOG_SECONDS 300

static BOOLEAN restored(void)
{
    UINT8 value;

    __asm__ volatile("inb %w1, %0" : "=a"(value) : "d"(GO_PORT));
    return value == 1;
}

static EFI_STATUS find_usb_device(EFI_HANDLE volume, EFI_HANDLE *device)
{
    EFI_GUID usb_io = {
        0x2b2f68d6, 0x0cd2, 0x44cf, {0x8e, 0x8b, 0xbb, 0xa2, 0x0b, 0x1b, 0x5b, 0x75}};
    EFI_DEVICE_PATH *path = DevicePathFromHandle(volume);

    return BS->LocateDevicePath(&usb_io, &path, device);
}

static EFI_STATUS load_from_stick(EFI_HANDLE self, EFI_HANDLE *program)
{
    EFI_HANDLE *volumes;
    UINTN count;
    EFI_STATUS status = LibLocateHandle(ByProtocol, &FileSystemProtocol, NULL, &count, &volumes);

    if (EFI_ERROR(status))
        return status;
    return BS->LoadImage(TRUE, self, FileDevicePath(volumes[0], L"\\EFI\\BOOT\\BOOTX64.EFI"), NULL,
                         0, program);
}

static EFI_STATUS swap_sticks(EFI_HANDLE self, EFI_HANDLE *program)
{
    EFI_LOADED_IMAGE *image;
    EFI_HANDLE stick;
    EFI_STATUS status = BS->HandleProtocol(self, &LoadedImageProtocol, (void **)&image);

    if (!EFI_ERROR(status))
        status = find_usb_device(image->DeviceHandle, &stick);
    /* With its drivers stopped, the firmware forgets the stick's size, partitions and files. */
    if (!EFI_ERROR(status))
        status = BS->DisconnectController(stick, NULL, NULL);
    if (EFI_ERROR(status))
        return status;
    Print(L"resume: waiting\n");
    while (!restored())
        __asm__ volatile("hlt");
    status = BS->ConnectController(stick, NULL, NULL, TRUE);
    return EFI_ERROR(status) ? status : load_from_stick(self, program);
}

/* GNU-EFI's start-up code calls this. */
EFI_STATUS efi_main(EFI_HANDLE self, EFI_SYSTEM_TABLE *system)
{
    EFI_HANDLE program;
    EFI_STATUS status;

    InitializeLib(self, system);
    BS->SetWatchdogTimer(0, 0, 0, NULL);
    status = swap_sticks(self, &program);
    if (EFI_ERROR(status)) {
        Print(L"resume: %r\n", status);
        RT->ResetSystem(EfiResetShutdown, status, 0, NULL);
        return status;
    }
    Print(L"resume: starting\n");
    BS->SetWatchdogTimer(BOOT_WATCHDOG_SECONDS, 0, 0, NULL);
    return BS->StartImage(program, NULL, NULL);
}
