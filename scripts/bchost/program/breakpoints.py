"""Puts breakpoints into the packed copies of a program's files, where its regions begin."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..base import tools
from ..base.errors import BadInput
from ..base.segments import Executable

BREAKPOINT = b"\xcc"
PAGE, SITE_BYTES = 4096, 16
# Valgrind's client request is four rotations of RDI, and then XCHG RBX, RBX.
REQUEST = re.compile(rb"\x48\xc1\xc7\x03\x48\xc1\xc7\x0d\x48\xc1\xc7\x3d\x48\xc1\xc7\x33"
                     rb"(?=\x48\x87\xdb)")
CALLGRIND_CODE = re.compile(rb"[\0-\5]\0TC")
# A compiler's specialised copy of a function stands for that function.
SYMBOL = re.compile(r"([0-9a-f]+) ([TtWi]) (.*?)(?:@.*|(?:\.(?:constprop|isra|llvm)\.\d+)*)")


class Site(NamedTuple):
    function: int
    page_offset: int
    code: bytes


class Symbol(NamedTuple):
    address: int
    is_indirect: bool
    mangled: str
    signature: str

    @property
    def names(self) -> set[str]:
        plain = re.sub(r"::h[0-9a-f]{16}$", "", self.signature)  # Rust adds a hash.
        return {self.mangled, plain, plain.partition("(")[0]}


@dataclass
class Patches:
    offsets: dict[Path, set[int]] = field(default_factory=dict)
    sites: list[Site] = field(default_factory=list)

    def add_requests(self, file: Path) -> None:
        """A library that only asks whether it is under valgrind must go on hearing no."""
        code = file.read_bytes()
        if CALLGRIND_CODE.search(code) and (ends := {at.end() for at in REQUEST.finditer(code)}):
            self.offsets.setdefault(file.resolve(), set()).update(ends)

    def add_function(self, number: int, file: Executable, address: int) -> None:
        offset = file.offset_of(address)
        if offset in self.offsets.setdefault(file.path.resolve(), set()):
            raise BadInput("two of the names given to --function are the same function")
        self.offsets[file.path.resolve()].add(offset)
        self.sites.append(Site(number, address % PAGE, file.read(offset, SITE_BYTES)))

    def apply(self, file: Path, folder: Path) -> Path:
        """Gives the file to pack, which is a new one in `folder` if it needs breakpoints."""
        if not (offsets := self.offsets.get(file.resolve())):
            return file
        code = bytearray(file.read_bytes())
        for offset in offsets:
            code[offset:offset + 1] = BREAKPOINT
        copy = folder / f"patched-{list(self.offsets).index(file.resolve())}"
        copy.write_bytes(code)
        return copy


def _symbols(file: Executable) -> list[Symbol]:
    rows = [row for table in ((), ("--dynamic",))
            for line in tools.call("nm", "--defined-only", "--quiet", *table,
                                   file.path).decode(errors="replace").splitlines()
            if (row := SYMBOL.fullmatch(line))]
    return [Symbol(int(row[1], 16), row[2] == "i", row[3], signature)
            for row, signature in zip(rows, tools.demangle([row[3] for row in rows]))]


def _check(name: str, found: Sequence[Symbol]) -> None:
    if any(symbol.is_indirect for symbol in found):
        raise BadInput(f"--function {name}: the C library picks a version of it for each "
                       "processor, so it has no one address; name a function that calls it")
    if len(signatures := sorted({symbol.signature for symbol in found})) > 1:
        raise BadInput(f"--function {name} could be any of these: " + "; ".join(signatures[:8]))


def find_functions(names: Sequence[str],
                   files: Sequence[Executable]) -> Iterator[tuple[int, Executable, int]]:
    """Yields each name's number with its addresses, in the first of the files that defines it."""
    missing, known = dict(enumerate(names)), set[str]()
    for file in files:
        symbols = _symbols(file) if missing else []
        known.update(symbol.signature.partition("(")[0] for symbol in symbols)
        for number, name in list(missing.items()):
            if found := [symbol for symbol in symbols if name in symbol.names]:
                _check(missing.pop(number), found)
                yield from ((number, file, address)
                            for address in sorted({symbol.address for symbol in found}))
    for name in missing.values():
        similar = difflib.get_close_matches(name, known, 1, 0.8)
        raise BadInput(f"--function {name}: no file of the program has that symbol; "
                       + (f"did you mean {similar[0]}?" if similar
                          else "it may have been stripped or inlined"))
