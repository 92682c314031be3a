/* Every way to register and name a case in release 1.7. It builds with Google's library too. */
#include <benchmark/benchmark.h>
#include <map>

static void plain(benchmark::State &state)
{
    for (auto _ : state)
        benchmark::ClobberMemory();
    state.SetComplexityN(8);
}

static void keeps_running(benchmark::State &state)
{
    while (state.KeepRunning())
        benchmark::DoNotOptimize(state.iterations());
}

static void batched(benchmark::State &state)
{
    while (state.KeepRunningBatch(10))
        benchmark::ClobberMemory();
}

static void counting(benchmark::State &state)
{
    using benchmark::Counter;

    for (auto _ : state) {
        state.PauseTiming();
        state.ResumeTiming();
        state.SetIterationTime(0.002);
    }
    double all = (double)state.iterations();
    state.SetLabel("a label");
    state.SetBytesProcessed(state.iterations() * 100);
    state.SetItemsProcessed(state.iterations() * 3);
    state.counters = {{"bytes_per_second", state.counters["bytes_per_second"]},
                      {"items_per_second", state.counters["items_per_second"]},
                      {"plain", 7},
                      {"inverse", Counter(4, Counter::kInvert)},
                      {"per_thread", Counter(5, Counter::kAvgThreads)},
                      {"mean", Counter(6 * all, Counter::kAvgIterations)},
                      {"total", Counter(2, Counter::kIsIterationInvariant)},
                      {"rate", Counter(all, Counter::kIsRate)},
                      {"mean_rate", Counter(all, Counter::kAvgIterationsRate)},
                      {"each", Counter(2, Counter::kIsIterationInvariantRate | Counter::kInvert)}};
}

static void growing(benchmark::State &state)
{
    for (auto _ : state)
        state.SetIterationTime(1e-6 * (double)(state.range(0) * state.range(0)));
    state.SetComplexityN(state.range(0));
}

static void skipping(benchmark::State &state)
{
    state.SkipWithError("no input");
}

static void captures(benchmark::State &state, int, const char *)
{
    plain(state);
}

template <class...> void typed(benchmark::State &state)
{
    plain(state);
}

static void nothing(const benchmark::State &)
{
}

static void two_sets(benchmark::internal::Benchmark *family)
{
    family->Args({1, 2})->Args({3, 4});
}

#define WIDE long long
#define METHOD expanded

BENCHMARK(counting)->Iterations(5)->UseManualTime()->Unit(benchmark::kMicrosecond);
BENCHMARK(growing)->Range(2, 512)->Iterations(3)->UseManualTime()->Complexity(benchmark::oNLogN);
BENCHMARK(growing)->Name("best")->Range(2, 512)->Iterations(3)->UseManualTime()->Complexity();
BENCHMARK(growing)
    ->Name("by_lambda")
    ->Arg(2)
    ->Arg(9)
    ->Iterations(3)
    ->UseManualTime()
    ->Complexity([](benchmark::IterationCount n) { return (double)n; });
BENCHMARK(keeps_running)->Unit(benchmark::kMillisecond)->Arg(3)->Arg(3);
BENCHMARK(batched)->Repetitions(2)->ReportAggregatesOnly();
BENCHMARK(skipping);
BENCHMARK(plain)->Arg(-5)->Arg(1LL << 40)->Setup(nothing)->Teardown(nothing);
BENCHMARK(plain)->Range(0, 1)->Range(8, 8)->Range(-70, 70)->Range(-64, -1)->Range(-1, 0);
BENCHMARK(plain)->RangeMultiplier(1000)->Range(INT64_MIN + 1, INT64_MAX)->Range(3, 5000);
BENCHMARK(plain)->DenseRange(1, 3)->DenseRange(-4, 7, 5);
BENCHMARK(plain)->Ranges({{1, 9}, {7, 64}})->RangePair(1, 2, 3, 4)->ArgPair(5, 6)->Apply(two_sets);
BENCHMARK(plain)
    ->ArgsProduct({benchmark::CreateRange(1, 9, 3), benchmark::CreateDenseRange(0, 4, 4), {5}})
    ->ArgNames({"rows", "", "depth"});
BENCHMARK(plain)->ArgName("n")->Arg(1)->Name("renamed, \"oddly\" \\ ?\?/ é");
BENCHMARK(plain)->Arg(1)->MinTime(0.0126)->MinWarmUpTime(2)->Repetitions(3)->UseRealTime();
BENCHMARK(plain)->MeasureProcessCPUTime()->DisplayAggregatesOnly();
BENCHMARK(plain)->MeasureProcessCPUTime()->UseRealTime()->Threads(1);
BENCHMARK(plain)->Arg(1)->Arg(2)->Threads(3)->ThreadRange(3, 12)->DenseThreadRange(1, 6, 2);
BENCHMARK(plain)->ThreadPerCpu();
BENCHMARK(typed<int, WIDE>);
BENCHMARK_WITH_ARG(plain, 11);
BENCHMARK_WITH_ARG2(plain, 12, 13);
BENCHMARK_WITH_UNIT(plain, benchmark::kSecond);
BENCHMARK_RANGE(plain, 14, 99);
BENCHMARK_CAPTURE(captures, some words, 1, "x")->Arg(2);
BENCHMARK_TEMPLATE(typed, std::map<int, char *>, WIDE);
BENCHMARK_TEMPLATE1(typed, WIDE);
BENCHMARK_TEMPLATE2(typed, int, float);

struct Fixture : benchmark::Fixture {
};
template <class...> struct Typed : benchmark::Fixture {
};

/* clang-format off */
BENCHMARK_F(Fixture, at_once)(benchmark::State &state) { plain(state); }
BENCHMARK_DEFINE_F(Fixture, METHOD)(benchmark::State &state) { plain(state); }
BENCHMARK_REGISTER_F(Fixture, METHOD)->Arg(1);
BENCHMARK_TEMPLATE_F(Typed, a, int, WIDE)(benchmark::State &state) { plain(state); }
BENCHMARK_TEMPLATE1_F(Typed, b, WIDE)(benchmark::State &state) { plain(state); }
BENCHMARK_TEMPLATE2_F(Typed, c, int, char)(benchmark::State &state) { plain(state); }
BENCHMARK_TEMPLATE_DEFINE_F(Typed, d, int, char)(benchmark::State &state) { plain(state); }
BENCHMARK_TEMPLATE1_DEFINE_F(Typed, e, int)(benchmark::State &state) { plain(state); }
BENCHMARK_TEMPLATE2_DEFINE_F(Typed, f, int, char)(benchmark::State &state) { plain(state); }
/* clang-format on */
BENCHMARK_REGISTER_F(Typed, f);
BENCHMARK_REGISTER_F(Typed, e);
BENCHMARK_REGISTER_F(Typed, d);

int main(int argc, char **argv)
{
    benchmark::Initialize(&argc, argv);
    benchmark::RegisterBenchmark("in main/function", plain)->Arg(1);
    benchmark::RegisterBenchmark("in main/lambda", [&](benchmark::State &state) { plain(state); });
    benchmark::RegisterBenchmark("in main/arguments", captures, 1, "x");
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
}
