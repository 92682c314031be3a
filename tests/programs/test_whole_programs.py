"""An unchanged executable gives the output that it gives on Linux, and callgrind's count."""

import os
import shutil
import subprocess

import pytest
from model.harness import ModelledMachine
from program_rig import BOOK, GZIP, both, build, by_callgrind, instructions, measure, on_linux

slow = pytest.mark.slow

# callgrind counts each repetition of a string instruction, and a processor does not.
REPEATABLE = {"PYTHONHASHSEED": "0", "GLIBC_TUNABLES": ":".join(
    f"glibc.cpu.x86_rep_{name}_threshold={1 << 30}" for name in ("movsb", "stosb"))}
VARIABLES = [f"--env={name}={value}" for name, value in REPEATABLE.items()]


@pytest.fixture
def program(barecycle, tmp_path):
    (tmp_path / "book.txt").write_text(BOOK)
    return lambda *arguments, **options: measure(barecycle, tmp_path, *arguments, **options)


def printed(done):
    return (done.folder / "output/stdout").read_bytes()


@both
def test_gzip_prints_what_it_prints_on_linux_and_the_record_names_its_files(program, tmp_path, on):
    done = program(*GZIP, on=on)
    assert (done.returncode, done.records.statuses) == (0, {"gzip": "ok"})
    assert printed(done) == on_linux(tmp_path, *GZIP[3:])
    assert done.records[0]["build"]["command"] == list(GZIP[3:])
    assert shutil.which("gzip") in done.records[0]["build"]["packed"]


@slow
@pytest.mark.parametrize("command", [
    ["gzip", "-9", "-c", "book.txt"],
    ["zstd", "-19", "--single-thread", "--no-asyncio", "-c", "book.txt"],
    ["sqlite3", ":memory:", "with recursive c(x) as (select 1 union all select x + 1 from c where "
     "x < 30000) select count(distinct x * x % 977) from c"],
    ["/usr/bin/python3", "-c",
     "import json; print(len(json.dumps(sorted(open('book.txt')) * 99)))"]],
    ids=["gzip", "zstd", "sqlite3", "python3"])
def test_a_real_program_has_callgrinds_count_in_every_run(program, tmp_path, command):
    runs = [program("--data", "book.txt", *VARIABLES, "--", *command) for _ in range(2)]
    first, second = (instructions(done, os.path.basename(command[0])) for done in runs)
    assert printed(runs[1]) == on_linux(tmp_path, *command)
    assert first == second == pytest.approx(
        by_callgrind(tmp_path, *command, env=REPEATABLE), rel=0.01)


@slow
def test_sqlite_shares_its_log_index_through_a_mapping_and_leaves_a_sound_file(program, tmp_path):
    done = program("--", "sqlite3", "my.db",
                   "pragma journal_mode = wal; pragma mmap_size = 9000000;"
                   "create table t as select value from generate_series(1, 90000);"
                   "delete from t where value % 2; select count(*) from t")
    assert printed(done).split() == [b"wal", b"9000000", b"45000"]
    assert on_linux(done.folder / "output/files", "sqlite3", "my.db",
                    "pragma integrity_check; select sum(value) from t") == b"ok\n2025045000\n"


def test_an_event_loop_gets_the_answers_that_linux_gives(program, tmp_path):
    build(tmp_path, "event_loop.c")
    done = program("--", "./app")
    assert done.records.statuses == {"app": "ok"} and "warning" not in done.stdout
    assert printed(done).splitlines() == on_linux(tmp_path, "./app").splitlines()


def test_arguments_and_variables_lie_as_on_linux(program, tmp_path):
    """glibc 2.36 reads past the end of this variable's value."""
    command = ["./app", "strings", "two words"]
    build(tmp_path, "linux_calls.c")
    done = program("--env=GLIBC_TUNABLES=glibc.cpu.hwcaps=-ERMS", "--", *command)
    assert printed(done) == b"./app\nstrings\ntwo words\nthe path follows: 1\n"
    assert printed(done) == on_linux(tmp_path, *command)


