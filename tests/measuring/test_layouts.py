"""Where the linker and the allocator put things gets no verdict, and moving them breaks nothing."""

import re
import subprocess

import pytest

UNRELATED = "const char t[9100] = {1}; int hits[111]; int f(int i) { return t[i] + hits[i]++; }"

BY_ADDRESS = r'''
    #include <absl/container/flat_hash_map.h>
    #include <benchmark/benchmark.h>
    #include <string>
    #include <unordered_set>
    using benchmark::DoNotOptimize;
    static void other(benchmark::State &s) { for (auto _ : s) { } s.SetLabel(LABEL); }
    static void from_literal(benchmark::State &s) {
        const char *text = "content-type";
        for (auto _ : s) { DoNotOptimize(text); std::string t(text); DoNotOptimize(t.data()); }
    }
    static void absl_miss(benchmark::State &s) {
        absl::flat_hash_map<long, long> m;
        for (long i = 0; i < 56; i++) m[i] = i;
        for (auto _ : s) { long k = 1000; DoNotOptimize(k); DoNotOptimize(m.find(k)); }
    }
    static int pool[8];
    template <int extra> static void pointers(benchmark::State &s) {
        std::unordered_set<int *> u;
        for (int &each : pool) u.insert({&each, new int});
        for (auto _ : s) {
            for (int &each : pool) DoNotOptimize(u.count(&each));
            asm volatile(".rept %c0; test %%esp, %%esp; .endr" : : "i"(extra) : "cc");
        }
    }
    BENCHMARK(other); BENCHMARK(from_literal); BENCHMARK(absl_miss);
    BENCHMARK(pointers<0>)->Name("pointers"); BENCHMARK(pointers<EXTRA>)->Name("regressed");
'''


def gate(barecycle, old, new):
    """The exit status, and each case's interval and verdict."""
    done = barecycle("compare", old.folder, new.folder, "--metric", "instructions",
                     "--fail-above", "2%")
    print(done.stdout, done.stderr)
    rows = re.findall(r"^(\w+) +[\d.]+ +[\d.]+ +\S+% +(\S+) +(\w+)$", done.stdout, re.M)
    return done.returncode, {name: (interval, verdict) for name, interval, verdict in rows}


def test_a_label_and_an_unused_file_get_no_verdict_but_three_percent_does(run, barecycle, tmp_path):
    (tmp_path / "unrelated.c").write_text(UNRELATED)
    libs = subprocess.check_output(["pkg-config", "--libs", "absl_flat_hash_map"], text=True)
    old, new = (run(f'#define LABEL "{label}"\n#define EXTRA {extra}\n{BY_ADDRESS}', *more,
                    f"--libs={libs}", "--set", "span=64", suffix=".cpp")
                for label, extra, more in [("old", 1, []), ("oldest1", 8, ["unrelated.c"])])

    for kernel in "absl_miss", "pointers":
        before, after = (side.records.result(kernel)["metrics"]["instructions"]
                         for side in (old, new))
        alike = [one == other for one, other in zip(before["layouts"], after["layouts"])]
        assert sum(alike) >= 18  # Now and then the new array takes another variable's place.
        assert before["ci"] == [min(before["layouts"]), max(before["layouts"])]
        assert before["ci"][1] > 1.05 * before["ci"][0]
        assert re.search(rf"^{kernel} .* layouts", old.stdout, re.M)
    status, rows = gate(barecycle, old, new)
    assert (status, rows.pop("regressed")[1]) == (1, "slower")
    assert rows.pop("from_literal")[1] == "equivalent"
    assert rows["absl_miss"] == rows["pointers"] == ("+0.0%..+0.0%", "equivalent")


COPIES = r'''
    #ifdef EXTRA
    int unrelated(int a, int b) { return a / b + a % (b + 1) + a * 77 / (b + 3); }
    #endif
    #define COPY(n, ...)                                                                  \
        __attribute__((noinline)) unsigned hash##n(const unsigned char *p, int length) {  \
            unsigned h = 0;                                                               \
            for (int i = 0; i < length; i++) h = (h ^ p[i]) + (p[i] > 64 ? 1 : 7);        \
            return h;                                                                     \
        }                                                                                 \
        BC_BENCH(copy##n, __VA_ARGS__) {                                                  \
            unsigned char key[8] = "abcDEF1";                                             \
            int length = 4;                                                               \
            BC_LOOP { BC_HIDE(length); BC_TOUCH(key); BC_KEEP(hash##n(key, length)); }    \
        }
    #define SHIFT(bytes) __asm__(".text; .p2align 6; .fill " #bytes ", 1, 0xcc");
    COPY(0, BC_ABOUT("")) SHIFT(16) COPY(1, BC_VERSUS(copy0)) SHIFT(32) COPY(2, BC_VERSUS(copy0))
'''
# As in a project's own build, where a function starts wherever the one before it ends.
PACKED = "--cflags=-fno-ipa-icf -falign-functions=16 -fno-function-sections -fno-toplevel-reorder"


