"""The reader finds runs wherever they are kept, and believes only intact lines."""

import itertools
import os
import subprocess
import tracemalloc

import pytest
from hypothesis import given, settings, strategies as st

from bchost import results
from bchost.base import tools
from bchost.base.errors import BadInput, Unfinished
from bchost.results import lines, storage
from bchost.results.case import AFTER_METRICS
from bchost.stick import disk
from bchost.views.tables import table
from bchost.vm import boot
from records import case, counted, flat, line, method, record, save

WHOLE = record(*(case(f"k{n}", {"cycles": counted(n + 0.5)}, params={"type": n}) for n in range(4)))
LINES = WHOLE.splitlines()
TWO_RUNS = {"barecycle/results/0009/results.jsonl": record(case("older"), run="0009-aaaa"),
            "barecycle/results/0010/results.jsonl": record(case("newer"), run="0010-bbbb"),
            "barecycle/builds/ab12.elf": b"the program"}
seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)


def kernels(run):
    return [each.kernel for each in run.cases]


def surviving_lines(data):
    try:
        runs = lines.parse(data, "file")
    except BadInput:
        return [], None
    for run in runs:
        table.render(run)
    return [each for run in runs for each in run.lines], runs[-1]


@seeded
@given(st.integers(0, len(WHOLE)), st.sampled_from([b"", b" " * 600, b"\0" * 600, b" \n" * 9]))
def test_a_cut_file_gives_exactly_its_whole_lines(length, padding):
    found, run = surviving_lines(WHOLE[:length] + padding)
    assert found == [each for each in LINES if each in WHOLE[:length]]
    assert run is None or run.complete == (found == LINES)


@seeded
@given(st.integers(0, len(WHOLE) - 1), st.integers(0, 600), st.binary(max_size=40))
def test_damage_costs_only_the_lines_it_touches_and_never_passes_for_a_whole_run(at, lost, junk):
    data = WHOLE[:at] + junk + WHOLE[at + lost:]
    found, run = surviving_lines(data)
    assert found == [each for each in LINES if each in data]
    needed = [each for each in LINES if b'"begin"' not in each]
    assert run.complete == (set(needed) <= set(found))
    assert run.complete or run.problems


def test_a_changed_digit_is_reported_with_its_line(barecycle, tmp_path):
    shown = barecycle("show", save(tmp_path / "r", WHOLE.replace(b'"value":1.5', b'"value":7.5')))
    assert shown.returncode == 3
    assert "line 5 of" in flat(shown.stdout) and "1 of its 4 results" in flat(shown.stdout)
    assert "7.5" not in shown.stdout and "k1" not in shown.stdout


def test_an_export_says_on_stderr_what_is_missing(barecycle, tmp_path):
    shown = barecycle("show", save(tmp_path / "r", WHOLE[:-9]), "--format", "jsonl")
    assert shown.stdout.encode().splitlines() == LINES[:-1]
    assert "it has no end" in shown.stderr and "line 10" in shown.stderr


def test_a_serial_log_yields_its_runs_across_boots(tmp_path):
    first = record(case("a"), case("b", status="crashed"), run="0001-aaaa").splitlines(True)
    log = b"".join([
        b"\x1b[2J\x1b[01;01HBdsDxe: \xff\xfe loading\n", *(b"\x1b[0m" + each for each in first[:4]),
        first[4][:50], line("resume", run="0001-aaaa"), b"1/2 ", *first[4:],
        line("error", message="the stick was pulled"), record(case("c"), run="0002-bbbb")])
    path = save(tmp_path / "serial.log", log.replace(b"\n", b"\r\n"))
    older = results.load(path, 1)
    assert (kernels(older), older.boots, older.exit_status) == (["a", "b"], 2, 1)
    assert older.errors == ["the stick was pulled"] and len(older.damage) == 1
    assert (kernels(results.load(path)), results.load(path).problems) == (["c"], [])


def test_a_reboot_loop_does_not_take_a_damaged_last_line_for_the_end(tmp_path, monkeypatch):
    monkeypatch.setattr(boot, "_boot_once", lambda *_: "the machine went down")
    name, image = f"{boot.FIRST_RUN}/results.jsonl", tmp_path / "stick.img"
    disk.create(image, {name: WHOLE})
    boot.run_to_end(image, None)
    disk.write(image, {name: WHOLE[:-9]})
    with pytest.raises(Unfinished, match="did not finish"):
        boot.run_to_end(image, None)


