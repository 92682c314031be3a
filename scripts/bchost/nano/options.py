"""nanoBench's options, on our command line and in the rows of a batch."""

import argparse
import copy
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..base import limits
from ..base.errors import BadInput

INT32_MAX = 2**31 - 1

# The pieces of code, keyed by the suffix of their options: "_init" is -asm_init and -code_init.
PIECES = {"": "the code to measure",
          "_init": "runs before the first counter read of each sample",
          "_late_init": "runs after that read",
          "_one_time_init": "runs once, before all samples"}

UNSUPPORTED = {**dict.fromkeys(["-usr", "-os"], "there is no choice of rings to count"),
               "-debug": "there is no debugger to stop in"}

# What a row that was copied from a script may start with.
COMMAND_WORD = re.compile(r"sudo|nano|(.*/)?(barecycle|(kernel-)?nanoBench\.sh)")
TRACE_COMMAND = re.compile(r"(.*/)?cycleByCycle\.py")


def _count(about: str, default: int | None, least: int, limit: int | str) -> dict[str, Any]:
    """An option that takes a whole number. `limit` is a number, or names one of the engine's."""
    def number(text: str) -> int:
        most = limits.of_engine(limit) if isinstance(limit, str) else limit
        if not re.fullmatch(r"[0-9]{1,20}", text.strip()) or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"'{text}' is not a number from {least} to {most}")
        return int(text)
    return {"metavar": "N", "type": number, "default": default,
            "help": about if default is None else f"{about} (default: {default})"}


def _value(metavar: str, kind: Callable[[str], object], about: str, **more: Any) -> dict[str, Any]:
    return {"metavar": metavar, "type": kind, "help": about, **more}


def _switch(about: str) -> dict[str, Any]:
    return {"action": "store_true", "help": about}


def _aggregate(name: str, about: str) -> dict[str, Any]:
    return {"action": "store_const", "dest": "aggregate", "const": name, "help": about}


# Assembly text stays a str and a file of machine code becomes a Path, in one attribute.
OPTIONS: dict[str, dict[str, Any]] = {
    **{f"-asm{piece}": _value("TEXT", str, f"{about}, in Intel syntax", dest=f"code{piece}")
       for piece, about in PIECES.items()},
    **{f"-code{piece}": _value("FILE", Path, f"as -asm{piece}, from a file of machine code")
       for piece in PIECES},
    "-config": _value("FILE", Path, "the events to count"),
    "-msr_config": _value("FILE", Path, "the MSRs to read, with the writes that set them up"),
    "-fixed_counters": _switch("add the fixed counters (the default if there is no file)"),
    "-unroll_count": _count("copies of the code (default: 1000, or 1 in a trace)", None, 1,
                            INT32_MAX),
    "-loop_count": _count("turns of a loop around the copies; 0 for none", 0, 0, INT32_MAX),
    "-n_measurements": _count("samples of each length", 10, 1, "MAX_SAMPLES"),
    "-warm_up_count": _count("runs before the samples of each length", 5, 0, "MAX_WARM_UPS"),
    "-initial_warm_up_count": _count("runs before those", 0, 0, "MAX_WARM_UPS"),
    "-avg": _aggregate("trimmed-mean", "the mean without the lowest and highest fifth (default)"),
    "-median": _aggregate("upper-median", "the median"),
    "-min": _aggregate("min", "the minimum"),
    "-max": _aggregate("max", "the maximum"),
    "-range": _switch("add the least and the most that the samples allow"),
    "-basic_mode": _switch("take the copies against no code, not twice as many against them"),
    "-alignment_offset": _count("bytes from a 64-byte boundary to the code", 0, 0, INT32_MAX),
    "-no_mem": _switch("read the counters without touching memory"),
    "-df": _switch("drain the front end before and after the code"),
    "-no_normalization": _switch("print totals"),
    "-remove_empty_events": _switch("leave out the events that print as zero"),
    "-cpu": _count("the core (default: the quietest)", None, 0, 4095),
    "-verbose": _switch("print every reading"),
    "-cycle_by_cycle": _switch("trace the events in each cycle, as cycleByCycle.py does"),
    "-end_to_end": _switch("trace from the start of the counters to their stop"),
    "-csv": _value("FILE", str, "write a trace's lines to FILE", nargs="?", const=""),
    "-html": _value("FILE", str, "write a trace's report to FILE (default: graph.html)", nargs="?",
                    const="graph.html"),
}
ALIASES = {"-n": "-n_measurements", "-h": "--help", "-help": "--help"}


