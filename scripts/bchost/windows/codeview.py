"""Reads source lines and the compiler's name from the CodeView records in .debug$S sections."""

import contextlib
import functools
import struct
from collections.abc import Iterator

from .coff import Object, Section, text_at

SYMBOLS, LINES, STRINGS, FILES = 0xF1, 0xF2, 0xF3, 0xF4
S_COMPILE3 = 0x113C
NO_LINE = (0xFEEFEE, 0xF00F00)  # These tell a debugger how to step.

Line = tuple[int, str, int]  # An offset in a section, a file and a line.


def _parts(file: Object, wanted: int) -> Iterator[tuple[Section, int, bytes]]:
    """The subsections of one kind, each with its section and its offset there."""
    for section in file.sections:
        at = 4
        while section.name == ".debug$S" and at + 8 <= len(section.data):
            kind, size = struct.unpack_from("<II", section.data, at)
            if kind == wanted:
                yield section, at + 8, section.data[at + 8:at + 8 + size]
            at += 8 + size + -size % 4


def compiler(file: Object) -> str:
    """Such as "Microsoft (R) Optimizing Compiler 19.38.33130", or an empty string."""
    for _, _, data in _parts(file, SYMBOLS):
        at = 0
        while at + 26 < len(data):
            size, kind = struct.unpack_from("<HH", data, at)
            if kind == S_COMPILE3:
                name = text_at(data, at + 26)
                version = ".".join(map(str, struct.unpack_from("<3H", data, at + 10)))
                return f"{name if version in name else f'{name} {version}'} for Windows"
            at += 2 + size
    return ""


@functools.cache
def lines(file: Object) -> dict[Section, list[Line]]:
    """What /Z7 or /Zi left. The code can be measured without it, so damage only loses lines."""
    found: dict[Section, list[Line]] = {}
    strings, files = (b"".join(data for _, _, data in _parts(file, kind))
                      for kind in (STRINGS, FILES))
    with contextlib.suppress(struct.error, StopIteration):
        for section, start, data in _parts(file, LINES):
            function = next(symbol for offset, symbol, _ in section.relocations if offset == start)
            first, at = function.value + struct.unpack_from("<I", data)[0], 12
            while function.section and at < len(data):
                entry, count, size = struct.unpack_from("<III", data, at)
                name = text_at(strings, struct.unpack_from("<I", files, entry)[0])
                rows = struct.iter_unpack("<II", data[at + 12:at + 12 + 8 * count])
                found.setdefault(function.section, []).extend(
                    (first + offset, name.replace("\\", "/"), line & 0xFFFFFF)
                    for offset, line in rows if line & 0xFFFFFF not in NO_LINE)
                at += max(size, 12)
    return found
