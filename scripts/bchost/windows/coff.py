"""Reads x64 object files and static libraries, as Microsoft's PE Format specification has them."""

import functools
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..base.errors import BadInput

X64 = 0x8664
BIG_OBJECT = bytes.fromhex("c7a1bad1eebaa94baf20faf66aa4dcb8")

# A section's flags.
ZEROED, INFORMATION, REMOVE, COMDAT = 0x80, 0x200, 0x800, 0x1000
MANY_RELOCATIONS, EXECUTABLE, WRITABLE = 0x1000000, 0x20000000, 0x80000000
# Which of several COMDAT sections of one name is kept. Every other value means any of them.
ONLY_ONE, ASSOCIATIVE, LARGEST = 1, 5, 6
# A symbol's storage class, and its type.
EXTERNAL, STATIC, WEAK_EXTERNAL = 2, 3, 105
FUNCTION = 0x20


@dataclass(eq=False)
class Section:
    file: "Object"
    name: str
    flags: int
    size: int
    data: bytes = b""
    raw_relocations: bytes = b""
    selection: int = 0  # 0 unless the section is a COMDAT.
    followers: list["Section"] = field(default_factory=list)  # Kept only along with this one.
    functions: list["Symbol"] = field(default_factory=list)

    @property
    def alignment(self) -> int:
        return 1 << ((self.flags >> 20 & 15) or 5) - 1

    @functools.cached_property
    def relocations(self) -> list[tuple[int, "Symbol", int]]:
        """The offset, target and type of each, in order. Type 0 does nothing and is left out."""
        return [(offset, self.file.symbols[index], kind) for offset, index, kind
                in sorted(struct.iter_unpack("<IIH", self.raw_relocations)) if kind]


@dataclass(eq=False)
class Symbol:
    name: str
    value: int
    section: Section | None
    external: bool
    common: bool = False  # Zeroed data that gives way to any other definition.


@dataclass(eq=False)
class Object:
    name: str
    sections: list[Section] = field(default_factory=list)
    symbols: dict[int, Symbol] = field(default_factory=dict)
    defaults: dict[str, Symbol] = field(default_factory=dict)  # For names that nothing defines.
    required: list[str] = field(default_factory=list)  # From /INCLUDE.

    @property
    def definitions(self) -> list[Symbol]:
        return [symbol for symbol in self.symbols.values() if symbol.external and symbol.section]


@dataclass
class File:
    objects: list[Object]
    is_library: bool
    imports: dict[str, str]  # An import library's names, each with its DLL.


def text_at(data: bytes, start: int = 0) -> str:
    end = data.find(b"\0", start)
    return data[start:end if end >= 0 else None].decode(errors="replace")


def _slice(data: bytes, start: int, size: int) -> bytes:
    if size < 0 or start + size > len(data):
        raise ValueError("it is cut short")
    return data[start:start + size]


def _section(file: Object, data: bytes, at: int, strings: bytes) -> Section:
    raw, size, start, relocations, count, flags = struct.unpack_from("<8s8xIII4xH2xI", data, at)
    name = text_at(strings, int(text_at(raw, 1))) if re.match(rb"/\d", raw) else text_at(raw)
    if flags & MANY_RELOCATIONS and count == 0xFFFF:
        count, relocations = struct.unpack_from("<I", data, relocations)[0] - 1, relocations + 10
    return Section(file, name, flags, size, _slice(data, start, size) if start else b"",
                   _slice(data, relocations, 10 * count))


