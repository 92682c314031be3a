"""Starts other programs, and turns their absence or failure into a message."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from .errors import BadInput

Argument = str | Path


class Failed(BadInput):
    """A program ran and reported failure. `complaint` is what it wrote to standard error."""

    def __init__(self, name: str, complaint: str) -> None:
        super().__init__(f"{name} failed: {complaint}")
        self.complaint = complaint


def find(name: str) -> str:
    """The program's path. Debian leaves the disk tools off an ordinary user's PATH."""
    path = shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin", "/sbin"]))
    if path is None:
        raise BadInput(f"the program {name} is not installed")
    return path


def call(name: str, *arguments: Argument, stdin: bytes = b"", cwd: Path | None = None,
         env: Mapping[str, str] | None = None, pass_fds: Sequence[int] = ()) -> bytes:
    """Runs a program to its end and returns its output. `env` adds to the environment."""
    done = subprocess.run([find(name), *arguments], input=stdin, cwd=cwd, capture_output=True,
                          env={**os.environ, **(env or {})}, pass_fds=pass_fds)
    if done.returncode != 0:
        raise Failed(name, done.stderr.decode(errors="replace").strip())
    return done.stdout


def demangle(symbols: Sequence[str], *options: str) -> list[str]:
    # On its standard input, c++filt would end a name at a letter that is not ASCII.
    names = call("xargs", "--null", "--no-run-if-empty", "c++filt", *options, "--",
                 stdin=b"".join(symbol.encode() + b"\0" for symbol in symbols))
    return names.decode(errors="replace").split("\n")[:-1]