@dataclass(frozen=True)
class Row:
    """One command line."""

    options: argparse.Namespace
    line: int = 0  # In the batch, if there is one.
    text: str = ""

    @property
    def trace(self) -> str:
        """The value of the plan's `trace`."""
        options = self.options
        if options.end_to_end:
            return "end-to-end"
        return "cycles" if options.cycle_by_cycle or options.html or options.csv is not None \
            else "no"

    def fill_in_defaults(self) -> None:
        """A trace has other defaults, and always runs the code once, with a drained front end."""
        options, traced = self.options, self.trace != "no"
        options.unroll_count = options.unroll_count or (1 if traced else 1000)
        options.aggregate = options.aggregate or ("upper-median" if traced else "trimmed-mean")
        if traced:
            options.basic_mode = options.df = True

    def blame(self, problem: object) -> BadInput:
        place = f"{self.options.batch}:{self.line}: " if self.line else ""
        return BadInput(f"{place}{problem}")


def add_to(group: "argparse._ActionsContainer") -> None:
    for name, keywords in OPTIONS.items():
        group.add_argument(name, **keywords)


def _full_name(word: str) -> str:
    """Expands a prefix. `-as` means -asm, because all its other matches start with -asm."""
    if word in UNSUPPORTED:
        raise BadInput(f"nanoBench's option {word} is not supported: {UNSUPPORTED[word]}")
    names = sorted(name for name in OPTIONS if name.startswith(word))
    if not names:
        raise BadInput(f"unknown option {word}; `barecycle nano --help` lists the options")
    if not all(name.startswith(names[0]) for name in names):
        raise BadInput(f"the option {word} is ambiguous: it starts {', '.join(names)}")
    return names[0]


def spell_out(argv: Sequence[str]) -> Iterator[str]:
    """Gives nanoBench's options their full names and joins their values on, which leaves argparse
    nothing to guess. Other words pass."""
    words = iter(argv)
    for word in words:
        word = ALIASES.get(word, word)
        if word == "-o" or not re.match(r"-[^-]", word):
            yield word
            continue
        prefix, joined, value = word.partition("=")
        name = _full_name(prefix)
        if not joined and "metavar" in OPTIONS[name] and "nargs" not in OPTIONS[name]:
            following = next(words, None)
            if following is None:
                raise BadInput(f"{name} needs a value")
            joined, value = "=", following
        yield name + joined + value


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments, with their numbers."""
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
    if "\0" in text:
        raise BadInput(f"{path} is not plain text; save it as UTF-8")
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith("#"):
            yield number, line


def _parse_row(parser: argparse.ArgumentParser, row: Row) -> None:
    words = shlex.split(row.text, comments=True)
    while words and COMMAND_WORD.fullmatch(words[0]):
        del words[0]
    if words and TRACE_COMMAND.fullmatch(words[0]):
        words[0] = "-cycle_by_cycle"
    files = row.options.csv, row.options.html
    _, stray = parser.parse_known_args(list(spell_out(words)), row.options)
    if stray:
        raise BadInput(f"'{stray[0]}' is not one of nanoBench's options; code needs quotes")
    if (row.options.csv or files[0], row.options.html) != files:
        raise BadInput("a row cannot name a file for -csv or -html; the command can, for all rows")


def read_batch(args: argparse.Namespace) -> list[Row]:
    """The options of the command itself are the defaults of every row."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    add_to(parser)
    lines = list(read_lines(args.batch))
    most = limits.of_engine("MAX_CASES")  # Each row becomes one case.
    if not 1 <= len(lines) <= most:
        raise BadInput(f"{args.batch} has {len(lines)} rows; a batch has 1 to {most}")
    rows = [Row(copy.copy(args), number, text) for number, text in lines]
    for row in rows:
        try:
            _parse_row(parser, row)
        except (BadInput, ValueError, argparse.ArgumentError) as error:
            raise row.blame(error) from error
    return rows
