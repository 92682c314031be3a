"""Flags, archives and libraries, Rust's among them, act as they do in an ordinary program."""

import os
import subprocess

import pytest

both = pytest.mark.parametrize("on", ["qemu", pytest.param("linux", marks=pytest.mark.slow)])
QUICK = ("--set", "rounds=1", "--events", "none")
RUSTC = os.environ.get("RUSTC", "/usr/bin/rustc")

FLUSHES = '''
    #include <fenv.h>
    #include <xmmintrin.h>
    #ifdef BY_CONSTRUCTOR
    __attribute__((constructor)) static void set_mode(void) {
        _mm_setcsr(_mm_getcsr() | 0x8040);
        fesetround(FE_UPWARD);
    }
    #endif
    BC_BENCH(flushes) {
        volatile float small = 1e-30f;
        union { float value; unsigned bits; } product = {small * 1e-10f};
        BC_CHECK(product.bits == 0);
        BC_LOOP { }
    }
    BC_BENCH(rounds_up) {
        volatile long double one = 1, tiny = 1e-30L;
        BC_CHECK(one + tiny > one);
        BC_LOOP { }
    }'''


@both
@pytest.mark.parametrize("flag, statuses", [
    ("-ffast-math", ["ok", "failed"]), ("-DBY_CONSTRUCTOR", ["ok", "ok"]),
    pytest.param("-ffast-math -fno-fast-math", ["failed", "failed"], marks=pytest.mark.slow)])
def test_a_floating_point_mode_holds(run, on, flag, statuses):
    done = run(FLUSHES, *QUICK, f"--cflags={flag}", on=on)
    assert list(done.records.statuses.values()) == statuses


def test_vector_maths_is_linked_and_really_works_on_vectors(run):
    done = run('''
        #include <math.h>
        static double in[64], out[64];
        BC_BENCH_FOR("avx2,fma", vector, BC_ITERATIONS(1)) {
            for (int i = 0; i < 64; i++)
                in[i] = 1 + i / 64.0;
            BC_LOOP { BC_HIDE(in[0]); for (int i = 0; i < 64; i++) out[i] = sin(in[i]);
                      BC_TOUCH(out); }
            BC_CHECK(fabs(out[32] - 0.9974949866040544) < 1e-14);
        }''', "--set", "rounds=1", "--cflags=-Ofast", env={"CC": "gcc"})
    assert b"_ZGVdN4v_sin" in (done.folder / "program.elf").read_bytes()
    # Calling the scalar function for each element would take over 50 instructions each.
    assert done.records.result("vector")["metrics"]["instructions"]["value"] < 64 * 25


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.slow
def test_link_time_optimisation_reaches_across_files(run, tmp_path, compiler):
    (tmp_path / "other.cpp").write_text("int answer() { return 42; }")
    done = run('''
        int answer();
        BC_BENCH(calls) { BC_LOOP { BC_KEEP(answer()); } }
        BC_BENCH(inlined) { BC_LOOP { BC_KEEP(42); } }
        BC_ASM(snippet, 4, "", "nop");''', "other.cpp", "--set", "rounds=1", "--cflags=-flto",
               suffix=".cpp", env={"CXX": compiler, "CC": ""})
    counts = [done.records.result(name)["metrics"]["instructions"]["value"]
              for name in ("calls", "inlined", "snippet")]
    assert counts[0] == counts[1] and counts[2] == 1


@both
@pytest.mark.slow
def test_unused_sections_can_be_dropped(run, on):
    done = run('''
        static _Thread_local int count = 3;
        __attribute__((constructor)) static void construct(void) { count++; }
        void absent(void);
        void unused(void) { absent(); }
        BC_BENCH(k) { BC_CHECK(count == 4); BC_LOOP { } }
        BC_ASM(snippet, 4, "", "nop");''', *QUICK, "--cflags=-ffunction-sections -fdata-sections",
               "--libs=-Wl,--gc-sections", on=on)
    assert done.records.statuses == {"k": "ok", "snippet": "ok"}
    for declaration in "int count;", "_Thread_local int count;":  # No initialised thread-local.
        assert run(declaration + "BC_BENCH(k) { BC_CHECK(count++ == 0); BC_LOOP { } }", *QUICK,
                   "--libs=-Wl,--gc-sections", on=on).returncode == 0


