/* Turns one row of a table into the kernels latency_NAME and throughput_NAME.
 *
 * A row gives the instruction twice: in assembly, where X is the value that it updates and K a
 * constant, and as a C expression of `x` and `k`. The first is timed; the second says what the
 * last sample must have computed. */
#ifndef KERNELS_INSTRUCTION_H
#define KERNELS_INSTRUCTION_H

#include <barecycle.h>
#include <immintrin.h>

#define X "\\lane"
#define K "%[k]"

#define CHAIN_COPIES 64
/* Enough chains to fill two units of latency five, and few enough to stay in registers. */
#define LANES 12
#define LANE_COPIES 10

/* clang-format off */

/* Bits are compared, since vectors have no `==` that gives one answer. */
#define CHECK_RESULTS(type, one, another, first, model, copies)                               \
    type x = (first), results[] = {one, another};                                             \
    for (uint64_t left = bc_iterations(bc) * (copies); left > 0; left--)                      \
        x = model;                                                                            \
    type expected[] = {x, x};                                                                 \
    BC_CHECK(__builtin_memcmp((char *)results, (char *)expected, sizeof results) == 0)

#define REPEATED(copies, lanes, text)                                                         \
    ".rept " #copies "\n.irp lane, " lanes "\n" text "\n.endr\n.endr"
#define EXPAND_REPEATED(...) REPEATED(__VA_ARGS__)

/* `lead` runs once an iteration, ahead of the copies. `class` is a register constraint. */
#define LATENCY(name, about, sets, type, class, lead, text, first, constant, model, ...)      \
    BC_BENCH_FOR(sets, latency_##name, BC_ABOUT("A chain of " about), __VA_ARGS__)            \
    {                                                                                         \
        type k = constant, a = first;                                                         \
                                                                                              \
        bc_work(bc, "ops", CHAIN_COPIES);                                                     \
        BC_SAMPLE {                                                                           \
            a = first;                                                                        \
            BC_TIMED {                                                                        \
                __asm__ volatile(lead EXPAND_REPEATED(CHAIN_COPIES, "%0", text)               \
                                 : "+&" class(a) : [k] class(k));                             \
            }                                                                                 \
        }                                                                                     \
        CHECK_RESULTS(type, a, a, first, model, CHAIN_COPIES);                                \
    }

/* Two lanes are checked. More would not stay in registers across the call that ends a sample. */
#define THROUGHPUT(name, about, sets, type, class, lead, text, first, constant, model, ...)   \
    BC_BENCH_FOR(sets, throughput_##name, BC_ABOUT("Independent " about), __VA_ARGS__)        \
    {                                                                                         \
        type k = constant, a, b, c, d, e, f, g, h, i, j, l, m;                                \
                                                                                              \
        bc_work(bc, "ops", LANES * LANE_COPIES);                                              \
        a = m = first;                                                                        \
        BC_SAMPLE {                                                                           \
            a = b = c = d = e = f = g = h = i = j = l = m = first;                            \
            BC_TIMED {                                                                        \
                __asm__ volatile(                                                             \
                    lead EXPAND_REPEATED(LANE_COPIES, "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11", text) \
                    : "+&" class(a), "+&" class(b), "+&" class(c), "+&" class(d),             \
                      "+&" class(e), "+&" class(f), "+&" class(g), "+&" class(h),             \
                      "+&" class(i), "+&" class(j), "+&" class(l), "+&" class(m)              \
                    : [k] class(k));                                                          \
            }                                                                                 \
        }                                                                                     \
        CHECK_RESULTS(type, a, m, first, model, LANE_COPIES);                                 \
    }

#define INSTRUCTION(...) LATENCY(__VA_ARGS__) THROUGHPUT(__VA_ARGS__) struct bc

/* clang-format on */

#endif
