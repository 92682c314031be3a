"""`barecycle run`: from sources to a table, on the platform that --on names."""

import argparse
import contextlib
import sys
from collections.abc import Callable
from pathlib import Path

from .. import results
from ..base.errors import BadInput, Status, Unfinished
from ..platforms import PLATFORMS
from ..program import build
from ..results import run_folder
from ..views.table import print_table

UNATTENDED = ["menu=0", "after=poweroff"]
PLATFORM_OPTIONS = [option for platform in PLATFORMS.values() for option in platform.OPTIONS]

Show = Callable[[results.Run], None]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    build.add_source_arguments(parser)
    build.add_plan_arguments(parser)
    add_place_arguments(parser)


def add_place_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--on", choices=list(PLATFORMS), default="qemu",
                        help="where to run (default: qemu)")
    parser.add_argument("-o", "--output", metavar="DIR", type=Path,
                        help="the folder for the run's files (default: a new one in "
                        "~/.local/state/barecycle/results)")
    for platform in PLATFORMS.values():
        platform.add_arguments(parser)


def run(args: argparse.Namespace, show: Show = print_table) -> int:
    _check_options(args)
    platform = PLATFORMS[args.on]
    with build.build(args, efi=platform.BOOTS_IMAGE, event_data=args.event_data) as built:
        plan = built.checked_plan(args.plan, [*args.settings, *UNATTENDED])
        folder = run_folder.prepare(args.output)
        try:
            platform.run(args, built, plan, folder)
        except (Unfinished, KeyboardInterrupt):
            with contextlib.suppress(BadInput):  # The record may not have reached its first line.
                _report(folder, show)
            raise
        finally:
            if not any(folder.iterdir()) and not args.output:
                folder.rmdir()
    return _report(folder, show)


def _check_options(args: argparse.Namespace) -> None:
    for option in PLATFORM_OPTIONS:
        if option not in PLATFORMS[args.on].OPTIONS and getattr(args, option) is not None:
            raise BadInput(f"--{option.replace('_', '-')} has no meaning with --on {args.on}")
    PLATFORMS[args.on].check_options(args)


def _report(folder: Path, show: Show) -> int:
    """Prints the results, even those of an unfinished run, and returns the exit status."""
    status = Status.UNFINISHED
    if (folder / results.RECORD).exists():
        record = results.load(folder)
        show(record)
        status = record.exit_status
    sys.stdout.flush()
    if any(folder.iterdir()):
        print(f"The run's files are in {folder}", file=sys.stderr)
    return status
