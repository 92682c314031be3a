"""`--on linux`: runs the Linux program as a child process of this command."""

import argparse
import subprocess
from pathlib import Path

from ..base.errors import BadInput, Status, Unfinished
from ..program import build
from ..results import RECORD, run_folder

BOOTS_IMAGE = False
OPTIONS: list[str] = []


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """This platform has no options of its own."""


def check_options(args: argparse.Namespace) -> None:
    """There are none to check."""


def run(args: argparse.Namespace, built: build.Build, plan: Path, folder: Path) -> None:
    try:
        status = subprocess.run([built.program.linux, "--plan", plan, "--run", folder]).returncode
    finally:
        run_folder.keep_program(built.program.linux, folder)
    if not (folder / RECORD).exists():
        kind = BadInput if status == Status.BAD_INPUT else Unfinished
        raise kind("the run did not start")
