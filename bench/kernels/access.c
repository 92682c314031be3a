/* Loads and stores that hit the L1 cache and are slow all the same: forwarded, blocked or split. */
#include <barecycle.h>
#include <string.h>

#define COPIES 64
#define PAGE 4096
#define MARK UINT64_C(0x0123456789abcdef)

/* clang-format off */

/* The value goes round through memory. The add shows that it did, every time. */
#define FORWARDING(name, about, store)                                                        \
    BC_BENCH(name, BC_ABOUT(about))                                                           \
    {                                                                                         \
        uint64_t *cell = bc_alloc(bc, sizeof *cell, 0);                                       \
                                                                                              \
        bc_work(bc, "ops", COPIES);                                                           \
        BC_SAMPLE {                                                                           \
            uint64_t count = 0;                                                               \
                                                                                              \
            BC_TIMED {                                                                        \
                __asm__ volatile(".rept %c3\n" store "; mov (%1), %0; add %2, %0\n.endr"      \
                                 : "+&r"(count) : "r"(cell), "r"(1L), "i"(COPIES) : "memory"); \
            }                                                                                 \
            BC_CHECK((uint32_t)count == (uint32_t)(COPIES * bc_iterations(bc)));              \
            BC_CHECK(*cell == count - 1);                                                     \
        }                                                                                     \
    }

FORWARDING(memory_forwarding, "A store, a load of the same 8 bytes and an add, in a chain",
           "mov %0, (%1)")
FORWARDING(memory_forwarding_blocked, "A 4-byte store, an 8-byte load and an add, in a chain",
           "mov %k0, (%1)")

/* clang-format on */

/* Within a line, across two lines, and across two pages of 4K. */
#define OFFSETS BC_SWEEP("offset", "0,60,4092")

static char *at_offset(struct bc *bc)
{
    size_t offset = (size_t)bc_param(bc, "offset");

    if (offset > PAGE)
        bc_skip(bc, "offset must be from 0 to %d", PAGE);
    bc_work(bc, "ops", COPIES);
    return (char *)bc_alloc(bc, 2 * PAGE, PAGE) + offset;
}

BC_BENCH(memory_split_load, OFFSETS, BC_ABOUT("Independent 8-byte loads at an offset in a page"))
{
    char *at = at_offset(bc);
    uint64_t mark = MARK, seen = 0;

    memcpy(at, &mark, sizeof mark);
    BC_LOOP
    {
        __asm__ volatile(".rept %c2; mov (%1), %0; .endr"
                         : "=&r"(seen)
                         : "r"(at), "i"(COPIES)
                         : "memory");
    }
    BC_CHECK(seen == mark);
}

BC_BENCH(memory_split_store, OFFSETS, BC_ABOUT("8-byte stores at an offset in a page"))
{
    char *at = at_offset(bc);
    uint64_t mark = MARK;

    BC_LOOP
    {
        __asm__ volatile(".rept %c2; mov %0, (%1); .endr" ::"r"(mark), "r"(at), "i"(COPIES)
                         : "memory");
    }
    BC_CHECK(memcmp(at, &mark, sizeof mark) == 0);
}
