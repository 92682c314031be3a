// One source for Google Benchmark and for barecycle.
#include <benchmark/benchmark.h>

#include <atomic>

alignas(128) static std::atomic<long> counter;

static void contended(benchmark::State &state)
{
    for (auto _ : state)
        counter++;
}
BENCHMARK(contended)->Threads(2);

BENCHMARK_MAIN();
