/* Reads the configuration space of PCI functions. The offsets are the PCI specification's. */
#include "pmu/base/pci.h"

#include "pmu/base/bits.h"
#include "pmu/base/msr.h"

enum { COMMAND_AND_STATUS = 4, FIRST_BAR = 0x10, FIRST_CAPABILITY = 0x34 };
enum { DECODES_MEMORY = 1, HAS_CAPABILITIES = 20 };
enum { POWER_MANAGEMENT = 1, MOST_CAPABILITIES = 48, BARS = 6 };

uint32_t pci_read(const struct pmu_hw *hw, pmu_register name)
{
    uint64_t value;

    return pmu_read(hw, name, &value) ? (uint32_t)value : 0;
}

uint32_t pci_device_of(const struct pmu_hw *hw, pmu_register function, uint32_t vendor)
{
    uint32_t identity = pci_read(hw, function);

    return field(identity, 15, 0) == vendor ? field(identity, 31, 16) : 0;
}

uint64_t pci_bar(const struct pmu_hw *hw, pmu_register function, unsigned index)
{
    pmu_register bar = function + FIRST_BAR + UINT64_C(4) * index;
    uint64_t low = index < BARS ? pci_read(hw, bar) : 0, high = 0;
    bool is_port = has_bit(low, 0), is_wide = field(low, 2, 1) == 2;

    if (is_port || (is_wide && (index + 1 == BARS || !pmu_read(hw, bar + 4, &high))))
        return 0;
    return has_bit(high, 31) ? 0 : high << 32 | (low & ~low_bits(4));
}

bool pci_is_awake(const struct pmu_hw *hw, pmu_register function)
{
    uint32_t state = pci_read(hw, function + COMMAND_AND_STATUS);
    uint32_t at = has_bit(state, HAS_CAPABILITIES) ? pci_read(hw, function + FIRST_CAPABILITY) : 0;

    if (!has_bit(state, DECODES_MEMORY))
        return false;
    for (int hops = 0; (at &= 0xfc) != 0 && hops < MOST_CAPABILITIES; hops++) {
        uint32_t header = pci_read(hw, function + at);

        if (field(header, 7, 0) == POWER_MANAGEMENT)
            return field(pci_read(hw, function + at + 4), 1, 0) == 0;
        at = field(header, 15, 8);
    }
    return true;
}
