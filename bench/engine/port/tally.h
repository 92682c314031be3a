/* What counting instructions one by one finds in one entry. The stepper and the QEMU plugin both
 * produce it. */
#ifndef ENGINE_PORT_TALLY_H
#define ENGINE_PORT_TALLY_H

#include <barecycle.h>
#include <stdint.h>

/* The stepper gives a figure only for the first. The last three come from the plugin's models. */
enum tallied {
    TALLY_INSTRUCTIONS,
    TALLY_LOADS,
    TALLY_STORES,
    TALLY_BRANCHES,
    TALLY_L1D_MISSES,
    TALLY_LLC_MISSES,
    TALLY_BRANCH_MISSES,
    TALLY_KINDS,
};

static inline const char *tally_key(enum tallied kind)
{
    static const char *const keys[TALLY_KINDS] = {[TALLY_INSTRUCTIONS] = "instructions",
                                                  [TALLY_LOADS] = "loads",
                                                  [TALLY_STORES] = "stores",
                                                  [TALLY_BRANCHES] = "branches",
                                                  [TALLY_L1D_MISSES] = "l1d-misses",
                                                  [TALLY_LLC_MISSES] = "llc-misses",
                                                  [TALLY_BRANCH_MISSES] = "branch-misses"};

    return keys[kind];
}

struct tally {
    uint64_t counts[TALLY_KINDS];
    uint64_t
        string_weight; /* The sum of repeat_weight() over the repeats of string instructions. */
    uint64_t effort; /* Instructions, with a repeated string instruction counted at each repeat. */
    uint64_t spinning; /* The instructions with which threads waited for each other. */
    uint64_t cost;     /* One number that changes if any count but those of the models does. */
    uint64_t path;     /* A hash of where the code went, in order. */
    uint64_t stride;   /* The `cost` of each iteration if all had the same, or else 0. */
};

static inline void tally_follow(struct tally *tally, uint64_t address)
{
    tally->path = tally->path * 33 + address;
}

/* A loop of 32-byte loads and stores needs an instruction for every 16 bytes. */
#define STRING_WEIGHT_PER_INSTRUCTION 16

/* What one repeat of a string instruction weighs, given its first bytes. Processors move whole
 * blocks for MOVS and STOS, but compare one element at a time. */
static inline unsigned repeat_weight(const unsigned char *code)
{
    unsigned bytes = 4;

    for (; (*code & 0xf0) != 0xa0 && (*code & 0xfc) != 0x6c; code++)
        bytes = (*code & 0xf8) == 0x48 ? 8 : *code == 0x66 ? 2 : bytes;
    bool moves = *code >= 0xa4 && (*code & 0xf6) != 0xa6;
    return !moves ? STRING_WEIGHT_PER_INSTRUCTION : *code & 1 ? bytes : 1;
}

/* How often the instruction at an offset from the program's start ran. The offset wraps around
 * for code that lies below the program. */
struct execution {
    uint64_t address;
    int64_t count;
};

/* Lets qsort order executions by address. */
static inline int compare_executions(const void *left, const void *right)
{
    const struct execution *a = left, *b = right;

    return (a->address > b->address) - (a->address < b->address);
}

/* Watches one place in the code. A place that is passed once in each iteration shows what each
 * iteration cost: the growth of the tally's `cost` from one visit to the next. */
struct pace {
    uint64_t visits, last_cost, stride;
    uint64_t changes; /* How often `stride` differed from the one before. */
};

static inline void pace_visit(struct pace *pace, uint64_t cost)
{
    uint64_t stride = cost - pace->last_cost;

    pace->changes += pace->visits++ > 1 && stride != pace->stride;
    pace->stride = stride;
    pace->last_cost = cost;
}

#define STRIDE_UNKNOWN UINT64_MAX

/* Combines one more place with the stride found so far, which starts as STRIDE_UNKNOWN. The loop's
 * own branch is always among the places that count, even if a compiler has peeled one iteration. */
static inline uint64_t pace_combine(uint64_t stride, const struct pace *pace, uint64_t iterations)
{
    if (pace->visits < 2 || (pace->visits != iterations && pace->visits != iterations - 1))
        return stride;
    return !pace->changes && (stride == STRIDE_UNKNOWN || stride == pace->stride) ? pace->stride
                                                                                  : 0;
}

/* Maps an address in any copy of a snippet to the same place in the first copy of its longer form.
 * Returns 0 for the snippet's loop and its init. */
static inline uint64_t snippet_fold(const struct bc_snippet_ *snippet, uint64_t address)
{
    uint64_t in_shorter = address - (uintptr_t)snippet->shorter_body;
    uint64_t in_longer = address - (uintptr_t)snippet->longer_body;

    if (in_shorter < snippet->shorter_copies * snippet->copy_bytes)
        return (uintptr_t)snippet->longer_body + in_shorter % snippet->copy_bytes;
    if (in_longer < (snippet->shorter_copies + snippet->copies) * snippet->copy_bytes)
        return (uintptr_t)snippet->longer_body + in_longer % snippet->copy_bytes;
    return 0;
}

#endif
