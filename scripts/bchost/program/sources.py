"""Turns the user's files into objects that serve both the stick and Linux."""

import codecs
import os
import shlex
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..base import places, tools
from ..base.errors import BadInput
from .compiler import Unit, compile_unit

DEFAULT_FLAGS = ["-O2", "-g", "-falign-loops=64", "-fPIE"]

C, CXX = ("CC", "cc"), ("CXX", "c++")
LANGUAGES = {".c": C, ".cc": CXX, ".cpp": CXX, ".cxx": CXX, ".S": C, ".s": C}
LINKED = {".o", ".a", ".so"}

MICROSOFT_SUFFIXES = {".obj", ".lib"}
COFF_STARTS = (b"\x64\x86", b"\x4c\x01", b"\0\0\xff\xff")  # x64, x86, and /bigobj or /GL.


def _check(source: Path) -> None:
    with open(source, "rb") as file:
        start = file.read(4)
    if source.suffix.lower() in MICROSOFT_SUFFIXES or start.startswith(COFF_STARTS):
        raise BadInput(f"{source} was built by MSVC or for Windows, and cannot be linked here; "
                       "pass its source instead")
    if start.startswith(codecs.BOM_UTF16_LE):
        raise BadInput(f"{source} is in UTF-16, which the compiler cannot read; save it as UTF-8")
    if source.suffix not in {*LANGUAGES, *LINKED}:
        raise BadInput(f"{source}: a source must end in one of "
                       f"{' '.join([*LANGUAGES, *sorted(LINKED, reverse=True)])}")


def _compiler(language: tuple[str, str]) -> list[str]:
    variable, default = language
    name, *options = os.environ.get(variable, "").split() or [default]
    return [tools.find(name), *options]


def describe_compilers(sources: Sequence[Path]) -> str:
    """The compilers' own names for themselves, for the record."""
    languages = sorted({LANGUAGES[s.suffix] for s in sources if s.suffix in LANGUAGES})
    banners = [tools.call(*_compiler(language), "--version") for language in languages]
    return "; ".join(dict.fromkeys(b.decode(errors="replace").partition("\n")[0] for b in banners))


def _compile(source: Path, flags: Sequence[str], out: Path) -> Path:
    if source.suffix in LINKED:
        return source.absolute()
    words = (*DEFAULT_FLAGS, "-I", str(places.parts() / "include"), *flags)
    return compile_unit(
        Unit(source, tuple(_compiler(LANGUAGES[source.suffix])), words, Path.cwd()), out)


def compile_all(sources: Sequence[Path], flags: Sequence[str], folder: Path) -> list[Path]:
    """What to link: objects first, in the order given, and then the archives that serve them."""
    for source in sources:
        _check(source)
    distinct = list({source.resolve(): source for source in sources}.values())
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = [pool.submit(_compile, source, flags, folder / f"{number}-{source.stem}.o")
                for number, source in enumerate(distinct)]
    return sorted((job.result() for job in jobs), key=lambda path: path.suffix == ".a")


def split_flags(option: str, values: Sequence[str]) -> list[str]:
    """The words of a repeatable option such as --cflags, quoted as for a shell."""
    try:
        return [word for value in values for word in shlex.split(value)]
    except ValueError as error:
        raise BadInput(f"{option}: {str(error).lower()}") from error
