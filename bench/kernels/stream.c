/* Bandwidth against the working set, with the widest vectors that the core has. */
#include <barecycle.h>
#include <string.h>

#define UNROLL 8
#define GRAIN (UNROLL * 64) /* One turn of the widest loop. */
#define PATTERN UINT64_C(0x0123456789abcdef)

struct loops {
    uint64_t (*read)(struct bc *bc, const void *start, size_t bytes); /* All words ORed. */
    void (*write)(struct bc *bc, void *start, size_t bytes);
    void (*copy)(struct bc *bc, void *to, const void *from, size_t bytes);
};

/* clang-format off */
#define EACH_OF_EIGHT(step) step(0); step(1); step(2); step(3); step(4); step(5); step(6); step(7)
#define READ_ONE(i) sums[(i) % 4] |= at[i]; BC_HIDE_FP(sums[(i) % 4])
#define WRITE_ONE(i) at[i] = value
#define COPY_ONE(i) value = in[i]; BC_HIDE_FP(value); at[i] = value

/* The timed loop is inside these, so that an iteration costs no call. */
#define LOOPS(width, sets)                                                                    \
    typedef uint64_t vector##width __attribute__((vector_size(width), may_alias));            \
                                                                                              \
    __attribute__((target(sets)))                                                             \
    static uint64_t read##width(struct bc *bc, const void *start, size_t bytes)               \
    {                                                                                         \
        const vector##width *first = start, *end = first + bytes / (width);                   \
        vector##width sums[4] = {{0}};                                                        \
        uint64_t sum = 0;                                                                     \
                                                                                              \
        BC_LOOP {                                                                             \
            const vector##width *at = first;                                                  \
            BC_HIDE(at);                                                                      \
            do { EACH_OF_EIGHT(READ_ONE); } while ((at += UNROLL) != end);                    \
        }                                                                                     \
        vector##width all = sums[0] | sums[1] | sums[2] | sums[3];                            \
        for (size_t i = 0; i < (width) / sizeof sum; i++)                                     \
            sum |= all[i];                                                                    \
        return sum;                                                                           \
    }                                                                                         \
                                                                                              \
    __attribute__((target(sets)))                                                             \
    static void write##width(struct bc *bc, void *start, size_t bytes)                        \
    {                                                                                         \
        vector##width *first = start, *end = first + bytes / (width);                         \
        vector##width value = (vector##width){0} + PATTERN;                                   \
                                                                                              \
        BC_LOOP {                                                                             \
            vector##width *at = first;                                                        \
            do { EACH_OF_EIGHT(WRITE_ONE); BC_TOUCH(at); } while ((at += UNROLL) != end);     \
        }                                                                                     \
    }                                                                                         \
                                                                                              \
    __attribute__((target(sets)))                                                             \
    static void copy##width(struct bc *bc, void *to, const void *from, size_t bytes)          \
    {                                                                                         \
        vector##width *first = to, *end = first + bytes / (width), value;                     \
                                                                                              \
        BC_LOOP {                                                                             \
            const vector##width *in = from;                                                   \
            vector##width *at = first;                                                        \
            do { EACH_OF_EIGHT(COPY_ONE); in += UNROLL; BC_TOUCH(at); BC_HIDE(in); }          \
            while ((at += UNROLL) != end);                                                    \
        }                                                                                     \
    }                                                                                         \
                                                                                              \
    static const struct loops loops##width = {read##width, write##width, copy##width}

LOOPS(16, "sse2");
LOOPS(32, "avx");
LOOPS(64, "avx512f");
/* clang-format on */

static const struct loops *widest(struct bc *bc)
{
    return bc_has(bc, "avx512f") ? &loops64 : bc_has(bc, "avx") ? &loops32 : &loops16;
}

/* A thread's share of the sweep's value, rounded down to whole turns of the loop. It is also the
 * work of an iteration. */
static size_t working_set(struct bc *bc, size_t grain)
{
    size_t bytes = (size_t)bc_param(bc, "bytes") / bc_threads(bc) / grain * grain;

    if (bytes == 0)
        bc_skip(bc, "it needs at least %zu bytes", grain * bc_threads(bc));
    bc_work(bc, "bytes", (double)bytes);
    return bytes;
}

#define STREAM BC_SWEEP("bytes", "4K..256M*2"), BC_EVENTS("loads, stores"), BC_ROUNDS(6)

static void read_working_set(struct bc *bc)
{
    size_t bytes = working_set(bc, GRAIN), last = bytes / sizeof(uint64_t) - 1;
    uint64_t *words = bc_alloc(bc, bytes, 0);

    /* One bit each, from the first word to the last. */
    for (size_t bit = 0; bit < 64; bit++)
        words[last * bit / 63] = UINT64_C(1) << bit;
    BC_CHECK(widest(bc)->read(bc, words, bytes) == UINT64_MAX);
}

BC_BENCH(memory_read, STREAM, BC_GROUP_SWEEP("tour", "bytes", "16K,256K,4M,64M"),
         BC_ABOUT("Vector loads of the whole working set, in order"))
{
    read_working_set(bc);
}

BC_BENCH(memory_read_threads, BC_THREADS("all"), BC_SWEEP("bytes", "512M"), BC_ROUNDS(6),
         BC_GROUP("cores"), BC_ABOUT("Vector loads of a working set that is split among threads"))
{
    read_working_set(bc);
}

BC_BENCH(memory_write, STREAM, BC_ABOUT("Vector stores to the whole working set, in order"))
{
    size_t bytes = working_set(bc, GRAIN);
    uint64_t *words = bc_alloc(bc, bytes, 0);

    widest(bc)->write(bc, words, bytes);
    BC_CHECK(words[0] == PATTERN && memcmp(words, words + 1, bytes - sizeof *words) == 0);
}

BC_BENCH(memory_copy, STREAM,
         BC_ABOUT("One half of the working set copied to the other; bytes read plus written"))
{
    size_t half = working_set(bc, 2 * GRAIN) / 2, count = half / sizeof(uint64_t);
    uint64_t *from = bc_alloc(bc, 2 * half, 0), *to = from + count;

    for (size_t i = 0; i < count; i++)
        from[i] = i + 1;
    widest(bc)->copy(bc, to, from, half);
    BC_CHECK(to[count - 1] == count && memcmp(to, from, half) == 0);
}
