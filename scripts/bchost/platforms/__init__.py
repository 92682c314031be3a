"""The places where `barecycle run` can run a program. To add one, add a module and a row here."""

import argparse
from contextlib import AbstractContextManager
from typing import Protocol

from ..program.build import Runner
from . import emulator, linux, remote


class Platform(Protocol):
    """What each platform's module defines."""

    BOOTS_IMAGE: bool  # Whether it needs the UEFI application as well as the Linux program.
    OPTIONS: list[str]  # Its own options, by argparse's names. Each is None unless it was given.

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        """Adds the options that OPTIONS names."""

    def check_options(self, args: argparse.Namespace) -> None:
        """Raises BadInput for options that cannot work. It is called before anything is built."""

    def runner(self, args: argparse.Namespace) -> AbstractContextManager[Runner]:
        """It is entered before the build, so that the platform can get ready meanwhile."""


# By the value of --on. Any other value is the name or address of a machine with an agent.
PLATFORMS: dict[str, Platform] = {"qemu": emulator, "linux": linux, "HOST": remote}


def named(on: str) -> Platform:
    return PLATFORMS.get(on, remote)
