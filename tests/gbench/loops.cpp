/* Loops whose cost and behaviour are known in advance. It has no main(). */
#include <barecycle.h>
#include <benchmark/benchmark.h>
#include <vector>

using benchmark::State;

#define NOPS(count) __asm__ volatile(".rept " #count "; nop; .endr")
#define REQUIRE(condition) ((condition) ? (void)0 : state.SkipWithError(#condition))

static void ranged(State &state)
{
    for (auto _ : state)
        NOPS(10);
    state.SetBytesProcessed(state.iterations() * 64);
    state.counters["each"] = {2, benchmark::Counter::kIsIterationInvariantRate};
    state.counters["undefined"] = {0, benchmark::Counter::kInvert};
    state.SetLabel("=1+1");
}
BENCHMARK(ranged);
BENCHMARK(ranged)->Threads(1)->Threads(2);
BENCHMARK(ranged)->Name("namesake");
BENCHMARK([](State &state) {
    for (auto _ : state)
        NOPS(20);
})->Name("namesake");

static void paused(State &state)
{
    for (auto _ : state) {
        state.PauseTiming();
        NOPS(500);
        state.ResumeTiming();
        NOPS(10);
    }
}
BENCHMARK(paused);

/* The clock is paused from one iteration into the next, and so from one sample into the next. */
static void ends_paused(State &state)
{
    for (auto _ : state) {
        NOPS(500);
        state.ResumeTiming();
        NOPS(10);
        state.PauseTiming();
    }
}
BENCHMARK(ends_paused);

static void batches(State &state)
{
    int64_t made = 0;

    for (; state.KeepRunningBatch(100); made += 100)
        NOPS(1000);
    REQUIRE(made == state.iterations() && (made - state.max_iterations) / 100 == 0);
    state.SetItemsProcessed(made);
}
BENCHMARK(batches);
BENCHMARK(batches)->Iterations(250);

static void one_batch(State &state)
{
    while (state.KeepRunningBatch(state.max_iterations))
        for (int64_t left = state.max_iterations; left > 0; left--)
            NOPS(10);
}
BENCHMARK(one_batch);

static int set_ups, tear_downs;

static void keeps_its_promise(State &state)
{
    int64_t made = 0;

    REQUIRE(state.iterations() == 0 && set_ups == tear_downs + 1);
    while (state.KeepRunning())
        REQUIRE(state.iterations() == ++made);
    REQUIRE(made == state.max_iterations && state.iterations() == made);
    state.counters["calls"] = set_ups;
    state.counters["made"] = (double)made;
}
BENCHMARK(keeps_its_promise)->Setup([](const State &) { set_ups++; })->Teardown([](const State &) {
    tear_downs++;
});

/* The input runs out after so many iterations. */
static void uses_up_input(State &state)
{
    std::vector<int> input(37);

    for (auto _ : state) {
        NOPS(100);
        input.pop_back();
    }
    REQUIRE(input.empty());
}
BENCHMARK(uses_up_input)->Iterations(37);

/* These values are in registers whenever a sample ends. */
static void keeps_registers(State &state)
{
    double sum = 0;
    long double wide = 0;
    int64_t a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0, i = 0, j = 0, k = 0;

    for (auto _ : state) {
        sum += 1, wide += 1, a++, b++, c++, d++, e++, f++, g++, h++, i++, j++, k++;
        __asm__("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
        __asm__("" : "+r"(g), "+r"(h), "+r"(i), "+r"(j), "+r"(k));
    }
    REQUIRE(sum == (double)state.iterations() && wide == sum);
    REQUIRE(a + b + c + d + e + f + g + h + i + j + k == 11 * state.max_iterations);
}
BENCHMARK(keeps_registers);

/* A function that calls nothing may keep its variables below the stack pointer. */
static __attribute__((noinline)) int64_t count_in_red_zone(State &state)
{
    volatile int64_t counts[8] = {};
    int64_t sum = 0;

    while (state.KeepRunning())
        counts[7] = counts[7] + 1;
    for (int64_t count : counts)
        sum += count;
    return sum;
}
BENCHMARK([](State &state) {
    int64_t sum = count_in_red_zone(state);
    REQUIRE(sum == state.max_iterations);
})->Name("keeps_red_zone");

static void goes_wrong(State &state)
{
    if (state.range(0) == 0)
        return state.SkipWithMessage("not today");
    if (state.range(0) == 1)
        return;
    if (state.range(0) == 6)
        state.SkipWithError("before the loop");
    for (int64_t batch = 1; state.range(0) == 2 && state.KeepRunningBatch(batch); batch++)
        NOPS(1);
    for (auto _ : state) {
        if (state.range(0) == 3)
            break;
        if (state.range(0) == 4)
            benchmark::DoNotOptimize(state.range(1));
        state.SkipWithError(std::string("bad input"));
    }
}
BENCHMARK(goes_wrong)->DenseRange(0, 6);

static void describes_machine(State &state)
{
    const benchmark::CPUInfo &cpu = benchmark::CPUInfo::Get();

    for (auto _ : state)
        NOPS(1);
    REQUIRE(cpu.caches.at(0).type == "Data" && cpu.caches[0].size >= 16 << 10);
    state.counters["hz"] = cpu.cycles_per_second;
}
BENCHMARK(describes_machine);

/* What releases after 1.7 added. */

template <class...> void typed(State &state, int = 0)
{
    for (auto _ : state) {
        benchmark::ScopedPauseTiming pause(state);
        benchmark::DoNotOptimize(state.range_size() + 1);
    }
    state.SetLabel(state.name());
}
BENCHMARK_TEMPLATE1_CAPTURE(typed, int, one, 1);
BENCHMARK_TEMPLATE2_CAPTURE(typed, int, char, two, 2)->Apply([](benchmark::Benchmark *family) {
    family->Arg(4);
});
BENCHMARK_NAMED(ranged, again);
BENCHMARK(ranged)->Name("DISABLED_ranged");

template <class T> struct Holder : benchmark::Fixture {
    void SetUp(const State &) override
    {
        value = 3;
    }
    T value = 0;
};
BENCHMARK_TEMPLATE_METHOD_F(Holder, holds)(State &state)
{
    for (auto _ : state)
        benchmark::DoNotOptimize(Base::value);
    state.counters["value"] = Base::value;
}
BENCHMARK_TEMPLATE_INSTANTIATE_F(Holder, holds, short);

BC_BENCH(a_kernel)
{
    BC_LOOP
    {
        NOPS(10);
    }
    bc_report(bc, "ratio", 1);
    bc_report(bc, "ratio", 0.25);
    bc_report(bc, "@odd, \"name\"", -3);
    bc_label(bc, "mine");
}

BC_BENCH(reports_nonsense)
{
    bc_report(bc, "ratio", __builtin_nan(""));
}
