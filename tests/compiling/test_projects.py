"""--build-dir and --target, on small CMake and Meson projects that do what real ones do."""

import subprocess

import pytest
from conftest import Records

from bchost.base.errors import BadInput
from bchost.program import compiler, project

QUICK = ["--set", "rounds=1", "--events", "none"]

SOURCES = {
    "bench/bench.cpp": """
        #include <benchmark/benchmark.h>
        #include <zlib.h>
        #include "generated.h"
        #include "lib.h"
        int helper(benchmark::State &);
        static void BM_all(benchmark::State &state) {
            int sum = helper(state) + from_static() + from_shared() + from_generated() + GENERATED;
            if (sum != EXPECTED || sizeof GREETING != 4 || crc32(0, nullptr, 0) != 0)
                state.SkipWithError("wrong");
            for (auto _ : state) benchmark::DoNotOptimize(sum);
        }
        BENCHMARK(BM_all)->Arg(1);
        """,
    "bench/helper.cpp": """
        #include <benchmark/benchmark.h>
        int helper(benchmark::State &state) { state.SetLabel("a"); return (int)state.range(0); }
        """,
    "bench/more.cpp": """
        #include <benchmark/benchmark.h>
        static void BM_more(benchmark::State &state) { for (auto _ : state) {} }
        BENCHMARK(BM_more);
        """,
    "bench/pch.hpp": "#include <benchmark/benchmark.h>\n",
    "include/lib.h": 'extern "C" { int from_static(), from_shared(), from_generated(); }\n',
    "static.c": "int from_static(void) { return 10; }\n",
    "shared.c": "int deep(void); int from_shared(void) { return deep(); }\n",
    "deep.c": "int deep(void) { return DEEP; }\n",
    "generated.h.in": "#define GENERATED 1000\n",
    "generated.c.in": "int from_generated(void) { return 10000; }\n",
    # A stand-in for a copy of Google Benchmark, which must be neither built nor read.
    "vendor/include/benchmark/benchmark.h": "#error the project's own header was read\n",
    "vendor/src/benchmark_register.cc": "#error the project's own library was built\n",
}

CMAKE = """
cmake_minimum_required(VERSION 3.20)
project(demo C CXX)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
find_package(ZLIB REQUIRED)
if(VENDORED)
  add_library(benchmark vendor/src/benchmark_register.cc)
  target_include_directories(benchmark SYSTEM PUBLIC vendor/include)
  add_library(benchmark::benchmark_main ALIAS benchmark)
else()
  find_package(benchmark REQUIRED)
endif()
add_library(plain STATIC static.c)
target_include_directories(plain PUBLIC include)
add_library(deep OBJECT deep.c)
target_compile_definitions(deep PRIVATE DEEP=100)
add_library(dynamic SHARED shared.c $<TARGET_OBJECTS:deep>)
set_target_properties(dynamic PROPERTIES VERSION 1.2.3 SOVERSION 1)
add_subdirectory(bench)
"""

CMAKE_BENCH = """
foreach(name generated.h generated.c)
  add_custom_command(OUTPUT ${name} DEPENDS ../${name}.in VERBATIM
                     COMMAND cp ${PROJECT_SOURCE_DIR}/${name}.in ${name})
endforeach()
add_custom_target(headers DEPENDS generated.h)
add_library(helper STATIC helper.cpp)
add_library(more STATIC more.cpp)
target_link_libraries(helper benchmark::benchmark_main)
target_link_libraries(more benchmark::benchmark_main)
add_executable(speed bench.cpp generated.c)
add_dependencies(speed headers)
target_precompile_headers(speed PRIVATE $<$<COMPILE_LANGUAGE:CXX>:<vector$<ANGLE-R>>)
target_include_directories(speed PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(speed PRIVATE EXPECTED=11111 "GREETING=\\"a b\\"")
target_compile_options(speed PRIVATE -Wall -Werror -fno-pie)
target_link_options(speed PRIVATE -no-pie -rdynamic)
target_link_libraries(speed helper plain dynamic ZLIB::ZLIB pthread
                      -Wl,--whole-archive more -Wl,--no-whole-archive)
"""

