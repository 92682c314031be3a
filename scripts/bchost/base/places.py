"""Where the prebuilt parts, the caches and the results of past runs are."""

import fcntl
import functools
import os
import subprocess
import sys
from pathlib import Path

from . import tools
from .errors import BadInput

HOME = Path(__file__).resolve().parents[2]

# These variables are meant for the user's kernels, or come from a make that started this command.
NOT_FOR_THE_PARTS = {"CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "MAKEFLAGS",
                     "MAKELEVEL"}


@functools.cache
def parts() -> Path:
    """The folder of headers, objects and linker scripts. A checkout's is brought up to date."""
    installed = HOME / "parts"
    if installed.is_dir():
        return installed
    checkout = HOME.parent
    env = {name: value for name, value in os.environ.items() if name not in NOT_FOR_THE_PARTS}
    with open(checkout / "Makefile") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # Without -r, make spends a tenth of a second trying its built-in rules on every file.
        make = [tools.find("make"), "-r", "-s", f"-j{len(os.sched_getaffinity(0))}", "parts"]
        if subprocess.run(make, cwd=checkout, env=env, stdout=sys.stderr).returncode != 0:
            raise BadInput(f"barecycle itself did not build; run `make setup` in {checkout}")
    return checkout / "build" / "parts"


def _user_folder(variable: str, default: str, name: str) -> Path:
    folder = Path(os.environ.get(variable) or Path.home() / default).absolute() / "barecycle" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def cache(name: str) -> Path:
    """A folder for files that can be made again."""
    return _user_folder("XDG_CACHE_HOME", ".cache", name)


def past_runs() -> Path:
    """The folder for runs that were given no folder of their own."""
    return _user_folder("XDG_STATE_HOME", ".local/state", "results")
