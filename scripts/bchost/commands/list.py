"""`barecycle list`: the kernels that a build holds."""

import argparse
import json
import sys
from typing import Any

from ..base.errors import Status
from ..program import build
from ..views.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    build.add_source_arguments(parser)
    parser.add_argument("--format", choices=["table", "jsonl"], default="table",
                        help="how to print them (default: table)")


def _notes(kernel: dict[str, Any]) -> str:
    notes = [f"{key} = {values}" for key, values in kernel["sweeps"].items()]
    notes += [f"{word} {', '.join(kernel[key])}"
              for word, key in [("needs", "needs"), ("in", "groups")] if kernel[key]]
    if kernel["ring0"]:
        notes.append("ring 0")
    return f"({'; '.join(notes)})" if notes else ""


def run(args: argparse.Namespace) -> int:
    with build.build(args, efi=False) as built:
        listing = built.ask("--list")
    if args.format == "jsonl":
        sys.stdout.buffer.write(listing)
        return Status.OK
    kernels = [json.loads(line) for line in listing.splitlines()]
    width = max((len(kernel["name"]) for kernel in kernels), default=0)
    for kernel in kernels:
        details = " ".join(filter(None, [kernel.get("about"), _notes(kernel)]))
        line = f"{kernel['name']:{width}}  {details}".rstrip()
        print(printable(line).replace("\n", "\\n"))
    return Status.OK
