"""The shared libraries that a program needs, found by the dynamic linker itself."""

import contextlib
import hashlib
import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..base.errors import BadInput
from ..base.segments import Executable
from .libraries import mentions

FOUND = re.compile(r"^\t(?:.* => )?(.*/.*) \(0x[0-9a-f]+\)$", re.M)
# For these functions glibc loads the unwinder by itself, and no header says so.
LOAD_UNWINDER = b"\0pthread_exit\0", b"\0pthread_cancel\0", b"\0thrd_exit\0", b"\0backtrace\0"
UNWINDER = "libgcc_s.so.1"
LLVM_OPENMP = re.compile(r"libi?omp5?\.so")


def _listed(linker: Path, file: Path) -> list[Path]:
    """The dynamic linker runs none of the file's code for this."""
    variables = {name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"}
    done = subprocess.run([linker, "--list", file.absolute()], capture_output=True, env=variables)
    if done.returncode != 0:
        why = os.fsdecode(done.stderr).strip().partition("loading shared libraries: ")
        raise BadInput(f"{file.name} lacks a shared library: {why[2] or why[0]}")
    return [Path(os.path.abspath(path)) for path in FOUND.findall(os.fsdecode(done.stdout))]


def find(linker: Path, files: Iterable[Path]) -> list[Executable]:
    """All that these programs and libraries need, the dynamic linker included."""
    paths = [linker]
    for file in files:
        found = _listed(linker, file)
        # Libraries may be large, so any but glibc's own is taken to call one of them.
        others = {path.name for path in found} - {linker.name, "libc.so.6", "libm.so.6"}
        if others or any(mentions(file, symbol) for symbol in LOAD_UNWINDER):
            found += [path.with_name(UNWINDER) for path in found if path.name == "libc.so.6"]
        paths += filter(Path.exists, found)
    return [Executable(path) for path in dict.fromkeys(paths)]


def variables_for(libraries: Iterable[Executable]) -> list[str]:
    """LLVM's OpenMP is told to look neither for /proc/cpuinfo nor for a race detector."""
    has_openmp = any(LLVM_OPENMP.match(library.path.name) for library in libraries)
    return ["KMP_TOPOLOGY_METHOD=flat", "OMP_TOOL=disabled"] if has_openmp else []


def among(files: Iterable[Path]) -> Iterator[Executable]:
    """The files that are executables or libraries. A linker script, say, is just data."""
    for file in files:
        with contextlib.suppress(BadInput):
            yield Executable(file)


def identity(library: Executable) -> str:
    """Its build id, or the SHA-1 of the file if it has none."""
    note = library.build_id()
    return note[1].hex() if note else hashlib.sha1(library.path.read_bytes()).hexdigest()
