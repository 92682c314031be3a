/* The first C code that runs, straight after start.S. */
#include <efi.h>

#include "efi/app/main.h"
#include "efi/base/allocation.h"
#include "efi/base/firmware.h"
#include "efi/base/relocate.h"
#include "efi/stages/crash.h"

/* GNU-EFI's start-up code is not used, because newer versions of it run constructors. The
 * constructors in this image are the user's, and they must run inside the quiet window. */
EFI_STATUS EFIAPI bc_efi_start(EFI_HANDLE image, EFI_SYSTEM_TABLE *system)
{
    relocate_self();
    firmware_adopt(image, system);
    firmware_on_leaving(allocation_return_all);
    crash_catch_faults();
    EFI_STATUS status = barecycle_main();
    firmware_leave();
    return status;
}
