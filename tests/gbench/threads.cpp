// What Google Benchmark promises about threads.
#include <benchmark/benchmark.h>

#include <atomic>
#include <cstdlib>

static std::atomic<long> *counter;
static std::atomic<int> open_set_ups;

static void shared(benchmark::State &state)
{
    if (state.thread_index() == 0)
        counter = new std::atomic<long>(0);
    for (auto _ : state)
        ++*counter;
    if (open_set_ups != 1)
        state.SkipWithError("Setup did not run once");
    if (state.thread_index() == 0 && *counter != state.iterations() * state.threads())
        state.SkipWithError("the threads did not make the same iterations");
    state.counters["sum"] = state.thread_index() + 1;
    state.counters["mean"] =
        benchmark::Counter(state.thread_index() + 1, benchmark::Counter::kAvgThreads);
    state.SetBytesProcessed(8 * state.iterations());
}
BENCHMARK(shared)
    ->ThreadRange(1, 2)
    ->Threads(600)
    ->Setup([](const benchmark::State &) { open_set_ups++; })
    ->Teardown([](const benchmark::State &) { open_set_ups--; });

// Threads may pause as often as each likes.
static void uneven(benchmark::State &state)
{
    while (state.KeepRunning()) {
        if (state.thread_index() == 1) {
            state.PauseTiming();
            state.ResumeTiming();
        }
    }
}
BENCHMARK(uneven)->Threads(2);

static void gives_up(benchmark::State &state)
{
    if (state.thread_index() == 1)
        state.SkipWithError("no luck");
    for (auto _ : state)
        benchmark::ClobberMemory();
}
BENCHMARK(gives_up)->Threads(2);

BENCHMARK_MAIN();
