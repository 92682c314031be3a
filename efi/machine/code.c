/* The image has no shared libraries, and takes its own interrupts. */
#include "engine/port/code.h"

#include "efi/x86/switch.h"

bool port_library_at(uint64_t address, struct library *library)
{
    (void)address;
    (void)library;
    return false;
}

bool port_is_trap_code(uint64_t address)
{
    return address >= (uintptr_t)bc_trap_stubs && address < (uintptr_t)bc_probes_start;
}
