/* Letter case, and how far a misspelt word is from a known one. */
#include "pmu/base/spelling.h"

#include <stdbool.h>
#include <string.h>

#define LONGEST_WORD 255

char lower_case(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

char upper_case(char letter)
{
    return (char)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
}

static bool alike(char a, char b)
{
    return lower_case(a) == lower_case(b);
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

unsigned edit_distance(const char *a, const char *b)
{
    size_t rows = least(strlen(a), LONGEST_WORD), columns = least(strlen(b), LONGEST_WORD);
    /* cost[i % 3][j] is the distance from the first i characters of `a` to the first j of `b`. A
     * swap looks two rows back, so three rows are enough. */
    unsigned char cost[3][LONGEST_WORD + 1];

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;

            if (i > 0 && j > 0) {
                best = cost[(i - 1) % 3][j - 1] + !alike(a[i - 1], b[j - 1]);
                best = least(best, least(cost[(i - 1) % 3][j], cost[i % 3][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                best = least(best, cost[(i - 2) % 3][j - 2] + 1U);
            cost[i % 3][j] = (unsigned char)best;
        }
    }
    return cost[rows % 3][columns];
}
