"""Writes sections of Windows code as assembly for ELF: the same bytes, with their relocations."""

import itertools
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ..base.errors import BadInput
from . import codeview, coff
from .coff import Section, Symbol
from .symbols import Symbols

ADDR64, ADDR32NB, REL32, REL32_5 = 1, 3, 4, 9
IMAGE_BASE = "__ImageBase"
CONSTRUCTORS = (".CRT$XI", ".CRT$XC")  # Those of C run before those of C++.


def _quoted(text: str) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(text)) + '"'


def readable(name: str) -> str:
    """`?find@Table@db@@QEAAHH@Z` gives db::Table::find. Other names keep their letters."""
    plain = re.match(r"\?((?:[A-Za-z_]\w*@)+)@", name)
    if plain:
        return "::".join(reversed(plain[1].split("@")[:-1]))
    return re.sub(r"[^\w$?]", "_", name, flags=re.ASCII)


def _place(section: Section) -> str:
    kinds = {kind for _, _, kind in section.relocations}
    if section.flags & coff.WRITABLE:
        return ".data" if section.data else ".bss"
    # An offset from the image base can be computed only in the section that holds the base.
    if section.flags & coff.EXECUTABLE or ADDR32NB in kinds:
        return ".text"
    return ".data.rel.ro" if kinds else ".rodata"


class Writer:
    """`imports` gives the ELF name of everything that the sections use and do not define."""

    def __init__(self, symbols: Symbols, sections: Sequence[Section], imports: Mapping[str, str],
                 contents: Path) -> None:
        self.symbols, self.imports, self.contents = symbols, imports, _quoted(str(contents))
        self.labels = {section: f".Ls{number}" for number, section in enumerate(sections)}
        sizes = (len(section.data) for section in sections)
        self.starts = dict(zip(sections, itertools.accumulate(sizes, initial=0)))
        self.pointers: dict[str, int] = {}
        self.sources: dict[str, int] = {}
        contents.write_bytes(b"".join(section.data for section in sections))

    def lines(self, exports: Mapping[str, Symbol]) -> Iterator[str]:
        yield '.file "windows"; .text; .Lbase:'
        for section in self.labels:
            yield from self._section(section)
        yield from self._names(exports)
        yield from self._constructors()
        yield ".section .data.rel.ro; .balign 8"
        yield from (f".Lp{number}: .quad {target}" for target, number in self.pointers.items())
        yield '.section .note.GNU-stack, "", @progbits'

    def _address(self, symbol: Symbol) -> str:
        found, indirect = self.symbols.behind_pointer(symbol)
        if found.section:
            address = f"{self.labels[found.section]} + {found.value}"
        else:
            address = ".Lbase" if found.name == IMAGE_BASE else self.imports[found.name]
        if indirect:
            return f".Lp{self.pointers.setdefault(address, len(self.pointers))}"
        return address

    def _relocation(self, section: Section, place: str, offset: int, symbol: Symbol,
                    kind: int) -> tuple[str, int]:
        """The directive, and the number of bytes that it stands for."""
        size = 8 if kind == ADDR64 else 4
        addend = int.from_bytes(section.data[offset:offset + size], "little", signed=True)
        value = f"{self._address(symbol)} + {addend}"
        if kind == ADDR64 and place != ".text":
            return f".quad {value}", size
        if kind == ADDR32NB and place == ".text":
            return f".long {value} - .Lbase", size
        if REL32 <= kind <= REL32_5:  # From the instruction's end, which is 0 to 5 bytes further.
            return f".long {value} - {size + kind - REL32} - .", size
        raise BadInput(f"{section.file.name}: {section.name} refers to {symbol.name} with a "
                       f"relocation of type {kind}, which position-independent code cannot hold")

    def _section(self, section: Section) -> Iterator[str]:
        place = _place(section)
        yield f".section {place}; .balign {section.alignment}; {self.labels[section]}:"
        marks = [(offset, *self._relocation(section, place, offset, symbol, kind))
                 for offset, symbol, kind in section.relocations]
        for offset, file, line in codeview.lines(section.file).get(section, []):
            if file not in self.sources:
                self.sources[file] = len(self.sources) + 1
                yield f".file {self.sources[file]} {_quoted(file)}"
            # With a view, the line takes effect here rather than at the next mnemonic.
            view = f".Lv{self.labels[section]}_{len(marks)}"
            marks.append((offset, f".loc {self.sources[file]} {line} view {view}", 0))
        done = 0
        for offset, directive, size in sorted([*marks, (section.size, "", 0)],
                                              key=lambda mark: (mark[0], mark[2])):
            if offset > done:
                yield (f".incbin {self.contents}, {self.starts[section] + done}, {offset - done}"
                       if section.data else f".zero {offset - done}")
            yield directive
            done = max(done, offset + size)

    def _names(self, exports: Mapping[str, Symbol]) -> Iterator[str]:
        """The names that kernels use, and a local one for each function, for annotate."""
        for name, symbol in exports.items():
            yield f'.globl "{name}"; .set "{name}", {self._address(symbol)}'
        uses = Counter([*exports, *self.imports.values()])
        for section in self.labels:
            functions = sorted(section.functions, key=lambda symbol: symbol.value)
            ends = [*(symbol.value for symbol in functions[1:]), section.size]
            for symbol, end in zip(functions, ends):
                name = readable(symbol.name)
                if exports.get(name) is not symbol:
                    uses[name] += 1
                    name += f".{uses[name]}" if uses[name] > 1 else ""
                    yield f'.set "{name}", {self.labels[section]} + {symbol.value}'
                yield f'.type "{name}", @function; .size "{name}", {end - symbol.value}'

    def _constructors(self) -> Iterator[str]:
        """They run after the C runtime's own and before the kernels'. Each is owed 32 bytes."""
        yield ".text; windows_constructors: sub $40, %rsp"
        for prefix in CONSTRUCTORS:
            yield from (f"call *{label} + {offset}(%rip)" for section, label in self.labels.items()
                        if section.name.startswith(prefix) for offset, _, _ in section.relocations)
        yield "add $40, %rsp; ret"
        yield '.section .init_array.00102, "aw"; .balign 8; .quad windows_constructors'