def test_two_runs_of_one_id_stay_apart(tmp_path):
    runs, _ = results.load_all(save(tmp_path / "r", record(case("a")) + record(case("b"))))
    assert [kernels(run) for run in runs] == [["a"], ["b"]]


def test_a_log_with_only_an_error_gives_that_error(tmp_path):
    with pytest.raises(BadInput, match="plan.ini:3: no such key"):
        results.load(save(tmp_path / "r", line("error", message="plan.ini:3: no such key")))


def test_unknown_types_and_fields_are_ignored_and_kept(tmp_path):
    extra = line("novelty", run="0001-9f3c", inner={"type": "x"})
    run = results.load(save(tmp_path / "r", record(case("a", novelty=[1]), novelty=2) + extra))
    assert (run.exit_status, run.problems, run.lines[-1]) == (0, [], extra.rstrip())


def test_a_newer_format_is_refused_but_its_neighbours_open(tmp_path):
    path = save(tmp_path / "r", WHOLE + record(case("a"), run="0002-bbbb", format=2))
    with pytest.raises(BadInput, match="format 2"):
        results.load(path)
    assert results.load(path, 1).complete


@pytest.mark.parametrize("data, status", [
    (record(case("a"), case("b", status="skipped")), 0),
    (record(case("a", status="timeout")), 1),
    (record(case("a", status="timeout"), end=None), 3),
    (record(case("a"), end={"stopped": True}), 3),
], ids=["skipped", "timeout", "no end", "stopped"])
def test_the_exit_status_is_the_runs(barecycle, tmp_path, data, status):
    assert barecycle("show", save(tmp_path / "r", data)).returncode == status


def make_stick(folder):
    for name, data in TWO_RUNS.items():
        save(folder / name, data)
    return folder


def make_fat(image, offset, table=None):
    with image.open("wb") as file:
        file.truncate(8 << 20)
    if table:
        tools.call("sfdisk", image, stdin=table)
    plain = image.rename(image.with_name("plain"))
    subprocess.run(["mformat", "-i", f"{plain}@@{offset}", "-T", "8192", "::"], check=True)
    subprocess.run(["mcopy", "-s", "-i", f"{plain}@@{offset}",
                    make_stick(image.parent / "files") / "barecycle", "::"], check=True)
    plain.rename(image)


def make_start_of_large_stick(image):
    """As `dd count=...` copies it: the backup GPT and most of the partition are missing."""
    disk.create(image, TWO_RUNS, 256 * disk.MIB)
    os.truncate(image, 32 * disk.MIB)


def make_image_on_larger_stick(image):
    disk.create(image, TWO_RUNS)
    os.truncate(image, 256 * disk.MIB)


@pytest.mark.parametrize("make", [
    make_stick,
    lambda path: disk.create(path, TWO_RUNS),
    lambda path: make_fat(path, 0),
    lambda path: make_fat(path, 2 << 20, b"label: dos\n2048,2048,83\n4096,8192,c\n"),
    make_start_of_large_stick,
    make_image_on_larger_stick,
], ids=["mounted", "gpt", "bare fat", "second mbr partition", "cut short", "with room behind"])
def test_every_kind_of_stick_gives_its_runs_and_program(tmp_path, make):
    path = tmp_path / "my stick é@@1"
    make(path)
    assert kernels(results.load(path)) == ["newer"]
    assert kernels(results.load(path, 9)) == ["older"]
    assert results.load(path).read_program("ab12") == b"the program"
    assert results.load(path).read_program("cd34") is None
    with pytest.raises(BadInput, match="no run 3; it has 9, 10"):
        results.load(path, 3)


@pytest.mark.parametrize("inner", ["barecycle", "barecycle/results", "barecycle/results/0010",
                                   "barecycle/results/0010/results.jsonl"])
def test_any_folder_of_a_stick_will_do(tmp_path, inner):
    run = results.load(make_stick(tmp_path) / inner)
    assert (kernels(run), run.read_program("ab12")) == (["newer"], b"the program")


def test_an_empty_newest_run_is_not_replaced_by_an_older_one(tmp_path):
    save(make_stick(tmp_path) / "barecycle/results/0011/results.jsonl", b" " * 4096)
    for load in results.load, results.load_all:
        with pytest.raises(BadInput, match="run 0011"):
            load(tmp_path)


