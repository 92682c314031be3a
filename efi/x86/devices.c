/* Access to the registers of devices. Firmware need not have mapped them, or mapped them uncached,
 * so each access is made through page tables of our own. */
#include "efi/x86/devices.h"

#include <string.h>

#include "efi/x86/cpu.h"
#include "efi/x86/paging.h"
#include "engine/base/macros.h"
#include "engine/port/port.h"

#define PCI_ADDRESS 0xcf8
#define PCI_DATA 0xcfc
#define LAST_ENTRY 511
#define LAST_PAGE (-PAGE_BYTES)
#define PRESENT_AND_WRITABLE (BIT(0) | MAP_WRITE)
#define FIRST_DEVICE_ADDRESS BIT(20)

static struct pci_window {
    uint64_t base;
    unsigned segment, first_bus, last_bus;
} windows[64];
static size_t window_count;

void devices_add_pci_window(uint64_t base, unsigned segment, unsigned first_bus, unsigned last_bus)
{
    if (window_count < COUNT_OF(windows))
        windows[window_count++] = (struct pci_window){base, segment, first_bus, last_bus};
}

/* Returns a register's physical address, or 0 if it has none. */
static uint64_t locate(pmu_register name)
{
    static unsigned address_bits;
    uint64_t address = register_address(name), bus = address >> 20 & 0xff, found = 0;

    if (register_space(name) != PMU_PCI)
        found = address;
    for (const struct pci_window *at = windows; !found && at < windows + window_count; at++)
        if (register_space(name) == PMU_PCI && at->segment == address >> 28 &&
            bus >= at->first_bus && bus <= at->last_bus)
            found = at->base + (address & (BIT(28) - 1));
    if (!address_bits)
        address_bits = real_cpuid(NULL, 0x80000008, 0).eax & 0x3f;
    bool is_aligned = found % (register_space(name) == PMU_MEMORY_64 ? 8 : 4) == 0;
    return is_aligned && found >= FIRST_DEVICE_ADDRESS && found >> address_bits == 0 ? found : 0;
}

/* Returns the value for CR3 of an address space like the present one, except that its last page is
 * the one that holds `address`. */
static uint64_t map_last_page(uint64_t address)
{
    static uint64_t tables[5][LAST_ENTRY + 1] __attribute__((aligned(4096)));
    static uint64_t copied;
    size_t levels = read_cr4() & CR4_FIVE_LEVELS ? 5 : 4;

    if (copied != read_cr3()) {
        copied = read_cr3();
        memcpy(tables[0], (const void *)(copied & -PAGE_BYTES), PAGE_BYTES);
    }
    for (size_t level = 1; level < levels; level++)
        tables[level - 1][LAST_ENTRY] = (uintptr_t)tables[level] | PRESENT_AND_WRITABLE;
    tables[levels - 1][LAST_ENTRY] = (address & -PAGE_BYTES) | PRESENT_AND_WRITABLE | MAP_UNCACHED;
    return (uintptr_t)tables[0];
}

/* These three are the image's only accesses to such registers. They go through EAX, as AMD requires
 * for configuration space. No compiler uses their long encoding, so the tests can find them. */
static bool access_memory(pmu_register name, bool writes, uint64_t *value)
{
    uint64_t address = locate(name), at = LAST_PAGE + address % PAGE_BYTES, own_cr3 = read_cr3();
    uint64_t data = *value;

    if (!address)
        return false;
    write_cr3(map_last_page(address));
    if (writes)
        __asm__ volatile("%{disp32%} movl %%eax, 0(%%rdi)" : : "a"(data), "D"(at) : "memory");
    else if (register_space(name) == PMU_MEMORY_64)
        __asm__ volatile("%{disp32%} movq 0(%%rdi), %%rax" : "=a"(data) : "D"(at) : "memory");
    else
        __asm__ volatile("%{disp32%} movl 0(%%rdi), %%eax" : "=a"(data) : "D"(at) : "memory");
    write_cr3(own_cr3);
    *value = data;
    return true;
}

/* Without an MCFG table, two ports reach the first 256 bytes of each function. Firmware goes on
 * using them on the boot core while another core measures, so no other core may. */
static bool aim_ports(pmu_register name)
{
    uint64_t address = register_address(name);

    if (window_count > 0 || register_space(name) != PMU_PCI || address >> 28 || address & 0xf00 ||
        !is_boot_core())
        return false;
    write_port(PCI_ADDRESS, BIT(31) | address >> 12 << 8 | (address & 0xff));
    return true;
}

bool devices_read(const struct pmu_hw *hw, pmu_register name, uint64_t *value)
{
    (void)hw;
    *value = 0;
    if (!aim_ports(name))
        return access_memory(name, false, value);
    *value = read_port(PCI_DATA);
    return true;
}

bool devices_write(const struct pmu_hw *hw, pmu_register name, uint64_t value)
{
    (void)hw;
    if (!aim_ports(name))
        return register_space(name) != PMU_MEMORY_64 && access_memory(name, true, &value);
    write_port(PCI_DATA, (uint32_t)value);
    return true;
}
