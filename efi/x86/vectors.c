/* Which vector state to turn on. */
#include "efi/x86/vectors.h"

#include "efi/x86/cpu.h"

uint64_t vectors_wanted(const struct pmu_hw *hw)
{
    /* XSETBV faults if only some of a group's bits are set. */
    static const uint64_t groups[] = {XCR0_AVX, XCR0_AVX512, XCR0_AMX};
    uint64_t wanted = 3;

    if (hw->cpuid(hw, 0, 0).eax < 0xd || !(hw->cpuid(hw, 1, 0).ecx & BIT(26)))
        return 0;
    uint64_t offered = hw->cpuid(hw, 0xd, 0).eax;
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++)
        if ((offered & groups[i]) == groups[i])
            wanted |= groups[i];
    return wanted;
}
