"""What run, image and list share: the options that describe a program, and building it."""

import argparse
import contextlib
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import VERSION, events
from ..base import elf, places, tools
from ..base.errors import BadInput
from . import (command_line, data, google_benchmark, interface, libraries, link, pack, sources,
               versus)
from .compiler import files_read_so_far


def add_source_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", metavar="SOURCE", nargs="*", type=Path,
                        help="a .c, .cc, .cpp, .cxx, .S, .s, .o, .a, .so, .obj or .lib file "
                        "(default: the built-in suite)")
    parser.add_argument("--build-dir", metavar="DIR", type=Path,
                        help="a configured CMake or Meson build, in place of sources")
    parser.add_argument("--target", metavar="NAME", help="the program or library in --build-dir")
    parser.add_argument("--builtin", action="store_true",
                        help="link the built-in suite beside the sources")
    parser.add_argument("--cflags", metavar="FLAGS", action="append", default=[],
                        help='more flags for the compiler, as in --cflags="-O3 -mavx2"')
    parser.add_argument("--libs", metavar="FLAGS", action="append", default=[],
                        help="libraries to link, as in --libs=-lz")
    data.add_arguments(parser)
    command_line.add_arguments(parser)


def add_plan_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plan", metavar="FILE", type=Path, help="the plan: what to run, and how")
    parser.add_argument("--set", metavar="KEY=VALUE", dest="settings", action="append", default=[],
                        help="set a key of the plan, in every job")
    for key, value in ("select", "KERNELS"), ("events", "EVENTS"):
        parser.add_argument(f"--{key}", metavar=value, dest="settings", action="append",
                            type=f"{key}=".__add__, help=f"short for --set {key}={value}")
    versus.add_argument(parser)
    parser.add_argument("--event-data", metavar="DIR", type=Path, action="append", default=[],
                        help="a folder of Intel's perfmon event files, to add their events")


@dataclass(frozen=True)
class Build:
    """A linked program, in a scratch folder that is removed when the command ends."""

    program: pack.Program
    folder: Path

    def ask(self, *arguments: str | Path) -> bytes:
        """Runs the Linux program to check or list something, since only the engine reads plans."""
        done = subprocess.run([self.program.elf, *arguments], capture_output=True,
                              env=self.program.environment,
                              close_fds=False)  # The plan may be a shell's <(...).
        if done.returncode != 0:
            message = done.stderr.decode(errors="replace").strip().removeprefix("barecycle: ")
            raise BadInput(message or f"the program did not start (status {done.returncode})")
        return done.stdout

    def checked_plan(self, plan: Path | None, settings: Sequence[str]) -> Path:
        """Has the engine check the plan and merge the settings into it, and gives the new file."""
        arguments: list[str | Path] = ["--plan", plan] if plan else []
        arguments += [word for setting in settings for word in ("--set", setting)]
        checked = self.folder / "plan.ini"
        checked.write_bytes(self.ask(*arguments, "--check"))
        return checked

    def extent(self, plan: Path) -> tuple[int, float]:
        """The number of cases in a plan, and its largest timeout in seconds."""
        cases, timeout = self.ask("--plan", plan, "--count").split()
        return int(cases), float(timeout)


# Runs a program by a plan, and leaves the run's files in a folder even if it raises Unfinished.
Runner = Callable[[Build, Path, Path], None]


@contextlib.contextmanager
def build(args: argparse.Namespace, efi: bool, event_data: Sequence[Path] = ()) -> Iterator[Build]:
    flags = sources.split_flags("--cflags", args.cflags)
    libs = sources.split_flags("--libs", args.libs)
    own_kernels = bool(args.sources or args.build_dir)
    if args.target and not args.build_dir:
        raise BadInput("--target needs --build-dir, the folder in which the project is built")
    if flags and not own_kernels:
        raise BadInput("--cflags needs a source to compile; the built-in suite is already built")
    given = vars(args)  # nano builds a program too, and has neither --data nor --env.
    inputs = pack.Inputs(data.tree(given.get("data", [])), data.variables(given.get("env", [])))
    _check_command_line(given, own_kernels or args.builtin or bool(libs))
    if not args.sources:
        elf.import_in_background()
    parts = places.parts()
    with tempfile.TemporaryDirectory(prefix="barecycle-") as name:
        folder = Path(name)
        if given.get("command_line"):
            yield Build(_whole_program(args, inputs, folder, efi, event_data), folder)
            return
        compiled = sources.Compiled(flags=[*sources.DEFAULT_FLAGS, *flags])
        if args.build_dir:
            from . import project  # Most runs are spared the time that this import takes.
            compiled = project.load(args.build_dir, args.target, flags, folder)
        objects = compiled.objects + sources.compile_all(
            args.sources, [*compiled.header_flags, *flags], folder, compiled.objects)
        if args.builtin or not own_kernels:
            objects.insert(0, parts / "suite.o")
        compiler = sources.describe_compilers(args.sources, compiled.compilers)
        info = link.BuildInfo(
            version=VERSION, compiler=compiler or _compiler_of(objects[0]),
            flags=shlex.join([*compiled.flags, *libs]),
            default_select="*" if own_kernels else "tour", driver=compiled.driver)
        libs = [*compiled.libs, *libs]
        files_read_so_far.update(libraries.possible_files(libs))
        interface.refuse_other_versions(libraries.files([*objects, *libs]))
        table = events.table_object(parts, event_data, places.cache("events"))

        def make(home: Path, files: list[Path], words: list[str],
                 efi: bool = False) -> pack.Program:
            return pack.pack(home, link.link(home, files, words, table, info, folder), inputs, efi)

        yield Build(make(*google_benchmark.adapt(parts, objects, libs, folder, make), efi), folder)


def _check_command_line(given: dict[str, object], has_kernels: bool) -> None:
    if given.get("command_line") and has_kernels:
        raise BadInput("a program after -- is measured as it is, so it takes no sources, "
                       "--build-dir, --builtin or --libs")
    if not given.get("command_line") and (given.get("function") or given.get("stdin")):
        raise BadInput("--function and --stdin need a program, as in `-- ./app ARG`")


def _whole_program(args: argparse.Namespace, inputs: pack.Inputs, folder: Path, efi: bool,
                   event_data: Sequence[Path]) -> pack.Program:
    from . import whole_program  # Most runs are spared the time that this import takes.

    parts = places.parts()
    table = events.table_object(parts, event_data, places.cache("events"))
    info = link.BuildInfo(version=VERSION, compiler="unknown", flags="", default_select="*")

    def make(objects: list[Path], packed: pack.Inputs, efi: bool) -> pack.Program:
        linked = link.link(parts, objects, [str(parts / "programs.a")], table, info, folder)
        return pack.pack(parts, linked, packed, efi)

    return whole_program.build(args, inputs, parts, folder, make, efi)


def _compiler_of(prebuilt: Path) -> str:
    """The compiler of an object file, or of an archive's first member."""
    code = tools.call("ar", "p", prebuilt) if prebuilt.suffix == ".a" else prebuilt.read_bytes()
    return elf.compiler(code) or "unknown"
