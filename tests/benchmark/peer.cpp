// The loops of the suite's latency kernels, under Google Benchmark with its default settings.
#include <benchmark/benchmark.h>
#include <cstdint>
#include <emmintrin.h>

#define CHAIN(name, type, constraint, first, constant, text)                                \
    static void latency_##name(benchmark::State &state)                                     \
    {                                                                                       \
        type x = first, k = constant;                                                       \
        for (auto _ : state)                                                                \
            asm volatile(".rept 64\n" text "\n.endr" : "+&" constraint(x) : constraint(k)); \
    }                                                                                       \
    BENCHMARK(latency_##name)

using pointer = const void *;
static const pointer cells[7] = {cells + 1, cells + 2, cells + 3, cells + 4,
                                 cells + 5, cells + 6, cells};
static const double near_one = 1.0000000000123457;

CHAIN(add, uint64_t, "r", 0x0123456789abcdef, 7, "add %1, %0");
CHAIN(imul, uint64_t, "r", 0x0123456789abcdef, 7, "imul %1, %0");
CHAIN(popcnt, uint64_t, "r", 0x0123456789abcdef, 0, "popcnt %0, %0");
CHAIN(addsd, __m128d, "x", _mm_set_sd(0.5), _mm_set_sd(near_one), "addsd %1, %0");
CHAIN(mulsd, __m128d, "x", _mm_set_sd(0.7), _mm_set_sd(near_one), "mulsd %1, %0");
CHAIN(load, pointer, "r", cells, nullptr, "mov (%0), %0");

BENCHMARK_MAIN();
