"""compare names the functions and call paths that account for a change."""

import argparse
import gc
import re

import pytest
from markdown_it import MarkdownIt

from bchost.commands import compare as command
from records import case, counted, flat, method, record, save
from stack_records import Program

MARKUP = "</script```[a]*c*<b"
SMALL = [f"check{number}" for number in range(30)]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return Program(tmp_path_factory.mktemp("program"),
                   ["main", "load", "split", "hash", "validate", MARKUP, *SMALL],
                   ["getline", "malloc", "sort"])


@pytest.fixture
def compare(program, tmp_path, capsys):
    """A side is the instructions of one case by stack, a list of cases, or a folder."""
    def folder(name, side):
        cases = [program.case("k", side)] if isinstance(side, dict) else side
        return program.save(tmp_path / name, *cases) if isinstance(cases, list) else side

    def call(old, new, *options):
        parser = argparse.ArgumentParser()
        command.add_arguments(parser)
        command.run(parser.parse_args([str(folder("old", old)), str(folder("new", new)), *options]))
        gc.unfreeze()  # The command expects its process to end, and so frees nothing.
        return capsys.readouterr().out
    return call


def quoted(output):
    return [flat(line) for line in re.findall(r"^  \| (.*)", output, re.M)]


def test_a_function_is_charged_with_the_library_code_that_it_calls(compare):
    kept = {"main": 50, "main|load|hash": 500}
    output = compare({**kept, "main|load|split": 100, "main|load|split|getline": 200,
                      "main|load|split|getline|malloc": 600}, {**kept, "main|load": 100})
    assert "k: instructions changed by -800" in output
    assert quoted(output) == ["-900 in split (gone)", "called from main > load",
                              "-800 of it in getline", "+100 in load (new)", "called from main"]


def test_a_function_with_many_callers_is_named_once(compare):
    old, new = ({f"main|{name}|sort|hash": cost for name in SMALL} for cost in (10, 20))
    assert quoted(compare(old, new)) == ["+300 in hash", "3% of it called from main > check29"]


def test_a_change_that_is_spread_over_many_functions_is_named_by_its_path(compare):
    old = {"main|load": 1000}
    new = old | {f"main|load|validate|{name}": 10 for name in SMALL}
    assert quoted(compare(old, new)) == ["+300 is under main > load > validate (new)"]


def test_recursion_deeper_than_pythons_is_one_step_of_a_path(compare):
    old, new = ({"main" + "|load" * depth + "|hash": depth} for depth in (1500, 3000))
    assert quoted(compare(old, new))[:2] == ["+1500 in hash", "called from main > load"]


def test_string_weights_go_to_their_function_and_what_the_stacks_lack_to_none(compare, program):
    old, new = ([program.case("k", {"main": 10}, **events) | {"method": method()}]
                for events in ({}, {"string-weight": {"main|load": 300}}))
    new[0]["metrics"]["instructions"]["weighted"] = 510
    assert quoted(compare(old, new)) == ["+300 in load (new)", "called from main",
                                         "+200 outside the stacks"]


def test_the_csv_parsers_gain_is_that_split_and_its_stringstream_are_gone(compare, run, root):
    old, new = (run(root / "tests/fixtures/csv.cpp", f"--cflags={flag}", "--set", "span=16",
                    "--set", "rounds=1").folder for flag in ("-UFIX", "-DFIX"))
    function, path, *callees = quoted(compare(old, new))
    assert re.fullmatch(r"-[\d,]+ in split \(gone\)", function)
    assert path == "called from BM_csv > total_by_city"
    assert any(callee.endswith("::basic_stringstream") for callee in callees[:2])


def test_only_changed_cases_are_explained_and_failures_come_first(compare, program):
    old = [program.case(f"k{n}", {"main": 1000}) for n in range(30)]
    new = [program.case(f"k{n}", {"main": 1100 if n == 29 else 1000 - 20 * n}) for n in range(30)]
    output = compare(old, new)
    assert re.findall(r"(\w+): instructions changed", output) == [f"k{n}" for n in range(29, 9, -1)]
    assert "Only 20 of the 29 cases that changed" in output


def timed_side(program, folder, cycles, samples, event):
    for boot in range(3):
        program.save(folder / f"{boot + 1:04}", case("k", {"cycles": counted(cycles + boot)}, code={
            "stacks": program.stacks(instructions={"main": cycles}),
            "profile": {"event": event, "stacks": program.stacks("sampled", samples=samples)},
        }), run=f"{boot + 1:04}-aaaa")
    return folder


@pytest.mark.parametrize("event, scale, lines", [
    ("timer", 100, ["+1000 in hash", "called from main"]),
    ("timer", 0.1, []),
    ("l1d-misses", 100, [])])
def test_a_time_is_explained_only_by_enough_samples_of_time(compare, program, tmp_path, event,
                                                            scale, lines):
    old, new = (timed_side(program, tmp_path / name, cycles, {
        "main|hash": share * scale, "main|load": (12 - share) * scale}, event)
        for name, cycles, share in (("old", 1999, 6), ("new", 2999, 8)))
    output = compare(old, new)
    assert "slower" in output and quoted(output) == lines


def test_a_side_without_stacks_or_without_its_program_still_gets_its_verdict(compare, program,
                                                                             tmp_path):
    old = program.case("k", {"main": 10})
    lone = save(tmp_path / "lone.jsonl", record(old, build=program.build))
    output = flat(compare(lone, {"main": 20}))
    assert "is not with the old results" in output and "1 slower: FAILED" in output
    output = compare([{**old, "code": {}}], {"main": 20})
    assert "changed by" not in output and "1 slower: FAILED" in output


def test_names_stay_text_in_markdown_and_html(compare):
    sides = {"main": 10}, {"main": 10, f"main|{MARKUP}": 10}
    blocks = MarkdownIt().parse(compare(*sides, "--format", "markdown"))
    assert [MARKUP in each.content for each in blocks if each.type == "fence"] == [True]
    page = compare(*sides, "--format", "html")
    assert page.count("<script") == page.count("</script") == 2
