/* Reads unsigned integers from text. */
#include "pmu/base/number.h"

#include <stddef.h>

#include "pmu/base/spelling.h"

#define NOT_A_DIGIT 16

static unsigned digit_value(char character)
{
    char letter = lower_case(character);

    if (letter >= '0' && letter <= '9')
        return (unsigned)(letter - '0');
    return letter >= 'a' && letter <= 'f' ? (unsigned)(letter - 'a' + 10) : NOT_A_DIGIT;
}

const char *number_scan(const char *at, unsigned base, uint64_t most, uint64_t *value)
{
    const char *start = at;
    uint64_t number = 0;

    for (unsigned digit; (digit = digit_value(*at)) < base; at++) {
        if (digit > most || number > (most - digit) / base)
            return NULL;
        number = number * base + digit;
    }
    if (at == start)
        return NULL;
    *value = number;
    return at;
}
