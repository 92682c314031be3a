"""--build-dir and --target: the objects and libraries of a target of a CMake or Meson build.

The target's own sources are compiled here, with its flags and barecycle's headers. Its libraries
are built by the project, unless they too use Google Benchmark. Google Benchmark itself is left out.
A shared library stays one, unless it holds benchmarks, which have to be in the program itself.
"""

import difflib
import re
import tempfile
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..base import places, tools
from ..base.errors import BadInput
from . import cmake, meson
from .compiler import Unit, files_read_so_far
from .google_benchmark import GOOGLES_LIBRARY
from .sources import APART, Compiled, compile_units, note_if_unoptimised
from .targets import BuildSystem, Kind, Target, inside

# The C and C++ libraries come with every link.
SYSTEM_LIBRARY = re.compile(r"(-l|lib)(c|m|mvec|dl|rt|pthread|util|stdc\+\+|gcc_s)(\.a|\.so.*)?")
# Other flags describe a Linux program's file, such as -rdynamic, -static or -Wl,-rpath.
LINK_FLAG = re.compile(r"-l.+|-fopenmp(=.*)?|-Wl,--(no-)?as-needed|"
                       r"-Wl,(-u|--undefined|--wrap|--defsym)[=,].*")
BENCHMARKS = re.compile(rb"N9benchmark|bc_kernel_")  # In the names of a library's symbols.
NOT_MOVABLE = {"-fno-pie", "-fno-PIE", "-fno-pic", "-fno-PIC"}
# A warning about barecycle's headers, or a precompiled header that is not used, must stop nothing.
DROPPED = re.compile(r"-Werror(=.*)?|-pedantic-errors|-Winvalid-pch|-fdiagnostics-color.*")


def _open(folder: Path) -> BuildSystem:
    if (folder / cmake.MARK).exists():
        return cmake.CMake(folder.absolute())
    if (folder / meson.MARK).exists():
        return meson.Meson(folder)
    raise BadInput(f"--build-dir: {folder} is not a configured build; make one with "
                   "`cmake -B DIR -DCMAKE_BUILD_TYPE=Release` or `meson setup DIR`")


def _choose(system: BuildSystem, name: str | None) -> Target:
    usable = [each for each in system.targets if each.names and each.kind is not Kind.OTHER]
    found = [each for each in usable if name == each.names[-1]] or [
        each for each in usable if name in each.names]
    if len(found) > 1:
        raise BadInput(f"several targets are named {name}; give one of "
                       + ", ".join(each.names[-1] for each in found))
    if not found:
        programs = sorted({each.names[0] for each in usable if each.kind is Kind.PROGRAM})
        close = difflib.get_close_matches(name or "", [each.names[0] for each in usable])
        offered = close or [each for each in programs if "bench" in each.lower()] or programs
        problem = f"there is no program or library {name}" if name else "--build-dir needs --target"
        raise BadInput(f"{problem}; the build has {', '.join(offered) or 'no programs'}")
    return found[0]


def _options(unit: Unit, *names: str) -> Iterator[tuple[str, str]]:
    for word, after in zip(unit.flags, [*unit.flags[1:], ""]):
        yield from ((name, word[len(name):] or after) for name in names if word.startswith(name))


def _header_folders(unit: Unit) -> Iterator[Path]:
    return (inside(unit.folder, path) for _, path in _options(unit, "-I", "-isystem", "-iquote"))


def _is_googles(source: Path) -> bool:
    return source.with_name("benchmark_register.cc").exists()


def _sees_vendored_header(target: Target) -> bool:
    return any((folder / "benchmark/benchmark.h").exists()
               for unit in target.units[:1] for folder in _header_folders(unit))


def _is_google_benchmark(target: Target) -> bool:
    named = GOOGLES_LIBRARY.fullmatch(target.outputs[0].name) and _sees_vendored_header(target)
    return bool(target.units) and all(  # A unity build's sources are not in Google's folder.
        _is_googles(unit.source) or named and "unity" in unit.source.name.lower()
        for unit in target.units)


