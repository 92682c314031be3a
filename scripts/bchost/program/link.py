"""Links compiled kernels with the engine, as a dynamic Linux program. The image runs it too."""

import json
import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from ..base.errors import BadInput
from . import libraries, pieces

TOO_LARGE = "the globals are too large: a program's limit is 2 GiB; use bc_alloc for large arrays"
# What instrumented code calls, and the flag that makes it do so.
INSTRUMENTATION = {"__asan_": "-fsanitize=address", "__tsan_": "-fsanitize=thread",
                   "__msan_": "-fsanitize=memory", "__ubsan_": "-fsanitize=undefined",
                   "__gcov_": "--coverage or -fprofile-generate", "llvm_gc": "--coverage"}
# To count allocations, the program must find its own `new` and `delete` by name.
EXPORTS = [f"-Wl,--export-dynamic-symbol={start}*" for start in ("_Zn[wa]m", "_Zd[la]Pv")]
CXX_SYMBOL = re.compile(rb"_(Z\w{3}|_cxa_|_gxx_|_dynamic_cast|_once_proxy)")


@dataclass(frozen=True)
class BuildInfo:
    version: str
    compiler: str
    flags: str
    default_select: str
    driver: Sequence[str] = ()  # The compiler that has to link, if only one can.


def link(parts: Path, objects: Sequence[Path], libs: Sequence[str], events: Path,
         info: BuildInfo, out: Path) -> Path:
    users: list[str | Path] = [*objects, *libs]
    flags = libraries.link_time_flags(shlex.split(info.flags))
    own = [path for path in libraries.files(users)
           if path.suffix in (".o", ".a") and parts not in path.parents]
    # The image needs the last four options, so they follow the user's.
    command: list[str | Path] = [
        *(info.driver or _driver(flags)), "-o", out / "kernels", "-Wl,-z,now",
        "-T", parts / "linux.ld", "-T", pieces.write_script(own, out / "pieces.ld"),
        "-Wl,--emit-relocs", parts / "linux-core.o", parts / "linux-inside.o", *flags,
        *libraries.kernel_flags(users), *objects, events, _info_source(info, out / "info.s"),
        *libs, *libraries.search_flags(users), "-Wl,--as-needed",
        *["-lstdc++"] * bool(libs or any(map(_may_need_cxx, objects))), "-lm", *EXPORTS,
        "-pie", "-Wl,-z,noexecstack", "-Wl,-z,nopack-relative-relocs", "-Wl,--build-id=sha1"]
    done = subprocess.run(command, text=True, errors="replace", stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, env={**os.environ, "LC_ALL": "C"})
    if done.returncode != 0:
        _explain(done.stdout)
    return out / "kernels"


def _may_need_cxx(path: Path) -> bool:
    """Reading the symbols of the C++ library takes a fifth of a small program's link."""
    return path.suffix != ".o" or bool(CXX_SYMBOL.search(path.read_bytes()))


def _driver(flags: Sequence[str]) -> list[str]:
    """Objects for link-time optimisation can be linked only by the compiler that made them."""
    optimiser = any(flag.startswith("-flto") for flag in flags) and os.environ.get("CXX")
    return shlex.split(os.environ.get("CC") or optimiser or "cc")


def _info_source(info: BuildInfo, path: Path) -> Path:
    """Writes an assembly file that defines the strings of the program's exports."""
    libc = os.confstr("CS_GNU_LIBC_VERSION") or "glibc"
    members = json.dumps({"version": info.version, "compiler": info.compiler,
                          "flags": info.flags, "libc": libc}, separators=(",", ":"))[1:-1]
    strings = {"bc_build_json": members, "bc_default_select": info.default_select}
    path.write_text('.file "info"\n.section .rodata\n' + "".join(
        f".globl {name}\n{name}: .byte {', '.join(map(str, text.encode()))}, 0\n"
        for name, text in strings.items()))
    return path


def _explain(output: str) -> NoReturn:
    for prefix, flag in INSTRUMENTATION.items():
        if re.search(f"undefined reference to .{prefix}", output):
            raise BadInput(f"the code was compiled with {flag}, whose instrumentation would be "
                           "measured with it; compile it without that flag")
    hints = [f"two kernels are named {name}" for name in
             dict.fromkeys(re.findall(r"multiple definition of .\"?bc_kernel_([\w:]+)", output))]
    if re.search(r"multiple definition of .main'", output):
        hints.append("a source defines main(), but barecycle calls the kernels itself")
    if "undefined reference" in output:
        hints.append("a function is missing: pass its source, or its library with --libs")
    if re.search(r"relocation truncated|relocation overflow|failed to convert GOTPCREL", output):
        raise BadInput(TOO_LARGE)
    raise BadInput("\n".join(["the kernels do not link:", output.rstrip(), *hints]))