def _make(folder, command, **sources):
    for name, text in sources.items():
        (folder / f"{name}.c").write_text(f"#include <barecycle.h>\n{text}\n")
    subprocess.run(command, shell=True, cwd=folder, check=True)


@pytest.mark.parametrize("arguments", [["libmine.a"], ["--builtin", "--libs=-L . -lmine"]])
@pytest.mark.slow
def test_kernels_in_an_archive_are_found(run, root, tmp_path, arguments):
    _make(tmp_path, f"cc -I {root}/bench/include -c a.c b.c && ar rc libmine.a a.o b.o",
          a="BC_BENCH(archived) { BC_LOOP { } }", b="int main(void) { return 0; }")
    done = run(None, *arguments, *QUICK, "--select", "archived")
    assert done.records.statuses == {"archived": "ok"}


@pytest.mark.parametrize("libs", ["--libs=-Llib -lmine", "lib/libmine.so"])
@pytest.mark.slow
def test_a_shared_library_is_used_on_linux_and_in_the_image(run, root, tmp_path, libs):
    _make(tmp_path, f"mkdir lib && cc -I {root}/bench/include -shared -Wl,-soname,libmine.so "
          "-o lib/libmine.so a.c", a="int answer(void) { return 42; }")
    source = "int answer(void); BC_BENCH(k) { BC_CHECK(answer() == 42); BC_LOOP { } }"
    for on in "linux", "qemu":
        assert run(source, *QUICK, libs, on=on).records.statuses == {"k": "ok"}


@pytest.mark.parametrize("size, message", [("3UL << 30", "limit is 2 GiB"),
                                           ("600 << 20", "pass a larger --memory")])
@pytest.mark.slow
def test_globals_too_large_to_load_are_refused_before_the_boot(run, size, message):
    done = run(f"char large[{size}]; BC_BENCH(k) {{ BC_LOOP {{ BC_TOUCH(large); }} }}")
    assert done.returncode == 2 and message in done.stderr


@both
def test_a_fault_before_the_kernel_starts_says_so(run, on):
    done = run("""
        __attribute__((constructor)) static void construct(void) { __builtin_trap(); }
        BC_BENCH(a) { BC_LOOP { } }
        BC_BENCH(b) { BC_LOOP { } }""", on=on)
    assert [result["reason"].partition(", ")[2] for result in done.records.results] == [
        "before the kernel started: invalid opcode"] * 2


@pytest.mark.slow
@both
def test_rust_runs_with_its_library_and_a_panic_gives_its_message(run, root, tmp_path, on):
    subprocess.run([RUSTC, "-O", "--edition=2021", "--crate-type=staticlib", "-o", "librs.a",
                    root / "tests/fixtures/rust/lib.rs"], cwd=tmp_path, check=True)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/words").write_text("alpha")
    done = run('''
        uint64_t rs_sum(const void *, size_t), rs_fmt(uint64_t), rs_map(uint64_t), rs_panic(size_t);
        bool rs_input(void);
        BC_BENCH(sum) { BC_LOOP { BC_CHECK(rs_sum("ab", 2) == 195); } }
        BC_BENCH(fmt) { BC_LOOP { BC_CHECK(rs_fmt(123456) == 6); } }
        BC_BENCH(map) { BC_LOOP { BC_CHECK(rs_map(16) == 16); } }
        BC_BENCH(input) { BC_CHECK(rs_input()); BC_LOOP { } }
        BC_BENCH(panic) { BC_LOOP { rs_panic(9); } }''', "librs.a", "--data=in", "--env=WHO=me",
               *QUICK, on=on, env={"RUST_BACKTRACE": "0"})
    assert done.records.statuses == {"sum": "ok", "fmt": "ok", "map": "ok", "input": "ok",
                                     "panic": "failed"}
    assert done.records.result("input")["log"] == "alpha 1 me\n"
    reason = done.records.result("panic")["reason"]
    assert reason.startswith("Rust panicked at ") and "lib.rs:5" in reason
    assert "the len is 4 but the index is 9" in reason


def test_a_c_source_may_call_the_cxx_library(run):
    done = run('''char *__cxa_demangle(const char *, char *, size_t *, int *);
        BC_BENCH(k) { BC_CHECK(*__cxa_demangle("i", 0, 0, 0) == 'i'); BC_LOOP { } }''', on="linux")
    assert done.records.statuses == {"k": "ok"}