def _unversioned(path: Path) -> Path:
    return path.parent.resolve() / re.sub(r"\.so\..*", ".so", path.name)


class Gatherer:
    """Follows a target's link line through the project's own libraries, except those that are
    `loaded`, which are linked as the files that they are."""

    def __init__(self, system: BuildSystem, root: Target, loaded: Container[Target] = ()) -> None:
        self.loaded, self.targets = loaded, system.targets
        self.owners = {_unversioned(path): each for each in system.targets for path in each.outputs}
        self.whole: dict[Target, bool] = {root: True}  # Whether all of its objects are linked.
        self.generated: list[Target] = []
        self.outside: list[str] = []
        self._follow(root)

    def _follow(self, target: Target) -> None:
        whole, words = False, iter(target.link)
        for word in words:
            if switch := re.findall(r"--(no-)?whole-archive", word):
                whole = not switch[-1]
                paths = [each for each in word.split(",")[1:] if not each.startswith("-")]
                for path in paths:
                    self._file(inside(target.folder, path), True)
            elif word.startswith("-L"):
                self.outside.append(f"-L{inside(target.folder, word[2:] or next(words))}")
            elif word in ("-u", "-l"):
                self.outside.append(word + next(words))
            elif word in ("-z", "-T", "-Xlinker", "-isystem", "-I", "-include"):
                next(words, None)
            elif not word.startswith("-"):
                if not (word.endswith(".o") and not self.whole[target]):  # That is a member.
                    self._file(inside(target.folder, word), whole)
            elif LINK_FLAG.fullmatch(word) and not GOOGLES_LIBRARY.fullmatch(word):
                self._outside(word, whole)

    def take_apart(self, library: Target) -> None:
        """A static library that is compiled here lacks the members that other targets compile."""
        for word in library.link:
            if word.endswith(".o"):
                self._file(inside(library.folder, word), False)

    def _file(self, path: Path, whole: bool) -> None:
        owner = self.owners.get(_unversioned(path))
        makers = [each.names[0] for each in self.targets if each.names and path in each.outputs]
        if len(makers) > 1:
            raise BadInput(f"the targets {' and '.join(makers)} each write {path.name}, so it is "
                           "unknown whose code it holds; give them different output names")
        if owner and owner in self.loaded:
            self._outside(str(path), False)
        elif owner and owner.kind is not Kind.OTHER:
            whole = whole or owner.kind is not Kind.STATIC
            if not _is_google_benchmark(owner) and (owner not in self.whole
                                                    or whole > self.whole[owner]):
                self.whole[owner] = whole
                self._follow(owner)
        elif not GOOGLES_LIBRARY.fullmatch(path.name) and not SYSTEM_LIBRARY.fullmatch(path.name):
            self.generated += [owner] if owner else []
            self._outside(str(path), whole)

    def _outside(self, word: str, whole: bool) -> None:
        if not (word.endswith(".o") and word in self.outside):
            self.outside += ["-Wl,--whole-archive", word, "-Wl,--no-whole-archive"] if whole \
                else [word]


def _adapted(unit: Unit, extra: Sequence[str]) -> Unit:
    own = [flag for flag in unit.flags if flag not in NOT_MOVABLE and not DROPPED.fullmatch(flag)]
    return replace(unit, flags=("-I", str(places.parts() / "include"), "-g", "-fPIE", *APART,
                                *own, *extra))


def _needs_compiling(library: Target) -> bool:
    """Whether that is plain before the project has built the library."""
    return not library.other_languages and (
        library.kind is Kind.OBJECTS or _sees_vendored_header(library)
        or any(NOT_MOVABLE.intersection(unit.flags) for unit in library.units))


def _calls_google_benchmark(library: Target) -> bool:
    """A shared library may have been linked with Google's archive, and then defines its names."""
    file = library.outputs[0]
    return b"N9benchmark" in (file.read_bytes() if library.kind is Kind.SHARED
                              else tools.call("nm", "--undefined-only", file))


