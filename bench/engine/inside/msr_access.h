/* Accesses to MSRs that the engine has already seen to work. Only orders in ring 0 lead here. */
#ifndef ENGINE_INSIDE_MSR_ACCESS_H
#define ENGINE_INSIDE_MSR_ACCESS_H

#include <stdint.h>

static inline uint64_t bc_rdmsr(uint32_t msr)
{
    uint32_t low, high;

    __asm__ volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(msr));
    return (uint64_t)high << 32 | low;
}

static inline void bc_wrmsr(uint32_t msr, uint64_t value)
{
    __asm__ volatile("wrmsr" : : "c"(msr), "a"((uint32_t)value), "d"((uint32_t)(value >> 32)));
}

#endif
