/* Reads the configuration space of PCI functions. A function is named by its first register. */
#ifndef PMU_BASE_PCI_H
#define PMU_BASE_PCI_H

#include "pmu/base/hw.h"

#define PCI_VENDOR_INTEL 0x8086
#define PCI_SEGMENTS 16
#define PCI_BUSES 256

/* Returns a register, or 0 if it cannot be read or is all ones. */
uint32_t pci_read(const struct pmu_hw *hw, pmu_register name);

/* Returns the device ID of a function of that vendor, or 0 if there is none. */
uint32_t pci_device_of(const struct pmu_hw *hw, pmu_register function, uint32_t vendor);

/* Returns the memory address in a base address register (BAR), or 0 if it holds none. */
uint64_t pci_bar(const struct pmu_hw *hw, pmu_register function, unsigned index);

/* Says whether the function is powered and answers accesses to its memory. */
bool pci_is_awake(const struct pmu_hw *hw, pmu_register function);

#endif
