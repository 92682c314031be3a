/* The frame buffer, and the graphics adapters on the PCI bus. Nothing here writes to a device. */
#include "efi/machine/display.h"

#include <efi.h>
#include <string.h>

#include "efi/base/firmware.h"
#include "efi/x86/cpu.h"
#include "engine/base/macros.h"
#include "engine/base/memory.h"

#define CLASS_DISPLAY 3
#define CAPABILITY_EXPRESS 0x10

struct frame_buffer frame_buffer;
static EFI_GRAPHICS_OUTPUT_PROTOCOL *graphics;

/* Takes the first screen that has a frame buffer. The firmware's console splitter, which copies
 * output to all screens, also offers the protocol but has none. */
static void find_frame_buffer(void)
{
    EFI_GUID guid = EFI_GRAPHICS_OUTPUT_PROTOCOL_GUID;
    UINTN count;
    EFI_HANDLE *handles = find_handles(guid, &count);

    for (UINTN i = 0; i < count && !graphics; i++) {
        EFI_GRAPHICS_OUTPUT_PROTOCOL *found = find_protocol(handles[i], guid);
        const EFI_GRAPHICS_OUTPUT_MODE_INFORMATION *mode =
            found && found->Mode ? found->Mode->Info : NULL;

        if (mode && mode->PixelFormat != PixelBltOnly && found->Mode->FrameBufferBase) {
            /* The adapter may keep its own data past the visible picture, so kernels do not get
             * that part. */
            uint64_t picture = (uint64_t)mode->PixelsPerScanLine * mode->VerticalResolution * 4;

            graphics = found;
            frame_buffer.base = found->Mode->FrameBufferBase;
            frame_buffer.bytes = MIN(found->Mode->FrameBufferSize, picture);
        }
    }
    release(handles);
}

void display_tidy(void)
{
    EFI_GRAPHICS_OUTPUT_BLT_PIXEL black = {0};

    if (frame_buffer.was_used)
        graphics->Blt(graphics, &black, EfiBltVideoFill, 0, 0, 0, 0,
                      graphics->Mode->Info->HorizontalResolution,
                      graphics->Mode->Info->VerticalResolution, 0);
    frame_buffer.was_used = false;
}

static uint32_t read_config(EFI_PCI_IO_PROTOCOL *pci, uint32_t offset)
{
    uint32_t value = 0;

    pci->Pci.Read(pci, EfiPciIoWidthUint32, offset, 1, &value);
    return value;
}

static void read_link(EFI_PCI_IO_PROTOCOL *pci, struct adapter *adapter)
{
    static const double speeds[] = {0, 2.5, 5, 8, 16, 32, 64};
    uint32_t at = read_config(pci, 4) & BIT(20) ? read_config(pci, 0x34) & 0xfc : 0;

    for (int hops = 0; at && (read_config(pci, at) & 0xff) != CAPABILITY_EXPRESS; hops++)
        at = hops < 48 ? read_config(pci, at) >> 8 & 0xfc : 0;

    uint32_t status = at ? read_config(pci, at + 0x10) >> 16 : 0, speed = status & 15;
    if (speed > 0 && speed < COUNT_OF(speeds)) {
        adapter->link_gts = speeds[speed];
        adapter->link_lanes = status >> 4 & 63;
    }
}

/* Firmware describes each of a device's memory ranges (BARs) with an ACPI address space descriptor,
 * which has the type at offset 3, the start at 14 and the length at 38. */
static void read_bars(EFI_PCI_IO_PROTOCOL *pci, struct adapter *adapter)
{
    uint64_t largest = 0, start, length;
    bool has_frame_buffer = false;
    uint8_t *space;

    for (UINT8 bar = 0; bar < 6; bar++) {
        if (EFI_ERROR(pci->GetBarAttributes(pci, bar, NULL, (void **)&space)))
            continue;
        if (space[0] == 0x8a && space[3] == 0) {
            memcpy(&start, space + 14, sizeof start);
            memcpy(&length, space + 38, sizeof length);
            largest = MAX(largest, length);
            has_frame_buffer |= graphics && frame_buffer.base - start < length;
        }
        boot_services->FreePool(space);
    }
    adapter->bar_bytes = largest;
    adapter->has_frame_buffer = has_frame_buffer;
}

static void read_adapter(EFI_PCI_IO_PROTOCOL *pci, struct adapter *adapter)
{
    UINTN segment = 0, bus = 0, device = 0, function = 0;
    uint32_t identity = read_config(pci, 0);

    pci->GetLocation(pci, &segment, &bus, &device, &function);
    *adapter = (struct adapter){.segment = (unsigned)segment,
                                .bus = (unsigned)bus,
                                .device = (unsigned)device,
                                .function = (unsigned)function,
                                .vendor_id = (uint16_t)identity,
                                .device_id = (uint16_t)(identity >> 16)};
    read_bars(pci, adapter);
    read_link(pci, adapter);
}

void display_describe(struct machine *machine)
{
    EFI_GUID guid = EFI_PCI_IO_PROTOCOL_GUID;
    UINTN count;
    EFI_HANDLE *handles = find_handles(guid, &count);

    find_frame_buffer();
    for (UINTN i = 0; i < count && machine->adapter_count < MAX_ADAPTERS; i++) {
        EFI_PCI_IO_PROTOCOL *pci = find_protocol(handles[i], guid);

        if (pci && read_config(pci, 8) >> 24 == CLASS_DISPLAY)
            read_adapter(pci, &machine->adapters[machine->adapter_count++]);
    }
    release(handles);
}