MESON = """
project('demo', 'c', 'cpp', default_options: ['werror=true', 'buildtype=release'])
if get_option('vendored')
  google = declare_dependency(include_directories: 'vendor/include',
      link_with: library('google-benchmark', 'vendor/src/benchmark_register.cc'))
else
  google = dependency('benchmark')
endif
plain = static_library('plain', 'static.c')
deep = static_library('deep', 'deep.c', c_args: '-DDEEP=100')
dynamic = shared_library('dynamic', 'shared.c', objects: deep.extract_objects('deep.c'),
                         version: '1.2.3')
generated = []
foreach name : ['generated.h', 'generated.c']
  generated += custom_target(name, input: name + '.in', output: name,
                             command: ['cp', '@INPUT@', '@OUTPUT@'])
endforeach
helper = static_library('helper', 'bench/helper.cpp', dependencies: google)
more = static_library('more', 'bench/more.cpp', dependencies: google)
executable('speed', 'bench/bench.cpp', generated, include_directories: 'include',
           cpp_pch: 'bench/pch.hpp', cpp_args: ['-DEXPECTED=11111', '-DGREETING="a b"'],
           link_with: [helper, plain, dynamic], link_whole: more,
           dependencies: [google, dependency('zlib'), dependency('threads')])
"""

CONFIGURE = {
    "make": ["cmake", "-DCMAKE_BUILD_TYPE=Release", "-B"],
    "ninja": ["cmake", "-DCMAKE_BUILD_TYPE=Release", "-GNinja", "-B"],
    "several": ["cmake", "-GNinja Multi-Config", "-B"],
    "meson": ["meson", "setup"],
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def configure(tmp_path, system, files, *options):
    source = tmp_path / "my project"
    write(source, files)
    subprocess.run([*CONFIGURE[system], tmp_path / "my build", *options], cwd=source, check=True,
                   stdout=subprocess.DEVNULL)
    return source


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.slow
@pytest.mark.parametrize("system, vendored, on", [
    ("make", True, "qemu"), ("ninja", False, "linux"), ("several", False, "linux"),
    ("meson", True, "linux"), ("meson", False, "qemu")])
def test_a_benchmark_target_runs_unchanged(run, tmp_path, system, vendored, on):
    files = SOURCES | {"CMakeLists.txt": CMAKE, "bench/CMakeLists.txt": CMAKE_BENCH,
                       "meson.build": MESON,
                       "meson_options.txt": "option('vendored', type: 'boolean')"}
    option = "vendored" if system == "meson" else "VENDORED"
    source = configure(tmp_path, system, files, f"-D{option}={str(vendored).lower()}")
    before = contents(source)
    outcome = run(None, "--build-dir", "my build", "--target", "speed", *QUICK, on=on)
    assert outcome.records.statuses == {"BM_all/1": "ok", "BM_more": "ok"}
    assert "-O3" in outcome.records[0]["build"]["flags"]
    assert contents(source) == before


KERNEL = {"k.c": "#include <barecycle.h>\nint value(void);\n"
                 "BC_BENCH(k) { BC_LOOP { } BC_CHECK(value() == WANTED); }\n",
          "value.c": "int value(void) { return 1; }\n"}
SMALL = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(p C)\n"
                      "add_library(value SHARED value.c)\nadd_compile_definitions(WANTED=1)\n"
                      "add_executable(kernels k.c)\ntarget_link_libraries(kernels value)\n",
    "meson.build": "project('p', 'c')\nadd_project_arguments('-DWANTED=1', language: 'c')\n"
                   "executable('kernels', 'k.c', link_with: library('value', 'value.c'))\n",
}


