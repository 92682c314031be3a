"""Picks the command. Only its module is imported, so that start-up stays quick."""

import argparse
import importlib
import sys

from .errors import BadInput, Unfinished

COMMANDS = {
    "run": "build kernels, run them in QEMU or on Linux, and print the table",
    "image": "make a bootable disk image, or put the files on a stick",
    "show": "print or export results",
    "list": "list kernels",
}


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="barecycle", description="Count cycles and events with no operating system.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary, add_help=False)
    name = parser.parse_args(argv[:1]).command

    module = importlib.import_module(f"{__package__}.commands.{name}")
    parser = argparse.ArgumentParser(prog=f"barecycle {name}", description=COMMANDS[name])
    module.add_arguments(parser)
    try:
        return int(module.run(parser.parse_intermixed_args(argv[1:])))
    except (BadInput, Unfinished) as error:
        print(f"barecycle: {error}", file=sys.stderr)
        return error.status
