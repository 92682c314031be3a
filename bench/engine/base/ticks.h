/* The time-stamp counter. */
#ifndef ENGINE_BASE_TICKS_H
#define ENGINE_BASE_TICKS_H

#include <stdint.h>

static inline uint64_t read_ticks(void)
{
    return __builtin_ia32_rdtsc();
}

#endif