def test_padding_is_counted_but_is_no_regression_and_no_difference_between_copies(run, barecycle):
    old, new = (run(COPIES, PACKED + flag, "--set", "span=64") for flag in (" -DEXTRA", ""))
    counts = [result["metrics"]["instructions"] for side in (old, new)
              for result in side.records.results]
    assert counts[0]["value"] != counts[3]["value"]
    assert len({count["value"] for count in counts[:3]}) > 1
    assert len({count.get("weighted", count["value"]) for count in counts}) == 1
    assert old.stdout.count("as many") == 2
    assert gate(barecycle, old, new) == (0, {f"copy{n}": ("exact", "equivalent") for n in range(3)})


def test_copies_of_a_function_lie_alike_in_their_cache_lines(run):
    done = run(COPIES + '''BC_BENCH(alike) {
        BC_LOOP { }
        BC_CHECK(((uintptr_t)hash0 | (uintptr_t)hash1 | (uintptr_t)hash2) % 64 == 0); }''',
               "--cflags=-fno-ipa-icf -fno-align-loops", "--select", "alike", on="linux")
    assert done.records.statuses == {"alike": "ok"}


MOVED = r'''
    #include <cstdio>
    #include <cstdlib>
    #include <cstring>
    #include <string>
    #include <vector>
    namespace { struct Local { virtual ~Local() { } int code = 7; }; }
    alignas(4096) char page[100];
    static int table[4] = {1, 2, 3, 4}, counter, *to_counter = &counter, *past = table + 4;
    static char large[1 << 20];
    static int of_thread; thread_local int *to_of_thread = &of_thread;
    static const char *const words[] = {"zero", "one"};
    static std::vector<int *> made = {&counter, table};
    static std::string short_text = "inside itself";
    static __attribute__((noinline)) int choose(int n) {
        switch (n) {
        case 0: return rand(); case 1: return puts(""); case 2: throw Local();
        case 3: return abs(counter); case 4: return table[1]; case 5: return large[9];
        }
        return 0;
    }
    BC_BENCH(intact) {
        long letter = 'c', one = 1;
        int two = 2;
        BC_HIDE(letter); BC_HIDE(one); BC_HIDE(two);
        BC_TOUCH(&to_counter); BC_TOUCH(&past); BC_TOUCH(table); BC_TOUCH(&to_of_thread);
        char *aligned = page;
        BC_HIDE(aligned);
        BC_LOOP { }
        BC_CHECK((uintptr_t)aligned % 4096 == 0 && (uintptr_t)bc_alloc(bc, 64, 0) % 4096 == 0);
        BC_CHECK(to_counter == &counter && made[0] == &counter && past - made[1] == 4);
        BC_CHECK(to_of_thread == &of_thread && table[letter - 'a'] == 3);
        BC_CHECK(short_text == "inside itself" && strcmp(words[one], "one") == 0);
        try { choose(two); BC_CHECK(false); } catch (Local &local) { BC_CHECK(local.code == 7); }
    }
    /* Each runs as many instructions as some bits of an address say. */
    #define SHOW(name, pointer) BC_BENCH(name) {                                     \
        char local[16]; uintptr_t turns = (uintptr_t)(pointer); BC_HIDE(turns);      \
        printf("%lx", turns); (void)local; turns = turns / 32 % 16 + 1;              \
        BC_LOOP { uintptr_t n = turns; asm volatile("1: dec %0; jnz 1b" : "+r"(n)); } }
    SHOW(in_data, table) SHOW(in_zeros, large) SHOW(in_constants, "a literal")
    SHOW(in_heap, malloc(8)) SHOW(in_constructors_heap, made.data()) SHOW(in_stack, local)
    SHOW(mapped, malloc(1 << 20))
'''


@pytest.mark.parametrize("on", ["qemu", "linux"])
def test_every_kind_of_data_moves_and_the_program_still_works(run, barecycle, on):
    done = run(MOVED, "--set", "span=16", "--set", "rounds=4", "--set", "layouts=6", on=on,
               suffix=".cpp")
    assert set(done.records.statuses.values()) == {"ok"}
    counts = {result["kernel"]: result["metrics"]["instructions"]
              for result in done.records.results}
    assert {name for name, count in counts.items() if len(set(count.get("layouts", []))) > 1} == {
        name for name in counts if name.startswith("in_")}
    if on == "qemu":  # The stacks and the list of instructions are of one and the same layout.
        stacks = barecycle("annotate", done.folder, "in_data", "--format", "folded")
        listed = sum(times for _, times in done.records.result("in_data")["code"]["executions"])
        assert listed != counts["in_data"]["layouts"][-1]
        assert sum(float(line.split()[-1]) for line in stacks.stdout.splitlines()) == listed


def test_one_layout_is_the_linkers_and_its_heap_and_stack_stay_put(run):
    grown = MOVED + 'char more[3 << 20] = {1}; std::string text(5000, 0);'
    sides = [run(source, "--set", "span=16", "--set", "layouts=1", *more, suffix=".cpp")
             for source, more in [(MOVED, []), (grown, ["--env", "LONG=" + "x" * 9000])]]
    for kernel in "in_heap", "in_constructors_heap", "in_stack", "mapped":
        before, after = (side.records.result(kernel) for side in sides)
        assert before["log"] == after["log"]
        assert "layouts" not in before["metrics"]["instructions"]


