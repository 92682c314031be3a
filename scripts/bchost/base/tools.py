"""Starts other programs, and turns their absence or failure into a message."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from .errors import BadInput

Argument = str | Path


def find(name: str) -> str:
    """The program's path. Debian leaves the disk tools off an ordinary user's PATH."""
    path = shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin", "/sbin"]))
    if path is None:
        raise BadInput(f"the program {name} is not installed")
    return path


def call(name: str, *arguments: Argument, stdin: bytes = b"", cwd: Path | None = None,
         env: Mapping[str, str] | None = None) -> bytes:
    """Runs a program to its end and returns its output. `env` adds to the environment."""
    done = subprocess.run([find(name), *arguments], input=stdin, cwd=cwd, capture_output=True,
                          env={**os.environ, **(env or {})})
    if done.returncode != 0:
        raise BadInput(f"{name} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def build_id(elf: Path) -> str:
    """Empty if the file has none."""
    notes = call("readelf", "--notes", elf, env={"LC_ALL": "C"})
    found = re.search(rb"Build ID: ([0-9a-f]+)", notes)
    return found[1].decode() if found else ""
