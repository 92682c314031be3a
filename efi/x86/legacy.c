/* Silencing the 8259. It reaches the boot core through LINT0, and on coreboot also through a pin of
 * the I/O APIC, where the local APIC's priority does not hold it back. It is masked at the source,
 * which remembers a request. A masked pin would lose the edge, and firmware's tick with it. */
#include "efi/x86/legacy.h"

#include "efi/x86/cpu.h"

#define MASK_PORT 0x21
#define ALL_MASKED 0xff

bool legacy_is_there;
static uint8_t firmware_mask = ALL_MASKED;

void legacy_silence(void)
{
    if (!legacy_is_there || !is_boot_core())
        return;
    firmware_mask = read_port_byte(MASK_PORT);
    if (firmware_mask == ALL_MASKED)
        return;
    write_port_byte(MASK_PORT, ALL_MASKED);
    /* A request that was already on its way arrives here, as a spurious one, and not in a
     * kernel. */
    __asm__ volatile("sti; nop; nop; cli" ::: "memory");
}

void legacy_restore(void)
{
    if (firmware_mask == ALL_MASKED || !is_boot_core())
        return;
    write_port_byte(MASK_PORT, firmware_mask);
    firmware_mask = ALL_MASKED;
}
