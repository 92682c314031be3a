"""Runs the programs that read results for us: mtools, binutils and llvm-mca."""

import os
import subprocess
from typing import IO

from ..errors import BadInput


def capture(command: list[str], package: str, text: str = "",
            stdin: IO[bytes] | None = None) -> "subprocess.CompletedProcess[bytes]":
    # We parse their messages, so they must not be translated.
    environment = {**os.environ, "LC_ALL": "C", "MTOOLS_SKIP_CHECK": "1"}
    try:
        return subprocess.run(command, capture_output=True, env=environment, stdin=stdin,
                              input=None if stdin else text.encode(), check=False)
    except FileNotFoundError as error:
        raise BadInput(f"{command[0]} is missing: install the package {package}") from error


def output(command: list[str], package: str, text: str = "") -> str:
    done = capture(command, package, text)
    if done.returncode != 0:
        raise BadInput(f"{command[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(errors="replace")