def _can_be_loaded(system: BuildSystem, library: Target) -> bool:
    """Whether it is shared, and neither it nor any library behind it has benchmarks."""
    return library.kind is Kind.SHARED and not any(
        _needs_compiling(each) or BENCHMARKS.search(each.outputs[0].read_bytes())
        for each in Gatherer(system, library).whole if each.kind is Kind.SHARED)


def _compile(system: BuildSystem, targets: Sequence[Target], flags: Sequence[str],
             folder: Path) -> dict[Target, list[Path]]:
    for target in targets:
        if target.other_languages:
            raise BadInput(f"{target.other_languages[0]} is not C, C++ or GNU assembly; "
                           "move it to a static library, which the project then builds")
        system.prepare(target)
    units = [(target, _adapted(unit, flags)) for target in targets for unit in target.units
             if not _is_googles(unit.source)]
    made = compile_units([unit for _, unit in units], Path(tempfile.mkdtemp(dir=folder)))
    return {target: [path for (owner, _), path in zip(units, made) if owner is target]
            for target in targets}


def _built_objects(system: BuildSystem, library: Target, root: Target) -> list[Path]:
    """A program may compile a source of its shared library again, to reach hidden functions."""
    both = {unit.source for unit in library.units} & {unit.source for unit in root.units}
    return [path for path in system.objects(library)
            if not path.name.endswith(tuple(f"{source.name}.o" for source in both))]


def _describe(project: Compiled, unit: Unit, extra: Sequence[str]) -> None:
    project.flags = list(_adapted(unit, extra).flags[2:])
    project.header_flags = [f"-I{folder}" for folder in _header_folders(unit)]
    project.header_flags += [name + value for name, value in _options(unit, "-D")]
    note_if_unoptimised(project.flags,
                        "configure it with -DCMAKE_BUILD_TYPE=Release or --buildtype=release")


def _optimise_at_link(project: Compiled, units: Sequence[Unit], extra: Sequence[str]) -> None:
    """Objects for link-time optimisation can be linked only by the compiler that made them."""
    for unit in units:
        if flags := [flag for flag in (*unit.flags, *extra) if flag.startswith("-flto")]:
            project.driver = (*unit.compiler, *flags)
            return


def _build_libraries(system: BuildSystem, root: Target) -> list[Target]:
    found = Gatherer(system, root)
    built = [each for each in found.whole if each is not root and not _needs_compiling(each)]
    files_read_so_far.update(system.build_files, *([unit.source for unit in each.units]
                                                   for each in built))
    system.build([*built, *found.generated])
    files_read_so_far.update(*map(system.headers, built))
    return built


def load(build_dir: Path, name: str | None, flags: Sequence[str], folder: Path) -> Compiled:
    system = _open(build_dir)
    root = _choose(system, name)
    built = _build_libraries(system, root)
    found = Gatherer(system, root, [each for each in built if _can_be_loaded(system, each)])
    ours = [each for each in found.whole if each not in built or _calls_google_benchmark(each)]
    for each in ours:
        found.take_apart(each)
    ours += [each for each in found.whole if each not in ours and each not in built]
    compiled = _compile(system, ours, flags, folder)

    project = Compiled(compilers=[unit.compiler for each in ours for unit in each.units])
    archives = []
    for number, (target, whole) in reversed(list(enumerate(found.whole.items()))):
        if whole:  # A library's constructors run before those of what uses it.
            project.objects += compiled[target] if target in compiled else _built_objects(
                system, target, root)
        elif target in compiled:
            archives.append(folder / f"{number}-{target.outputs[0].stem}-again.a")
            tools.call("ar", "qcs", archives[-1], *compiled[target])
        else:
            archives.append(target.outputs[0])
    # The next step looks among the objects to see whether Google Benchmark is used.
    project.objects += [path for path in archives if path.parent == folder]
    project.libs = ["-Wl,--start-group", *map(str, reversed(archives)), *found.outside,
                    "-Wl,--end-group"]
    units = [unit for each in found.whole for unit in each.units if not _is_googles(unit.source)]
    if not units:
        raise BadInput(f"{name} has no sources of its own to measure")
    _describe(project, units[0], flags)
    _optimise_at_link(project, units, flags)
    return project