@pytest.mark.parametrize("flags", [
    ["-static", "-s"], pytest.param(["-static-pie"], marks=slow),
    pytest.param(["-no-pie"], marks=slow)], ids=str)
def test_signals_pipes_clocks_and_many_threads_work_however_it_is_linked(program, tmp_path, flags):
    command = ["./app", "signals", "pipes", "threads", "clocks"]
    build(tmp_path, "linux_calls.c", *flags)
    done = program("--", *command)
    assert done.records.statuses == {"app": "ok"}
    assert printed(done) == on_linux(tmp_path, *command)


@both
def test_files_are_fresh_in_each_run_and_come_back_only_under_output(program, tmp_path, on):
    (tmp_path / "input").write_bytes(b"\0\xff\r\n")
    (tmp_path / "edit").write_text('''#!/usr/bin/env perl
        die "not fresh" if -e "new";
        mkdir "new"; open(F, ">new/" . "n" x 120); print F <STDIN>, $ENV{WORD}, @ARGV;
        open(F, ">>book.txt"); print F "more"; open(F, ">../escaped"); print STDERR "noise";''')
    done = program("--data", "book.txt", "--stdin", "input", "--env", "WORD=w",
                   "--", "./edit", "-o", on=on)
    output = done.folder / "output"
    assert done.records.statuses == {"edit": "ok"}
    assert {str(path.relative_to(output)): path.read_bytes()
            for path in output.rglob("*") if path.is_file()} == {
        "stdout": b"", "stderr": b"noise", "files/new/" + "n" * 120: b"\0\xff\r\nw-o",
        "files/book.txt": BOOK.encode() + b"more", f"elsewhere{tmp_path.parent}/escaped": b""}
    assert (tmp_path / "book.txt").read_text() == BOOK
    assert not (tmp_path / "new").exists() and not (tmp_path.parent / "escaped").exists()


@pytest.mark.parametrize("on, use, reason", [
    ("qemu", "fork", "status 1; before that, fork() needs"),
    ("linux", "fork", "status 1; before that, fork() needs"),
    ("linux", "socket", "status 1; before that, socket() needs"),
    ("linux", "abort", "killed by SIGABRT"),
    pytest.param("qemu", "socket", "status 1; before that, socket() needs", marks=slow),
    pytest.param("qemu", "abort", "killed by SIGABRT", marks=slow)])
def test_a_program_that_fails_is_a_failed_case_with_the_cause(program, tmp_path, on, use, reason):
    build(tmp_path, "linux_calls.c")
    done = program("--", "./app", use, on=on)
    result = done.records.result("app")
    assert (done.returncode, result["status"]) == (1, "failed") and reason in result["reason"]


def test_a_function_is_counted_from_its_call_to_its_return(program, tmp_path):
    build(tmp_path, "regions.c")
    done = program("--function", "descend", "--function", "spin", "--function", "unused",
                   "--", "./app")
    assert instructions(done, "descend") == 503
    assert instructions(done, "spin") == (2001 + 100001) / 2
    assert done.records.statuses == {
        "app": "ok", "descend": "ok", "spin": "ok", "unused": "skipped",
        "regions.c::short": "ok", "regions.c::long": "ok"}
    assert instructions(done, "regions.c::short") == pytest.approx(2001, abs=20)
    assert instructions(done, "regions.c::long") - instructions(done, "regions.c::short") == 98000