@pytest.mark.parametrize("make, message", [
    (lambda path: None, "No such file"),
    (lambda path: path.mkdir(), "holds no results"),
    (lambda path: path.write_text("run,job\n"), "holds no barecycle results"),
    (lambda path: disk.create(path, {disk.PLAN_FILE: b"#"}), "Has it been booted"),
    (lambda path: path.write_bytes(bytes(510) + b"\x55\xaa"), "without a FAT volume"),
])
def test_what_holds_no_results_gets_a_message(barecycle, tmp_path, make, message):
    make(tmp_path / "thing")
    shown = barecycle("show", "thing")
    assert shown.returncode == 2 and message in shown.stderr


@pytest.mark.parametrize("source", ["run", "run/results.jsonl"])
def test_an_export_never_overwrites_the_record(barecycle, tmp_path, source):
    path = save(tmp_path / "run/results.jsonl", WHOLE)
    assert barecycle("show", source, "--format", "csv", "-o", path).returncode == 2
    assert path.read_bytes() == WHOLE


def test_a_large_file_is_read_as_a_small_one_is(tmp_path, monkeypatch):
    cases = [case("k", {"cycles": counted(n + 0.5, 0.25)}, params={"n": n}, method=method(span=n),
                  work={"items": n % 3}, code={"executions": [[n, 1]]}) for n in range(30)]
    data = record(*cases, end=None) + b"text\n" + line("begin", run="0001-9f3c", job="main",
                                                       kernel="k", params={"n": 77}, cpu=0)
    small = lines.parse(data, "file")[0]
    monkeypatch.setattr(storage, "LARGE_BYTES", 2000)
    large = results.load(save(tmp_path / "r", data))
    (tmp_path / "r").rename(tmp_path / "moved aside")
    assert large.lines == small.lines == data.replace(b"text\n", b"").splitlines()
    assert table.render(large) == table.render(small) and large.open_case.params == {"n": 77}
    for written, read in zip(cases, large.cases, strict=True):
        assert (read.params, read.work) == (written["params"], written["work"])
        assert (read.span, read.record["code"]) == (written["params"]["n"], written["code"])
        assert list(read.metrics["cycles"].rounds) == written["metrics"]["cycles"]["rounds"]

    large.cases[20].forget_details()
    (tmp_path / "moved aside").write_bytes(b"")
    with pytest.raises(BadInput, match="was its file changed"):
        table.render(large)


@pytest.mark.parametrize("checked", [1000, 7], ids=["whole", "its checker dies"])
def test_damage_in_a_large_file_is_found(tmp_path, monkeypatch, checked):
    data = record(*(case("k", {"cycles": counted(n)}, params={"n": n}) for n in range(100, 130)))
    data = data.replace(b'"value":120,', b'"value":999,')[:-20]
    whole_lines = storage.OpenFile.whole_lines
    monkeypatch.setattr(storage, "LARGE_BYTES", 2000)
    monkeypatch.setattr(storage.OpenFile, "whole_lines",
                        lambda file: itertools.islice(whole_lines(file), checked))
    large = results.load(save(tmp_path / "r", data))
    assert [each.value("cycles") for each in large.cases] == [*range(100, 120), *range(121, 130)]
    assert [each.split()[1] for each in large.damage] == ["43", "62"]


def test_the_engines_own_order_of_fields_is_read_as_any_other_is(run):
    written = run(r'''BC_BENCH(k, BC_NOTE("seconds", "\",\"seconds\":1}")) {
        bc_work(bc, "metrics", 3); BC_LOOP { } }''', on="linux").records.results[0]
    fields = {key: value for key, value in written.items() if key not in ("type", "crc")}
    usual, other = (lines.parse(line("result", **dict(members)), "file")[0].cases[0]
                    for members in (fields.items(), reversed(fields.items())))
    assert AFTER_METRICS.search(line("result", **fields).decode())
    assert (usual.facts, usual.work) == (other.facts, {"metrics": 3})
    assert [(each.key, each.value, list(each.rounds)) for each in usual.metrics.values()] == [
        (key, each.get("value"), each.get("rounds", []))
        for key, each in written["metrics"].items()]


def test_a_line_of_another_form_costs_only_itself_among_many_alike():
    run = lines.parse(record(case("a1"), case("a2"), case("a3", {"ns": {}}), case("a4")), "file")[0]
    assert kernels(run) == ["a1", "a2", "a4"] and "line 7 of file is no record" in run.damage[0]


def test_a_case_takes_little_memory_until_its_figures_are_wanted():
    data = record(*(case("k", params={"n": n}) for n in range(2000)))
    tracemalloc.start()
    try:
        (run,) = lines.parse(data, "file")
        assert tracemalloc.get_traced_memory()[0] < 700 * len(run.cases)
    finally:
        tracemalloc.stop()