@pytest.mark.parametrize("system", [slow("make"), "ninja", slow("meson")])
def test_edits_to_a_library_and_to_the_build_files_are_followed(run, tmp_path, system):
    def status():
        return run(None, "--build-dir", "my build", "--target", "kernels", *QUICK,
                   on="linux").records.statuses["k"]

    source = configure(tmp_path, system, KERNEL | SMALL)
    assert status() == "ok"
    write(source, {"value.c": "int value(void) { return 2; }\n"})
    assert status() == "failed"
    write(source, {name: text.replace("WANTED=1", "WANTED=2") for name, text in SMALL.items()})
    assert status() == "ok"


@pytest.mark.parametrize("system", [slow("make"), "ninja", slow("several"), slow("meson")])
def test_watch_learns_of_a_librarys_own_header_and_the_build_file(tmp_path, monkeypatch, system):
    private = {"value.c": '#include "own value.h"\nint value(void) { return VALUE; }\n',
               "own value.h": "#define VALUE 1\n"}
    source = configure(tmp_path, system, KERNEL | SMALL | private)
    monkeypatch.setattr(project, "files_read_so_far", watched := set())
    project.load(tmp_path / "my build", "kernels", [], tmp_path)
    build_file = "meson.build" if system == "meson" else "CMakeLists.txt"
    assert {source / "own value.h", source / "value.c", source / build_file} <= watched


def test_targets_are_offered_and_a_library_serves_other_kernels(barecycle, tmp_path):
    source = configure(tmp_path, "ninja", KERNEL | SMALL, "-DCMAKE_BUILD_TYPE=Debug")
    for arguments, words in [(["--build-dir", "my build"], ["needs --target", "kernels"]),
                             (["--build-dir", "my build", "--target", "valeu"], ["valeu", "value"]),
                             (["--build-dir", source, "--target", "k"], ["not a configured"]),
                             (["--target", "kernels"], ["--build-dir"])]:
        done = barecycle("list", *arguments)
        assert done.returncode == 2 and all(word in done.stderr for word in words)
    done = barecycle("run", source / "k.c", "--build-dir", "my build", "--target", "value",
                     "--on", "linux", "-o", "out", *QUICK)
    assert "not optimised" in done.stderr
    assert Records.parse((tmp_path / "out/results.jsonl").read_bytes()).statuses == {"k": "ok"}
    write(source, {"value.c": "nonsense"})
    done = barecycle("image", "--build-dir", "my build", "--target", "kernels", "-o", "stick.img")
    assert done.returncode == 2 and "the project's own build" in done.stderr


@pytest.mark.slow
def test_the_sources_of_a_library_are_watched_even_if_it_does_not_build(tmp_path):
    source = configure(tmp_path, "ninja", KERNEL | SMALL | {"value.c": "nonsense"})
    with pytest.raises(BadInput, match="the project's own build"):
        project.load(tmp_path / "my build", "kernels", [], tmp_path)
    assert source / "value.c" in compiler.files_read_so_far


@pytest.mark.slow
def test_a_build_with_clang_and_link_time_optimisation_links(run, tmp_path):
    configure(tmp_path, "ninja", KERNEL | SMALL, "-DCMAKE_C_COMPILER=clang",
              "-DCMAKE_C_FLAGS=-flto")
    outcome = run(None, "--build-dir", "my build", "--target", "kernels", *QUICK, on="linux")
    assert outcome.records.statuses == {"k": "ok"}
    assert "clang" in outcome.records[0]["build"]["compiler"]


LIBRARIES = {
    "suite.cpp": """
        #include <benchmark/benchmark.h>
        extern "C" int one(), two();
        int linked();
        static void BM_ten_nops(benchmark::State &state) {
            if (one() != 1 || two() != 2 || linked() != 3) state.SkipWithError("wrong");
            for (auto _ : state) asm volatile(".rept 10; nop; .endr");
        }
        BENCHMARK(BM_ten_nops);
        BENCHMARK_MAIN();
        """,
    "cases.cpp": """
        #include <benchmark/benchmark.h>
        int linked() { return 3; }
        static void BM_shared(benchmark::State &state) { for (auto _ : state) {} }
        BENCHMARK(BM_shared);
        """,
    # These two could not be linked into one program.
    "one.c": "int twice; int deep(void); int one(void) { return deep(); }\n",
    "two.c": "int twice; int two(void) { return 2; }\n",
    "deep.c": "int deep(void) { return 1; }\n",
    "kernel.c": "#include <barecycle.h>\nBC_BENCH(in_c) { int class = 0; BC_LOOP BC_KEEP(class); }",
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.20)
        project(p C CXX)
        set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
        find_package(benchmark REQUIRED)
        foreach(name one two deep)
          add_library(${name} SHARED ${name}.c)
        endforeach()
        target_link_libraries(one PRIVATE deep)
        add_library(cases SHARED cases.cpp)
        target_link_libraries(cases benchmark::benchmark)
        add_executable(suite suite.cpp)
        target_link_libraries(suite one two cases)
        """,
    "meson.build": """
