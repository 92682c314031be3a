"""barecycle show: prints a run as a table, or exports it."""

import argparse
import importlib

from .. import views
from ..views import options, table, text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_results(parser)
    parser.add_argument(
        "--format", choices=views.FORMATS, default="table", metavar="FORMAT",
        help="; ".join(f"{name}: {about}" for name, (_, about) in views.FORMATS.items()))


def run(args: argparse.Namespace) -> int:
    shown = options.load(args)
    if args.format == "table" and not args.output:
        table.print_table(shown)
    else:
        view = importlib.import_module(f"{views.__name__}.{views.FORMATS[args.format][0]}")
        text.write(view.render(shown), args.output)
        for problem in shown.problems:
            text.warn(problem)
    return shown.exit_status
