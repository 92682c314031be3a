"""Makes a kernel of each case that a Google Benchmark program registers.

Cases are registered while the program runs, and kernels must be linked. So the program is first
linked for Linux with one kernel that lists the cases, and the table is written from that list.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..base import tools
from ..base.errors import BadInput
from . import libraries
from .c_text import quoted
from .libraries import mentions
from .pack import Program

OUR_HEADER = b"bc_gb_library"
GOOGLES_HEADER = b"_ZN9benchmark8internal17InitializeStreamsEv"
GOOGLES_LIBRARY = re.compile(r"(-l|(.*/)?lib)benchmark(_main)?(\.a|\.so[.\d]*)?")
LISTING_SECONDS = 300
DEFAULT_ROUNDS, MAX_ROUNDS = 20, 1000  # The engine's.
TIME_UNITS = ["ns", "us", "ms", "s"]
CURVES = ["", "(1)", "N", "N^2", "N^3", "lgN", "NlgN", "auto", "f(N)"]  # By benchmark::BigO.

# Links the parts in a folder with objects and libraries, and gives the Linux program.
Linker = Callable[[Path, list[Path], list[str]], Program]


@dataclass(frozen=True)
class Case:
    name: str
    namesakes_before: int
    iterations: int
    threads: int
    notes: dict[str, str]  # What the export needs in order to line up with Google's.
    repetitions: int = 0
    min_time_us: int = 0
    warm_up_us: int = 0


LISTER = Case("bc_list_benchmarks", 0, 0, 1, {})


def is_used(objects: Sequence[Path]) -> bool:
    for path in objects:
        if not GOOGLES_LIBRARY.fullmatch(path.name) and mentions(path, GOOGLES_HEADER):
            raise BadInput(f"{path.name} was compiled with Google's own benchmark.h; "
                           "pass its source instead, so that barecycle's is used")
    return any(mentions(path, OUR_HEADER) for path in objects)


def _refuse_shared_suites(inputs: Sequence[libraries.Word]) -> None:
    """Their cases would register with Google's library, and be missing from the run."""
    for path in libraries.files(inputs):
        if libraries.SHARED.fullmatch(path.name) and not GOOGLES_LIBRARY.fullmatch(path.name) and (
                mentions(path, GOOGLES_HEADER) or mentions(path, OUR_HEADER)):
            raise BadInput(f"{path.name} is a shared library that uses Google Benchmark; "
                           "pass its sources instead, or its project with --build-dir")


def _parts_beside_main(parts: Path, folder: Path) -> Path:
    """A copy of the parts in which the Linux port's main() makes room for the suite's."""
    folder.mkdir()
    tools.call("objcopy", "--redefine-sym", "main=__wrap_main", parts / "linux-core.o",
               folder / "linux-core.o")
    for part in parts.iterdir():
        if part.name != "linux-core.o":
            (folder / part.name).symlink_to(part)
    return folder


def _attributes(case: Case) -> Iterator[str]:
    if case is not LISTER:
        yield "BC_FLAG_(BC_REGISTERED_)"
    for key, text in case.notes.items():
        yield f"BC_NOTE({quoted(key)}, {quoted(text)})"
    if case.iterations > 0:  # The whole loop is then one sample.
        yield 'BC_ONCE, BC_SAMPLES(1), BC_FLAG_(BC_FIRST_CALL_)'
    elif case.min_time_us > 0:
        yield f'BC_ATTRIBUTE_(BC_MIN_TIME_, "", "{case.min_time_us}")'
    if case.warm_up_us > 0:
        yield f'BC_ATTRIBUTE_(BC_WARM_UP_TIME_, "", "{case.warm_up_us}")'
    if case.repetitions > DEFAULT_ROUNDS:  # Fewer would only cost precision.
        yield f"BC_ROUNDS({min(case.repetitions, MAX_ROUNDS)})"
    if case.threads != 1:
        yield f'BC_ATTRIBUTE_(BC_THREADS_, "", "{case.threads}"), BC_FLAG_(BC_STARTS_THREADS_)'
    yield "BC_END_"


def _table(body: str, cases: Sequence[Case], descriptor: int, source: Path,
           listed_hash: int = 0) -> Path:
    """Compiles a kernel for each case."""
    lines = ["#include <benchmark/barecycle_table.h>",
             f"const int bc_gb_listing_descriptor = {descriptor};",
             f"const int bc_gb_processors = {os.cpu_count() or 1};",
             f"const uint64_t bc_gb_listed_hash = {listed_hash}u;",
             "const char *const bc_gb_listed_names[] = {",
             *(f"{quoted(case.name)}," for case in cases), "0};",
             "static const struct bc_gb_kernel cases[] = {",
             *(f"{{{{{quoted(case.name)}, {body}, 0, (const struct bc_attribute_[])"
               f"{{{', '.join(_attributes(case))}}}}}, {case.namesakes_before}}},"
               for case in cases),
             '};\nstatic const void *entries[] __attribute__((used, section("bc_kernels"),'
             " aligned(8))) = {", *(f"&cases[{place}]," for place in range(len(cases))), "};\n"]
    made = source.with_suffix(".o")
    source.write_text("\n".join(lines))
    tools.call(*os.environ.get("CC", "").split() or ["cc"], "-fPIE", "-x", "c", "-c", source,
               "-o", made, "-I", source.parent / "include")
    return made


