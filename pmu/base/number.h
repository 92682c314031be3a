/* Reads unsigned integers from text. Every parser in the image is built on this one. */
#ifndef PMU_BASE_NUMBER_H
#define PMU_BASE_NUMBER_H

#include <stdint.h>

/* Reads the digits at `at` in `base` (2 to 16, in either letter case) into `value`, and returns the
 * text that follows them. Blanks, a sign and a prefix such as "0x" are left to the caller. Returns
 * NULL, and leaves `value` alone, if there is no digit or the number is greater than `most`. */
const char *number_scan(const char *at, unsigned base, uint64_t most, uint64_t *value);

#endif