project('p', 'c', 'cpp', default_options: ['b_lto=true', 'buildtype=release'])
google = dependency('benchmark')
executable('suite', 'suite.cpp', dependencies: google, link_with: [
    shared_library('one', 'one.c', link_with: shared_library('deep', 'deep.c')),
    shared_library('two', 'two.c'), shared_library('cases', 'cases.cpp', dependencies: google)])
""",
}


@pytest.mark.parametrize("system, options", [
    ("ninja", []), slow("meson", []),
    slow("make", ["-DCMAKE_C_COMPILER=clang", "-DCMAKE_CXX_COMPILER=clang++"])])
def test_shared_libraries_and_link_time_optimisation_stay_as_they_are(run, tmp_path, system,
                                                                      options):
    source = configure(tmp_path, system, LIBRARIES, *options)
    records = run(source / "kernel.c", "--build-dir", "my build", "--target", "suite",
                  "--set", "rounds=1", "--events", "instructions").records
    assert records.statuses == {"in_c": "ok", "BM_shared": "ok", "BM_ten_nops": "ok"}
    assert records.result("BM_ten_nops")["metrics"]["instructions"]["value"] == 12
    loaded = {each["path"].rpartition("/")[2] for each in records[0]["build"]["libraries"]}
    assert {"libone.so", "libtwo.so", "libdeep.so"} <= loaded and "libcases.so" not in loaded
    assert "-flto" in records[0]["build"]["flags"]


@pytest.mark.slow
def test_cmake_and_pkg_config_find_the_installed_header(root, tmp_path):
    prefix = tmp_path / "my prefix"
    subprocess.run(["make", "-s", "install-files", f"DESTDIR={tmp_path}", "PREFIX=/my prefix"],
                   cwd=root, check=True)
    configure(tmp_path, "ninja", KERNEL | {"CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.20)
        project(p C)
        find_package(barecycle 0.1 REQUIRED)
        find_package(PkgConfig REQUIRED)
        pkg_check_modules(BC REQUIRED IMPORTED_TARGET barecycle)
        add_compile_definitions(WANTED=1)
        add_library(one OBJECT k.c)
        add_library(other OBJECT k.c)
        target_link_libraries(one barecycle::barecycle)
        target_link_libraries(other PkgConfig::BC)
        """}, f"-DCMAKE_PREFIX_PATH={prefix}")
    subprocess.run(["ninja"], cwd=tmp_path / "my build", check=True)
    assert len(list((tmp_path / "my build").rglob("k.c.o"))) == 2
    # Only barecycle.h may come with it: a project's own build keeps the real Google Benchmark.
    assert not (prefix / "include/benchmark").exists()


def test_a_library_that_two_targets_write_is_refused(barecycle, tmp_path):
    (tmp_path / "a.c").write_text("int a;\n")
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.20)
        project(demo C)
        add_library(one STATIC a.c)
        add_library(other STATIC a.c)
        set_target_properties(other PROPERTIES OUTPUT_NAME one)
        add_executable(speed a.c)
        target_link_libraries(speed one)""")
    subprocess.run(["cmake", "-B", "build"], cwd=tmp_path, check=True)
    done = barecycle("list", "--build-dir", tmp_path / "build", "--target", "speed")
    assert done.returncode == 2 and "one and other each write libone.a" in done.stderr
