/* Which vector state to turn on. Firmware leaves AVX off, and then it faults whatever CPUID says.
 */
#ifndef X86_VECTORS_H
#define X86_VECTORS_H

#include <hw.h>

#define XCR0_AVX UINT64_C(0x7)
#define XCR0_AVX512 UINT64_C(0xe7)
#define XCR0_AMX UINT64_C(0x60003)
#define MSR_XFD 0x1c4

/* The value for XCR0, or 0 on a core without XSAVE. */
uint64_t vectors_wanted(const struct pmu_hw *hw);

#endif
