"""What CMake and Meson have in common: targets, and asking the build system to build them."""

import enum
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from ..base import tools
from ..base.errors import BadInput
from .compiler import Unit


class Kind(enum.Enum):
    PROGRAM = enum.auto()
    STATIC = enum.auto()
    SHARED = enum.auto()
    OBJECTS = enum.auto()
    OTHER = enum.auto()


@dataclass(eq=False)
class Target:
    names: list[str]  # The usual one first, and one that no other target has last.
    kind: Kind
    outputs: list[Path]
    units: list[Unit] = field(default_factory=list)
    # Flags, libraries, and objects that are not made from `units`. Paths start from `folder`.
    link: list[str] = field(default_factory=list)
    folder: Path = Path()
    other_languages: list[Path] = field(default_factory=list)


class BuildSystem(Protocol):
    targets: list[Target]
    build_files: list[Path]  # Those in which the project describes its targets.

    def build(self, targets: Sequence[Target]) -> None:
        """Brings the targets' outputs up to date."""

    def prepare(self, target: Target) -> None:
        """Generates the sources and headers that compiling the target needs."""

    def objects(self, library: Target) -> list[Path]:
        """The files that the build system compiled from the library's units."""

    def headers(self, library: Target) -> list[Path]:
        """The files that the compiler read when the build system last built the library."""


def inside(folder: Path, path: str | Path) -> Path:
    return Path(os.path.normpath(folder / path))


def run_build(folder: Path, name: str, *arguments: str | Path) -> None:
    """A build can be long, so its progress is shown."""
    if subprocess.run([tools.find(name), *arguments], cwd=folder, stdin=subprocess.DEVNULL,
                      stdout=sys.stderr).returncode != 0:
        raise BadInput(f"the project's own build in {folder} failed")


def run_quietly(folder: Path, name: str, *arguments: str | Path) -> None:
    """For a step that usually has nothing to do."""
    done = subprocess.run([tools.find(name), *arguments], cwd=folder, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
    if done.returncode != 0:
        raise BadInput(f"the project's own build in {folder} failed:\n{done.stdout.rstrip()}")


def ninja_headers(folder: Path, objects: Sequence[Path], *options: str) -> list[Path]:
    names = [os.path.relpath(path, folder) for path in objects]
    listing = tools.call("ninja", *options, "-t", "deps", *names, cwd=folder) if names else b""
    return [inside(folder, line[4:]) for line in os.fsdecode(listing).splitlines()
            if line.startswith("    ")]


def ninja_inputs(folder: Path, outputs: Sequence[str], *options: str) -> list[str]:
    """What Ninja makes these files from, with what only has to be there first."""
    names, listing = [], False
    for line in os.fsdecode(tools.call("ninja", *options, "-t", "query", *outputs,
                                       cwd=folder)).splitlines():
        if not line.startswith("    "):
            listing = line.startswith("  input:")
        elif listing:
            names.append(line[4:].removeprefix("|| ").removeprefix("| "))
    return list(dict.fromkeys(names))
