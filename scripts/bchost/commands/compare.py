"""barecycle compare: a verdict per case for two runs or sets of runs."""

import argparse
import collections
import fnmatch
import re
from pathlib import Path

from ..base.errors import BadInput, Status
from ..compare import report, sides
from ..compare.judge import judge
from ..views import describe, text

CONCLUSIONS = {Status.OK: "no regression found", Status.FAILED: "FAILED",
               Status.BAD_INPUT: "not every case could be judged"}


def percentage(typed: str) -> float:
    # A bare 0.02 could mean 2% or 0.02%.
    found = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*%\s*|0", typed)
    if not found:
        raise argparse.ArgumentTypeError(f"{typed!r} is not a percentage such as 2% or 0.5%")
    return float(found[1] or 0) / 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD",
                        help="results; they stand for all complete runs of their newest build")
    parser.add_argument("new", type=Path, metavar="NEW", help="likewise")
    parser.add_argument("--metric", metavar="NAME",
                        help="default: cycles, else ns, and instructions under emulation")
    parser.add_argument("--fail-above", type=percentage, metavar="PERCENT",
                        help="act as a gate: fail if a case is worse by more than this (as in "
                             "2%%), is missing, or cannot be judged")
    parser.add_argument("--select", default="*", metavar="KERNELS",
                        help="only these kernels: names or globs, comma-separated")


def selected(keys: list[sides.Key], select: str) -> list[sides.Key]:
    chosen: set[str] = set()
    for pattern in map(str.strip, select.split(",")):
        matches = fnmatch.filter([key[1] for key in keys], pattern)
        if pattern and not matches:
            raise BadInput(f"--select: no kernel in these results matches {pattern!r}")
        chosen.update(matches)
    return [key for key in keys if key[1] in chosen]


def outcomes(old: sides.Side, new: sides.Side, args: argparse.Namespace) -> list[report.Row]:
    boots = new.boots | old.boots
    keys = selected(list(boots), args.select)
    several_jobs = len({key[0] for key in keys}) > 1
    return [(f"[{key[0]}] " * several_jobs + describe.label(boots[key][0], key[3] is not None),
             judge(old.boots.get(key, []), new.boots.get(key, []), args.metric, args.fail_above))
            for key in keys]


def run(args: argparse.Namespace) -> int:
    old, new = sides.Side("old", args.old), sides.Side("new", args.new)
    rows = outcomes(old, new, args)
    page = text.Page(text.wants_colour())
    page.say(f"{old}\n{new}")
    for difference in sides.differences(old, new):
        page.say(f"note: {difference}", "warn")
    report.add_outcomes(page, rows)

    status = max((outcome.status for _, outcome in rows), default=Status.OK)
    conclusion = CONCLUSIONS[status]
    if not status and not any(outcome.change for _, outcome in rows):
        status, conclusion = Status.BAD_INPUT, "nothing could be compared"
    counts = collections.Counter(outcome.verdict for _, outcome in rows)
    page.gap()
    page.say(", ".join(f"{count} {verdict}" for verdict, count in counts.items())
             + f": {conclusion}", "bad" if status else "good")
    text.write(str(page))
    return status