def _read_symbols(file: Object, table: bytes, layout: struct.Struct, strings: bytes) -> None:
    index, weak = 0, {}
    while index * layout.size < len(table):
        raw, value, number, kind, storage, extras = layout.unpack_from(table, index * layout.size)
        extra = table[(index + 1) * layout.size:(index + 1 + extras) * layout.size]
        name = text_at(raw) if any(raw[:4]) else text_at(strings, int.from_bytes(raw[4:], "little"))
        section = file.sections[number - 1] if 0 < number <= len(file.sections) else None
        symbol = Symbol(name, value, section, storage in (EXTERNAL, WEAK_EXTERNAL))
        if storage == WEAK_EXTERNAL:
            weak[name] = struct.unpack_from("<I", extra)[0]
        elif storage == EXTERNAL and number == 0 and value:
            space = Section(file, ".bss", ZEROED | WRITABLE | COMDAT | 6 << 20, value,
                            selection=LARGEST)
            symbol = Symbol(name, 0, space, True, common=True)
        elif section and kind == FUNCTION:
            section.functions.append(symbol)
        elif section and storage == STATIC and extra and section.flags & COMDAT:
            low, section.selection, high = struct.unpack_from("<12xHBxH", extra)
            if section.selection == ASSOCIATIVE:
                leader = low | high << 16 if layout.size == 20 else low
                file.sections[leader - 1].followers.append(section)
        file.symbols[index] = symbol
        index += 1 + extras
    file.defaults |= {name: file.symbols[default] for name, default in weak.items()}


def _read_directives(file: Object) -> None:
    text = " ".join(text_at(each.data) for each in file.sections if each.name == ".drectve")
    text = text.replace('"', "")
    file.required = re.findall(r"(?i)[/-]include:(\S+)", text)
    for name, default in re.findall(r"(?i)[/-]alternatename:([^=\s]+)=(\S+)", text):
        file.defaults[name] = Symbol(default, 0, None, True)


def _object(name: str, data: bytes) -> Object:
    anonymous = data.startswith(b"\0\0\xff\xff")
    if data.startswith(b"BC\xc0\xde") or anonymous and data[12:28] != BIG_OBJECT:
        raise BadInput(f"{name} holds no machine code, because it was compiled with /GL or -flto; "
                       "turn off whole program optimization (/GL-)")
    header = struct.Struct("<6xH36xIII" if anonymous else "<HH4xII4x")
    machine, sections, table, symbols = header.unpack_from(data)
    if machine not in (X64, 0):  # 0 suits any processor: such a file holds only names or data.
        raise BadInput(f"{name} is not an x64 object file for Windows; build it for x64")
    layout = struct.Struct("<8sIiHBB" if anonymous else "<8sIHHBB")
    strings, file = data[table + symbols * layout.size:], Object(name)
    _slice(strings, 0, struct.unpack_from("<I", strings)[0])
    file.sections = [_section(file, data, header.size + 40 * number, strings)
                     for number in range(sections)]
    _read_symbols(file, _slice(data, table, symbols * layout.size), layout, strings)
    _read_directives(file)
    for section in file.sections:
        for offset, index, _ in struct.iter_unpack("<IIH", section.raw_relocations):
            if offset >= section.size or index not in file.symbols:
                raise ValueError(f"a relocation of {section.name} is out of range")
    return file


def _members(data: bytes) -> Iterator[tuple[str, bytes]]:
    at, long_names = 8, b""
    while at < len(data):
        name = data[at:at + 16].rstrip()
        member = _slice(data, at + 60, int(data[at + 48:at + 58]))
        at += 60 + len(member) + len(member) % 2
        if name == b"//":
            long_names = member.replace(b"/\n", b"\0\0")
        elif name[1:].isdigit() and name.startswith(b"/"):
            yield text_at(long_names, int(name[1:])), member
        elif not name.startswith(b"/"):  # Those that do are indexes.
            yield text_at(name.rstrip(b"/")), member


@functools.cache
def read(path: Path) -> File:
    data = path.read_bytes()
    try:
        if not data.startswith(b"!<arch>\n"):
            return File([_object(str(path), data)], False, {})
        library = File([], True, {})
        for name, member in _members(data):
            if member.startswith(b"\0\0\xff\xff\0\0"):
                symbol, dll, *_ = member[20:].decode(errors="replace").split("\0")
                library.imports[symbol] = dll
            else:
                library.objects.append(_object(f"{path}({name})", member))
        return library
    except (struct.error, ValueError, LookupError) as error:
        raise BadInput(f"{path} is damaged, or is no object file or library: {error}") from error
