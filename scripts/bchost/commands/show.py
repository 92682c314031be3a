"""barecycle show: prints a run as a table, or exports it."""

import argparse
import importlib

from .. import views
from ..base import collector
from ..results import journal
from ..views import options, text
from ..views.tables import table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_results(parser)
    parser.add_argument(
        "--format", choices=views.FORMATS, default="table", metavar="FORMAT",
        help="; ".join(f"{name}: {about}" for name, (_, about) in views.FORMATS.items()))
    options.add_all(parser)


def run(args: argparse.Namespace) -> int:
    for note in journal.notes(args.results, args.program):  # A boot that died may have no results.
        text.warn(note)
    is_printed = args.format == "table" and not args.output
    with collector.paused():  # Not for the other views, since plots leave cycles behind.
        shown = options.load(args)
        if is_printed:
            table.print_table(shown, args.all)
        collector.never_free(shown)
    if not is_printed:
        view = importlib.import_module(f"{views.__name__}.{views.FORMATS[args.format][0]}")
        # The other formats are for programs, and always hold everything.
        choice = {"everything": args.all} if args.format in ("table", "markdown", "html") else {}
        text.write(view.render(shown, **choice), args.output)
        for problem in shown.problems:
            text.warn(problem)
    return shown.exit_status
