"""Links compiled kernels with the engine: as a Linux program, and as a UEFI application."""

import json
import os
import re
import shlex
import struct
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..base import elf
from ..base.errors import BadInput
from . import libraries

MUSL = Path("/usr/lib/x86_64-linux-musl")
PE_SECTIONS = (".text", ".rodata", ".eh_frame", ".note.gnu.build-id", ".rela.dyn", ".tdata",
               ".data", ".bss", ".reloc", ".sbat")
LEFT_OUT = (".tbss", ".dynamic", ".dynsym", ".dynstr", ".gnu.hash", ".hash")
PAGE = 4096
NX_COMPAT = 0x100
TOO_LARGE = "the globals are too large: a program's limit is 2 GiB; use bc_alloc for large arrays"


@dataclass(frozen=True)
class BuildInfo:
    version: str
    compiler: str
    flags: str
    default_select: str


@dataclass(frozen=True)
class Program:
    linux: Path
    efi: Path
    elf: Path


def link(parts: Path, objects: Sequence[Path], libs: Sequence[str], events: Path,
         info: BuildInfo, out: Path, efi: bool) -> Program:
    """The Linux program is always made, since it is also what checks plans."""
    program = Program(out / "kernels", out / "BOOTX64.EFI", out / "program.elf")
    users: list[str | Path] = [*objects, *libs]
    if efi:
        libraries.refuse_shared(users)
    flags = libraries.link_time_flags(shlex.split(info.flags))
    driver = _driver(flags)
    inputs: list[str | Path] = [*flags, *libraries.kernel_flags(users), *objects, events,
                                "-Wl,-z,noexecstack"]
    libs = [*libs, "-Wl,--build-id=sha1"]  # The last --build-id wins over the user's.
    glibc = os.confstr("CS_GNU_LIBC_VERSION") or "glibc"
    linkers = [_start([
        *driver, "-o", program.linux, "-pie", "-Wl,-z,now", "-T", parts / "linux.ld",
        parts / "linux-core.o", parts / "linux-inside.o", *inputs,
        _info_source(info, glibc, out / "linux-info.s"),
        *libs, *libraries.search_flags(users), "-Wl,--as-needed", "-lstdc++", "-lm"])]
    if efi:
        linkers.append(_start([
            *driver, "-o", program.elf, "-nostdlib", "-static-pie", "-Wl,-z,norelro",
            "-Wl,--no-eh-frame-hdr,-z,max-page-size=4096", "-T", parts / "efi.ld",
            parts / "efi-core.o", parts / "efi-inside.o", *inputs,
            *libraries.mode_constructors(driver, flags),
            _info_source(info, "musl", out / "efi-info.s"), f"-L{MUSL}", "-Wl,--start-group",
            *libs, "-lstdc++", "-lmvec", "-lc", "-lgcc", "-lgcc_eh", "-Wl,--end-group"]))
    try:
        for linker in linkers:
            _finish(linker)
    finally:
        for linker in linkers:
            if linker.returncode is None:
                linker.communicate()
    if efi:
        _convert(program.elf, program.efi)
    return program


def _driver(flags: Sequence[str]) -> list[str]:
    """Objects for link-time optimisation can be linked only by the compiler that made them."""
    optimiser = any(flag.startswith("-flto") for flag in flags) and os.environ.get("CXX")
    return shlex.split(os.environ.get("CC") or optimiser or "cc")


def _info_source(info: BuildInfo, libc: str, path: Path) -> Path:
    """Writes an assembly file that defines the strings which the engine's port.h declares."""
    members = json.dumps({"version": info.version, "compiler": info.compiler,
                          "flags": info.flags, "libc": libc}, separators=(",", ":"))[1:-1]
    strings = {"bc_build_json": members, "bc_default_select": info.default_select}
    path.write_text('.file "info"\n.section .rodata\n' + "".join(
        f".globl {name}\n{name}: .byte {', '.join(map(str, text.encode()))}, 0\n"
        for name, text in strings.items()))
    return path


def _start(command: Sequence[str | Path]) -> subprocess.Popen[str]:
    return subprocess.Popen(command, text=True, errors="replace",
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                            env={**os.environ, "LC_ALL": "C", "SOURCE_DATE_EPOCH": "0"})


def _finish(process: subprocess.Popen[str]) -> str:
    output = process.communicate()[0]
    if process.returncode == 0:
        return output
    hints = [f"two kernels are named {name}" for name in
             dict.fromkeys(re.findall(r"multiple definition of .\"?bc_kernel_([\w:]+)", output))]
    if re.search(r"multiple definition of .main'", output):
        hints.append("a source defines main(), but barecycle calls the kernels itself")
    if "undefined reference" in output:
        hints.append("a function is missing: pass its source, or its library with --libs; "
                     "what only glibc or an operating system has is not there in the image")
    if re.search(r"relocation truncated|relocation overflow|failed to convert GOTPCREL", output):
        raise BadInput(TOO_LARGE)
    raise BadInput("\n".join(["the kernels do not link:", output.rstrip(), *hints]))


def _check_sections(program: Path) -> None:
    """A section that the linker script does not place would be missing from the image."""
    for name in elf.loaded_sections(program.read_bytes()):
        if name in (".lbss", ".ldata", ".lrodata"):
            raise BadInput("the image has no place for the large globals of -mcmodel=medium or "
                           "large; drop that flag, and use bc_alloc for large arrays")
        if name not in PE_SECTIONS + LEFT_OUT:
            raise BadInput(f"the image has no place for the section {name}; "
                           "give it a name without a leading dot")


def _convert(program: Path, efi: Path) -> None:
    _check_sections(program)
    keep = [f"--only-section={name}" for name in PE_SECTIONS]
    _finish(_start(["objcopy", "--strip-all", *keep, "--output-target", "efi-app-x86_64",
                    program, efi]))
    with efi.open("r+b") as image:
        headers = image.read(PAGE)
        optional = struct.unpack_from("<I", headers, 0x3C)[0] + 24
        image.seek(optional + 70)  # objcopy has no option for DllCharacteristics.
        image.write(struct.pack("<H", NX_COMPAT))