@slow
def test_a_library_that_the_program_opens_by_itself_can_make_dumps(program, tmp_path):
    """So it is with Python, where pytest-codspeed's requests are in an extension."""
    for folder in "bin", "lib":
        (tmp_path / "prefix" / folder).mkdir(parents=True)
    build(tmp_path, "regions.c", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-Dmain=extension")
    library = (tmp_path / "app").rename(tmp_path / "prefix/lib/extension.so")
    (tmp_path / "host.c").write_text(f"""#include <dlfcn.h>
        int main(void) {{
            return ((int (*)(void))dlsym(dlopen("{library}", RTLD_NOW), "extension"))(); }}""")
    build(tmp_path, tmp_path / "host.c")
    done = program("--", (tmp_path / "app").rename(tmp_path / "prefix/bin/host"))
    assert instructions(done, "regions.c::long") == pytest.approx(100_001, abs=30)


@slow
def test_a_function_of_a_library_has_callgrinds_count(program, tmp_path):
    command = ["zstd", "--format=gzip", "--no-asyncio", "-c", "book.txt"]
    done = program("--data", "book.txt", *VARIABLES, "--function", "deflate", "--", *command)
    calls = done.records.result("deflate")["metrics"]["instructions"]["iterations"]
    assert calls * instructions(done, "deflate") == pytest.approx(by_callgrind(
        tmp_path, *command, flags=["--toggle-collect=deflate"], env=REPEATABLE), rel=0.01)


def test_a_function_is_found_by_a_name_that_is_not_ascii(program, tmp_path):
    (tmp_path / "app.cpp").write_text("int größe(int n) { return n - 1; }\n"
                                      "int main(int n, char **) { return größe(n); }\n")
    subprocess.run(["c++", "app.cpp", "-o", "app"], cwd=tmp_path, check=True)
    done = program("--function", "größe", "--", "./app", on="linux")
    assert done.records.statuses == {"app": "ok", "größe": "ok"}


def test_regions_are_timed_on_linux(program, tmp_path):
    build(tmp_path, "regions.c")
    done = program("--function", "descend", "--", "./app", on="linux")
    assert done.records.statuses == dict.fromkeys(
        ["app", "descend", "regions.c::short", "regions.c::long"], "ok")


@slow
def test_the_gate_fails_a_program_that_does_more(barecycle, tmp_path):
    (tmp_path / "book.txt").write_text(BOOK)
    for level in "19":
        barecycle("run", "-o", level, *GZIP[:4], f"-{level}", *GZIP[5:])
    assert barecycle("compare", "1", "9", "--fail-above", "5%").returncode == 1
    assert barecycle("compare", "9", "1", "--fail-above", "5%").returncode == 0


@slow
def test_counters_behind_the_model_agree_with_the_plugin(program):
    expected = instructions(program(*GZIP), "gzip")
    with ModelledMachine("skylake") as machine:
        done = program("--events", "cycles,instructions", *GZIP, env=machine.env)
    metrics = done.records.result("gzip")["metrics"]
    assert metrics["instructions"]["source"] == "counted" and machine.complaints() == []
    assert metrics["instructions"]["value"] == pytest.approx(expected, rel=0.02)
    assert metrics["system_ns"]["value"] > 0


@pytest.mark.parametrize("spoil, message", [
    (lambda code: code[:len(code) // 3], "cut short"),
    (lambda code: code[:18] + b"\xb7\0" + code[20:], "x86-64"),
    (lambda code: code.replace(b"libc.so.6", b"libq.so.6"), "libq.so.6"),
    (lambda code: b"just text\n", "ELF")], ids=["truncated", "arm", "library", "text"])
def test_a_file_that_cannot_run_is_refused_before_any_boot(program, tmp_path, spoil, message):
    build(tmp_path, "regions.c")
    (tmp_path / "app").write_bytes(spoil((tmp_path / "app").read_bytes()))
    done = program("--", "./app")
    assert (done.returncode, done.records) == (2, []) and message in done.stderr


@slow
def test_qemu_runs_a_program_once_unless_rounds_are_asked_for(program):
    """Under --icount the clock counts instructions, so `seconds` says how much was run."""
    command = ["--icount=0", "--", "sqlite3", ":memory:", "select sum(value) from "
               "generate_series(1, 300000)"]
    once, timed = (program(*settings, *command).records.result("sqlite3")
                   for settings in ([], ["--set", "rounds=1"]))
    assert once["metrics"]["instructions"] == timed["metrics"]["instructions"]
    assert once["metrics"]["ns"]["value"] == pytest.approx(timed["metrics"]["ns"]["value"], 0.01)
    assert once["seconds"] < timed["seconds"] / 2
