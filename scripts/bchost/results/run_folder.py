"""The folder that gets a run's files. Earlier results are moved aside, never overwritten."""

import contextlib
import itertools
import shutil
import sys
from pathlib import Path

from ..base import places
from . import RECORD

FILES = [RECORD, "results.csv", "summary.txt", "program.elf", "serial.log"]


def _next_numbered(parent: Path) -> Path:
    parent.mkdir(exist_ok=True)
    last = max((int(path.name) for path in parent.iterdir() if path.name.isdecimal()), default=0)
    for number in itertools.count(last + 1):
        folder = parent / f"{number:04}"
        with contextlib.suppress(FileExistsError):  # Another run was quicker.
            folder.mkdir()
            break
    return folder


def prepare(wanted: Path | None) -> Path:
    """A folder with none of a run's files in it."""
    if wanted is None:
        return _next_numbered(places.past_runs())
    wanted.mkdir(parents=True, exist_ok=True)
    earlier = [wanted / name for name in FILES if (wanted / name).exists()]
    if earlier:
        aside = _next_numbered(wanted / "earlier")
        for file in earlier:
            file.rename(aside / file.name)
        print(f"The earlier run's files are now in {aside}", file=sys.stderr)
    return wanted


def keep_program(program: Path, folder: Path) -> None:
    """Copies the program beside its results, if there are any, for annotate and fault lines."""
    if (folder / RECORD).exists():
        shutil.copyfile(program, folder / "program.elf")
