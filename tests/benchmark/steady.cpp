/* Steady loops, which google_suite.py runs unchanged with Google's library and with barecycle. */
#include <benchmark/benchmark.h>
#include <cmath>
#include <cstring>
#include <numeric>
#include <vector>

static void hash_bytes(benchmark::State &state)
{
    std::vector<unsigned char> bytes(state.range(0), 7);
    uint64_t hash = 0;

    for (auto _ : state) {
        for (unsigned char byte : bytes)
            hash = (hash ^ byte) * 0x100000001b3;
        benchmark::DoNotOptimize(hash);
    }
    state.SetBytesProcessed(state.iterations() * state.range(0));
}
BENCHMARK(hash_bytes)->Arg(16)->Arg(16384);

static void square_root(benchmark::State &state)
{
    double value = 2;

    for (auto _ : state)
        value = std::sqrt(value + 3);
    benchmark::DoNotOptimize(value);
}
BENCHMARK(square_root);

static void divide(benchmark::State &state)
{
    uint64_t value = 1, divisor = state.range(0);

    while (state.KeepRunning())
        value = ~value / divisor;
    benchmark::DoNotOptimize(value);
}
BENCHMARK(divide)->Arg(7);

static void follow_links(benchmark::State &state)
{
    std::vector<unsigned> next(1024);
    unsigned at = 0;

    std::iota(next.begin(), next.end() - 1, 1);
    for (auto _ : state)
        at = next[at];
    benchmark::DoNotOptimize(at);
}
BENCHMARK(follow_links);

BENCHMARK_MAIN();
