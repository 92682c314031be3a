"""Turns .obj and .lib files into one ELF object, which is then linked like any other.

The two sides pass arguments differently, so their names are kept apart. Windows code that needs
`memset` gets `bc_windows_memset`, from bench/windows/ or from a kernel's source, and never the C
library's own function. A kernel reaches `f` in Windows code as `f` or as `bc_windows_f`.
"""

import ctypes
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from ..base import places, tools
from ..base.errors import BadInput
from . import assembly, codeview, coff
from .symbols import Symbols

PREFIX = "bc_windows_"

# The names under which bench/windows/ defines what has a decorated name in C++.
DECORATED = {
    "??2@YAPEAX_K@Z": "new", "??_U@YAPEAX_K@Z": "new",
    "??2@YAPEAX_KAEBUnothrow_t@std@@@Z": "malloc", "??_U@YAPEAX_KAEBUnothrow_t@std@@@Z": "malloc",
    "??2@YAPEAX_KW4align_val_t@std@@@Z": "aligned_new",
    "??_U@YAPEAX_KW4align_val_t@std@@@Z": "aligned_new",
    **{f"??{delete}@YAXPEAX{more}@Z": "free" for delete in ("3", "_V")
       for more in ("", "_K", "W4align_val_t@std@@", "_KW4align_val_t@std@@")},
    "??_7type_info@@6B@": "placeholder", "?nothrow@std@@3Unothrow_t@1@B": "placeholder",
    **{f"?_X{error}@std@@YAX{argument}": "_CxxThrowException" for error, argument in [
        ("bad_alloc", "XZ"), ("bad_function_call", "XZ"), ("length_error", "PEBD@Z"),
        ("out_of_range", "PEBD@Z"), ("invalid_argument", "PEBD@Z"), ("overflow_error", "PEBD@Z"),
        ("runtime_error", "PEBD@Z")]},
}

HINTS = {
    "_tls_index": "Thread-local variables cannot be used. For a static variable inside a C++ "
                  "function, compile with /Zc:threadSafeInit-.",
    "_RTC_": "Compile without /RTC, as a release build does.",
}


def describe_compilers(paths: Sequence[Path]) -> list[str]:
    names = [codeview.compiler(each) for path in paths for each in coff.read(path).objects]
    return [name for name in dict.fromkeys(names) if name]


def _elf_names(objects: Sequence[Path]) -> tuple[set[str], set[str]]:
    """The global names that ELF objects define, and those that they leave undefined."""
    listing = tools.call("nm", "--portability", "--extern-only", *objects).decode(errors="replace")
    rows = re.findall(r"^(\S+) (\w)\b", listing, re.M)
    defined = {name for name, kind in rows if kind not in "Uwv"}
    return defined, {name for name, _ in rows} - defined


def _exports(symbols: Symbols, wanted: set[str]) -> dict[str, coff.Symbol]:
    """What the kernels use of the Windows code, by the names that they use."""
    offered = {*symbols.defined, *symbols.defaults, *symbols.members}
    c_library = ctypes.CDLL("libm.so.6")  # A search of it covers libc too.
    names = []
    for name in sorted(wanted):
        mangled = re.match(r"_Z(\d+)(.*)", name)
        if mangled and (plain := mangled[2][:int(mangled[1])]) in offered:
            _note(f'{plain} is in the Windows code; to call that, declare it extern "C"')
        elif name in offered and hasattr(c_library, name):
            if PREFIX + name not in wanted:
                _note(f"kernels get the C library's {name}; the Windows code's is {PREFIX}{name}")
        elif name.removeprefix(PREFIX) in offered:
            names.append(name)
    symbols.need(name.removeprefix(PREFIX) for name in names)
    return {name: symbols.named(name.removeprefix(PREFIX)) for name in names}


def _note(text: str) -> None:
    print(f"barecycle: note: {text}", file=sys.stderr)


def _imports(symbols: Symbols, sections: Sequence[coff.Section], provided: set[str],
             dlls: dict[str, str]) -> dict[str, str]:
    users = {found.name: section.file.name for section in reversed(sections)
             for found in (symbols.behind_pointer(each)[0] for _, each, _ in section.relocations)
             if not found.section and found.name != assembly.IMAGE_BASE}
    missing = [name for name in sorted(users) if DECORATED.get(name, name) not in provided]
    if missing:
        raise BadInput("\n".join([
            "the Windows code needs what is not there:",
            *(f"  {name}{f' of {dlls[name]}' if name in dlls else ''}, used in {users[name]}"
              for name in missing),
            *(hint for start, hint in HINTS.items() if any(n.startswith(start) for n in missing)),
            "Pass the .obj or static .lib that defines it, or define it beside your kernels, "
            f"as in: BC_WINDOWS int {PREFIX}NAME(int x) {{ ... }}"]))
    return {name: PREFIX + DECORATED.get(name, name) for name in users}


def convert(paths: Sequence[Path], elf_objects: Sequence[Path], folder: Path) -> list[Path]:
    """The objects to link in place of `paths`. `elf_objects` are the kernels that call them."""
    runtime = places.parts() / "windows.o"
    files = [coff.read(path) for path in paths]
    provided = {name.removeprefix(PREFIX) for name in _elf_names([runtime, *elf_objects])[0]
                if name.startswith(PREFIX)}
    symbols = Symbols(files, provided)
    exports = _exports(symbols, _elf_names(elf_objects)[1] if elf_objects else set())
    sections = symbols.reachable(exports.values())
    imports = _imports(symbols, sections, provided,
                       {name: dll for file in files for name, dll in file.imports.items()})
    writer = assembly.Writer(symbols, sections, imports, folder / "windows.bin")
    out = folder / "windows.o"
    defined = {name: symbol for name, symbol in exports.items() if symbol.section}
    tools.call("as", "-o", out, stdin="\n".join([*writer.lines(defined), ""]).encode())
    return [out, runtime]
