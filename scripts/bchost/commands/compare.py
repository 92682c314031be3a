"""barecycle compare: a verdict per case for two runs or sets of runs."""

import argparse
import fnmatch
import re
from pathlib import Path

from ..base import collector
from ..base.errors import BadInput
from ..compare import caveats, explain, report, rows, sides
from ..compare.difference import Source
from ..compare.judge import Rules
from ..views import text
from ..views.sheet import Writer
from ..views.tables.markdown import Document


def percentage(typed: str) -> float:
    # A bare 0.02 could mean 2% or 0.02%.
    found = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*%\s*|0", typed)
    if not found:
        raise argparse.ArgumentTypeError(f"{typed!r} is not a percentage such as 2% or 0.5%")
    return float(found[1] or 0) / 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD",
                        help="results; they stand for all complete runs of the build measured last")
    parser.add_argument("new", type=Path, metavar="NEW", help="likewise")
    parser.add_argument("--metric", metavar="NAME",
                        help="default: cycles, else ns, and instructions under emulation")
    parser.add_argument("--fail-above", type=percentage, metavar="PERCENT",
                        help="act as a gate: fail if a case is worse by more than this (as in "
                             "2%%), is missing, or cannot be judged")
    parser.add_argument("--select", default="*", metavar="KERNELS",
                        help="only these kernels: names or globs, comma-separated")
    parser.add_argument("--format", choices=["table", "markdown", "html"], default="table",
                        help="markdown is for a pull request, and html adds flame graphs of the "
                             "differences (default: table)")


def selected(keys: list[sides.Key], select: str) -> list[sides.Key]:
    chosen: set[str] = set()
    for pattern in map(str.strip, select.split(",")):
        matches = fnmatch.filter([key[1] for key in keys], pattern)
        if pattern and not matches:
            raise BadInput(f"--select: no kernel in these results matches {pattern!r}")
        chosen.update(matches)
    return [key for key in keys if key[1] in chosen]


def rows_of(old: sides.Side, new: sides.Side, args: argparse.Namespace) -> list[report.Row]:
    keys = selected(list(new.cases | old.cases), args.select)
    rules = Rules(args.metric, args.fail_above, sides.on_one_processor(old, new))
    return rows.judge_all(old, new, keys, rules)


def new_page(form: str) -> tuple[Writer, explain.Draw | None]:
    if form == "html":
        from ..views.report import comparison  # Only this format needs Jinja.
        page = comparison.Page()
        return page, page.flame_graph
    if form == "markdown":
        return Document(), None
    return text.Page(text.wants_colour()), None


def run(args: argparse.Namespace) -> int:
    page, draw = new_page(args.format)
    with collector.paused():
        old, new = sides.Side("old", args.old), sides.Side("new", args.new)
        judged = rows_of(old, new, args)
        for side in old, new:
            page.say(str(side))
        for caveat in caveats.of_sides(old, new):
            page.say(f"note: {caveat}", "warn")
        headers = ([run.header for run in side.runs] for side in (old, new))
        for warning in caveats.warnings(*headers):
            page.say(warning, "warn")
        report.add_tables(page, judged)
        report.add_reasons(page, judged)
        collector.never_free(old, new, judged)
    explain.add_explanations(page, judged, (Source("old", old.runs), Source("new", new.runs)), draw)
    status = report.add_conclusion(page, judged)
    text.write(str(page))
    return status
