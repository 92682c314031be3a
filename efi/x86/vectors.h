/* Which vector registers to enable. Firmware leaves AVX off, and until it is enabled in XCR0 its
 * instructions fault even though CPUID lists them. */
#ifndef EFI_X86_VECTORS_H
#define EFI_X86_VECTORS_H

#include "pmu/base/hw.h"

#define XCR0_AVX UINT64_C(0x7)
#define XCR0_AVX512 UINT64_C(0xe7)
#define XCR0_AMX UINT64_C(0x60003)
#define MSR_XFD 0x1c4

/* Returns the value for XCR0 that enables all that the core has, or 0 on a core without XSAVE. */
uint64_t vectors_wanted(const struct pmu_hw *hw);

#endif
