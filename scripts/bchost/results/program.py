"""The ELF file that a run measured, matched by build id, and what binutils knows about it."""

import functools
import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from ..base import elf, tools
from ..base.errors import BadInput
from . import libraries
from .model import Json, Run

# Brackets that are part of a name, or else any one bracket, or else other text.
NAME_PIECE = re.compile(r"(\(anonymous namespace\)|"
                        r"\boperator(?:\(\)|<=>|<<=?(?!\w)|>>=?|->\*?|[<>]=?)|->)"
                        r"|([<(])|([>)])|(\w+|.)")
RETURN_TYPE = re.compile(r"^(?:(?![\w:]*\boperator\b)[\w:*&]+ +)+(?=[\w(])(?!const\b)")
MANGLED_LINE = re.compile(r"^_[ZR][\w$.]+$", re.MULTILINE)
LIBRARY_FILE = re.compile(r"^/usr/(include|lib)/|^/rustc/|cargo/registry/|/include/benchmark/|"
                          r"(^|/)(bench/(engine|gbench|linux)|efi/(runtime|x86))/")


@functools.cache
def as_written(symbol: str) -> str:
    """A function's name without what barecycle.h, templates and overloading add to it."""
    name, depth = "", 0
    for piece in NAME_PIECE.finditer(re.sub(r"^bc_(body|shorter|longer)_", "", symbol)):
        if depth == 0 and piece[2] and not name:  # Such as Rust's <T as Trait>::f.
            return symbol
        depth += bool(piece[2])
        name += piece[0] * (depth == 0)
        depth -= bool(depth and piece[3])
    name = name.replace("::::", "::")  # Where Rust had an <impl T>.
    return (RETURN_TYPE.sub("", name) if ">(" in symbol else name).rstrip()


def demangled(text: str) -> str:
    """Spells each line that is a mangled name as nm does. LLVM's tools leave Rust's escapes in."""
    symbols: list[str] = sorted(set(MANGLED_LINE.findall(text)))
    spelt = dict(zip(symbols, tools.demangle(symbols, "--no-verbose")))
    return MANGLED_LINE.sub(lambda found: spelt[found[0]], text)


class Place(NamedTuple):
    function: str
    file: str  # Empty without debug information.
    line: int

    @property
    def in_our_header(self) -> bool:
        return os.path.basename(self.file) in ("barecycle.h", "barecycle_detail.h")

    @property
    def is_users(self) -> bool:
        return bool(self.file) and not self.in_our_header and not LIBRARY_FILE.search(self.file)

    def __str__(self) -> str:
        where = f" ({os.path.basename(self.file)}:{self.line})" if self.file else ""
        return as_written(self.function) + where


class Binary:
    """An ELF file, as binutils sees it."""

    def __init__(self, path: str) -> None:
        self.path = path

    def binutils(self, name: str, *arguments: str, text: str = "") -> str:
        return tools.call(name, *arguments, self.path, stdin=text.encode(),
                          env={"LC_ALL": "C"}).decode(errors="replace")

    def places(self, addresses: list[int], tool: str = "addr2line") -> dict[int, list[Place]]:
        """Gives each address its function and line, followed by those it was inlined into."""
        answer = self.binutils(tool, "--addresses", "--functions", "--inlines", "--exe",
                               text="".join(f"{a:#x}\n" for a in addresses))
        blocks = re.split(r"^0x[0-9a-f]+\n", demangled(answer), flags=re.MULTILINE)[1:]
        return {address: parse_places(block) for address, block in zip(addresses, blocks)}


class Copy(Binary):
    """One that is read from the results, which may be in a disk image."""

    def __init__(self, data: bytes) -> None:
        self.file = tempfile.NamedTemporaryFile(suffix=".elf")
        self.file.write(data)
        self.file.flush()
        super().__init__(self.file.name)


class Program(Copy):
    def __init__(self, run: Run) -> None:
        if not re.fullmatch("[0-9a-f]+", run.build_id):
            raise BadInput(f"run {run.id} does not say which build it measured")
        data = run.read_program(run.build_id)
        if data is None:
            raise BadInput(f"the program of build {run.build_id} is not with these results; "
                           "name its ELF file with --program")
        super().__init__(data)
        self.run = run
        found = elf.build_id(data)
        if found != run.build_id:
            raise BadInput(f"run {run.id} measured build {run.build_id}, but the program has "
                           + (f"build id {found}" if found else "no build id"))

    def library(self, mention: Json) -> Binary | None:
        """The very build that ran: the original, or else the copy that the results have."""
        if path := libraries.original(self.run, mention):
            return Binary(path)
        wanted = libraries.id_of(self.run, mention)
        data = self.run.read_program(wanted) if wanted else None
        copy = Copy(data) if data else None
        return copy if copy and libraries.is_build(copy.path, wanted) else None


def telling_place(places: list[Place]) -> Place | None:
    """Picks the innermost place that is in the user's code, or failing that in a library."""
    known = [place for place in places if place.file and not place.in_our_header]
    return next((place for place in known if place.is_users), known[0] if known else None)


def parse_places(block: str) -> list[Place]:
    places = []
    for function, file, line in re.findall(r"(.*)\n(.*):(\d+|\?).*\n", block):
        if line not in ("?", "0"):
            places.append(Place(function, file, int(line)))
        elif function != "??":
            places.append(Place(function, "", 0))
    return places


def use_program(run: Run, path: Path | None) -> None:
    """Takes the program from `path`, if given, rather than from beside the results."""
    if path:
        data, read_kept = path.read_bytes(), run.read_program
        run.read_program = lambda wanted: data if wanted == run.build_id else read_kept(wanted)
        Program(run)  # A wrong file is an error even if no view comes to need it.