def test_a_fault_that_needs_another_layout_names_it_and_its_line(run):
    done = run('''extern char __ehdr_start[]; static char global[8];
        BC_BENCH(needs_luck) {
            if ((uintptr_t)global < (uintptr_t)__ehdr_start) __builtin_trap();
            BC_LOOP { } }''', "--cflags=-fno-reorder-blocks-and-partition", on="linux")
    assert done.records.result("needs_luck")["reason"] == "invalid opcode (in layout 1)"
    assert "kernels.c:3" in done.stdout


SHUFFLED = r'''
    #include <stdexcept>
    extern char etext[];
    #define KEPT extern "C" __attribute__((noipa))
    KEPT int first(int n) { if (n) throw std::out_of_range("far"); return 1; }
    KEPT __attribute__((aligned(256))) int second(int n) { return first(n) + 1; }
    static thread_local int caught;
    static int (*stored)(int) = second;
    static int early = [] { try { return second(1); } catch (...) { return 5; } }();
    BC_BENCH(places) {
        BC_TOUCH(&stored);
        try { stored(1); } catch (std::out_of_range &) { caught++; }
        BC_LOOP { }
        BC_CHECK(caught == 1 && early == 5 && stored == second && (uintptr_t)stored % 256 == 0);
        if ((uintptr_t)first > (uintptr_t)second) __builtin_puts("swapped");
    }
    BC_BENCH(needs_its_place) {
        if ((uintptr_t)first > (uintptr_t)etext) *(volatile int *)8 = 0;
        BC_LOOP { }
    }
'''


@pytest.mark.parametrize("on", ["qemu", "linux"])
def test_each_round_has_the_functions_in_another_order_and_a_fault_keeps_its_line(run, on):
    done = run(SHUFFLED, "--set", "span=16", "--set", "rounds=8", "--events", "none", on=on,
               suffix=".cpp")
    assert done.records.statuses == {"places": "ok", "needs_its_place": "fault"}
    assert done.records.result("places")["log"] == "swapped\n"
    assert done.records.result("needs_its_place")["reason"].endswith("(in layout 1)")
    assert "kernels.cpp:18" in done.stdout


def test_a_program_with_an_indirect_function_still_catches_its_exceptions(run):
    done = run('''static int chosen(int n) { throw n; }
        extern "C" auto choose() { return chosen; }
        int toss(int) __attribute__((ifunc("choose")));
        BC_BENCH(catches) { try { toss(1); } catch (int) { } BC_LOOP { } }''',
               "--set", "span=16", "--set", "rounds=2", on="linux", suffix=".cpp")
    assert done.records.statuses == {"catches": "ok"}


def test_modelled_misses_cover_the_places_of_arrays(run):
    done = run('''_Alignas(4096) char a[64], b[64];
        BC_BENCH(two_lines) {
            BC_LOOP { BC_KEEP(*(volatile char *)a); BC_KEEP(*(volatile char *)b); } }''',
               "--events", "l1d-misses", "--set", "l1d=8K,1", "--set", "span=64")
    assert done.records.result("two_lines")["metrics"]["l1d-misses"]["ci"] == [0, 2]


def test_spinning_is_counted_but_is_not_work(run):
    done = run(r'''
        #include <pthread.h>
        #include <stdatomic.h>
        static atomic_long asked, answered;
        static void *answer(void *unused) {
            for (long turn = 1;; answered = turn++)
                while (asked != turn) __builtin_ia32_pause();
            return unused;
        }
        BC_BENCH(handover) {
            pthread_t thread;
            long turn = 0;
            pthread_create(&thread, NULL, answer, NULL);
            BC_LOOP {
                __asm__ volatile(".rept 200; test %%esp, %%esp; .endr" : : : "cc");
                for (asked = ++turn; answered != turn;) __builtin_ia32_pause();
            }
        }
        BC_BENCH(alone) { BC_LOOP { __builtin_ia32_pause(); __builtin_ia32_pause(); } }''')
    count = done.records.result("handover")["metrics"]["instructions"]
    assert count["spinning"] > 0 and 200 < count["weighted"] < 230
    assert count["value"] == pytest.approx(
        count["weighted"] + count["spinning"] + count.get("padding", 0), rel=1e-6)
    assert "weighted" not in done.records.result("alone")["metrics"]["instructions"]


@pytest.mark.parametrize("skip", ["jz 1f", "%{disp32%} jz 1f", "ds jz 1f"])
def test_stepping_sees_that_one_branch_inside_a_loop_may_depend_on_layout(run, skip):
    done = run(f'''static char byte;
        BC_BENCH(k) {{ BC_LOOP {{
            __asm__ volatile("test $0x40, %0; {skip}; not %0; not %0; 1:" : : "r"(&byte)); }} }}''',
               "--set", "rounds=1", "--set", "span=64", on="linux")
    assert set(done.records.result("k")["metrics"]["instructions"]["layouts"]) == {4, 6}