def _parse(listing: bytes) -> tuple[list[Case], int | None]:
    """The cases and their hash, which is None unless RunSpecifiedBenchmarks() was reached."""
    items = map(os.fsdecode, listing.split(b"\0")[:-1])
    cases: dict[tuple[str, int], Case] = {}
    families: dict[str, int] = {}
    namesakes: Counter[str] = Counter()
    ignored, listed_hash = {}, None
    for item in items:
        kind, _, rest = item.partition(" ")
        if kind == "ignored":
            ignored[rest] = True
        elif kind == "end":
            namesakes, listed_hash = Counter(), int(rest)
        else:
            family, *numbers = rest.split()
            (iterations, unit, curve, repetitions, threads, of_process, min_time_us,
             warm_up_us) = map(int, numbers)
            name, family_name, function = next(items), next(items), next(items)
            notes = {"family": family_name, "time_unit": TIME_UNITS[unit],
                     "family_index": str(families.setdefault(family, len(families)))}
            notes |= {"complexity": CURVES[curve]} if curve else {}
            notes |= {"repetitions": str(repetitions)} if repetitions > 1 else {}
            notes |= {"cpu_time": "process"} if of_process else {}
            notes |= {"namesake": str(namesakes[name])} if namesakes[name] else {}
            notes |= {"function": function} if function else {}
            cases.setdefault((name, namesakes[name]), Case(
                name, namesakes[name], iterations, threads, notes, repetitions, min_time_us,
                warm_up_us))
            namesakes[name] += 1
    for feature in ignored:
        print(f"barecycle: the benchmarks use {feature}, which has no effect here", file=sys.stderr)
    return list(cases.values()), listed_hash


def _why_not_listed(record: Path, messages: str) -> str:
    lines = record.read_text(errors="replace").splitlines() if record.exists() else []
    results = [json.loads(line) for line in lines if line.startswith('{"type":"result"')]
    return f"{results[0]['reason']}\n{results[0].get('log', '')}" if results else messages


def _list(folder: Path, link_with: Callable[[Path], Program]) -> tuple[list[Case], int]:
    with tempfile.TemporaryFile() as listing:
        program = link_with(_table("bc_gb_list_cases", [LISTER], listing.fileno(),
                                   folder / "lister.c"))
        done = subprocess.run(
            [program.elf, "--set", f"select={LISTER.name}", "--set", f"timeout={LISTING_SECONDS}",
             "--run", folder], pass_fds=[listing.fileno()], stdin=subprocess.DEVNULL,
            env=program.environment, capture_output=True, text=True, errors="replace")
        listing.seek(0)
        cases, listed_hash = _parse(listing.read())
    if listed_hash is None:
        why = _why_not_listed(folder / "results.jsonl", done.stderr)
        raise BadInput(f"the benchmarks could not be listed: {why}".rstrip())
    return cases, listed_hash


def adapt(parts: Path, objects: list[Path], libs: list[str], folder: Path,
          link: Linker) -> tuple[Path, list[Path], list[str]]:
    """Gives the parts, objects and libraries to link in place of these."""
    _refuse_shared_suites([*objects, *libs])
    if not is_used(objects):
        return parts, objects, libs
    parts = _parts_beside_main(parts, folder / "gbench")
    objects = [path for path in objects if not GOOGLES_LIBRARY.fullmatch(path.name)]
    libs = [word for word in libs if not GOOGLES_LIBRARY.fullmatch(word)]
    if not is_used([path for path in objects if path.suffix != ".a"]):
        # Nothing refers to a registration, so the linker would take none from an archive.
        libs = [word for path in objects if path.suffix == ".a" for word in (
            ["-Wl,--whole-archive", str(path), "-Wl,--no-whole-archive"] if is_used([path])
            else [str(path)])] + libs
        objects = [path for path in objects if path.suffix != ".a"]
    # Asking for main() early lets a library of the project's own supply it.
    libs = ["-Wl,--wrap=main,--undefined=main", *libs, str(parts / "gbench.a")]
    cases, listed_hash = _list(parts, lambda lister: link(parts, [lister, *objects], libs))
    if not cases and not any(mentions(path, b"bc_kernel_") for path in objects):
        raise BadInput("the sources register no benchmark, or their main() filters all of them out")
    table = _table("bc_gb_run_case", cases, -1, parts / "cases.c", listed_hash)
    return parts, [table, *objects], libs
