/* Small helpers for the fields of registers. */
#ifndef PMU_BASE_BITS_H
#define PMU_BASE_BITS_H

#include <stdbool.h>
#include <stdint.h>

#define BIT(n) (UINT64_C(1) << (n))
#define LENGTH(array) (sizeof(array) / sizeof(array)[0])

static inline uint64_t low_bits(unsigned count)
{
    return count >= 64 ? UINT64_MAX : BIT(count) - 1;
}

/* Returns the bits from `high` down to `low`, both included, which the manuals write as
 * [high:low]. */
static inline uint32_t field(uint64_t value, unsigned high, unsigned low)
{
    return (uint32_t)(value >> low & low_bits(high - low + 1));
}

static inline bool has_bit(uint64_t value, unsigned bit)
{
    return value >> bit & 1;
}

/* Returns the number of the lowest bit that is set. `value` must not be 0. */
static inline unsigned lowest_bit(uint64_t value)
{
    return (unsigned)__builtin_ctzll(value);
}

/* Returns how many bits are set. __builtin_popcountll() would need a call into libgcc. */
static inline unsigned count_bits(uint64_t value)
{
    unsigned count = 0;

    for (; value; value &= value - 1)
        count++;
    return count;
}

#endif
