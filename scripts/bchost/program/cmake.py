"""Reads a configured CMake build through its file API, which cmake-file-api(7) describes."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..base.errors import BadInput
from .compiler import Unit, prerequisites
from .targets import Kind, Target, inside, ninja_headers, ninja_inputs, run_build, run_quietly

MARK = "CMakeCache.txt"
CLIENT = "client-barecycle"
QUERIES = ("codemodel-v2", "toolchains-v1")
KINDS = {"EXECUTABLE": Kind.PROGRAM, "STATIC_LIBRARY": Kind.STATIC, "SHARED_LIBRARY": Kind.SHARED,
         "MODULE_LIBRARY": Kind.SHARED, "OBJECT_LIBRARY": Kind.OBJECTS}
LANGUAGES = {"C", "CXX", "ASM"}
CONFIGURATIONS = ("Release", "RelWithDebInfo")  # Preferred, where one folder holds several.
PRECOMPILED = re.compile(r"cmake_pch\.h(xx)?")


def _words(fragments: Sequence[Any]) -> list[str]:
    return [word for each in fragments for word in shlex.split(each["fragment"])]


def _flags(group: Any) -> list[str]:
    """A precompiled header may hold the project's Google Benchmark, so its text is used instead."""
    flags = [f"-D{each['define']}" for each in group.get("defines", [])]
    for each in group.get("includes", []):
        flags += ["-isystem" if each.get("isSystem") else "-I", each["path"]]
    flags += [f"--sysroot={group['sysroot']['path']}"] if "sysroot" in group else []
    flags += _words([each for each in group.get("compileCommandFragments", [])
                     if not PRECOMPILED.search(each["fragment"])])
    for each in group.get("precompileHeaders", []):
        flags += ["-include", each["header"].strip('<>"')]
    return flags


class CMake:
    def __init__(self, folder: Path) -> None:
        self.api = folder / ".cmake/api/v1"
        self.cache = dict(re.findall(r"^(\w+):\w+=(.*)", os.fsdecode((folder / MARK).read_bytes()),
                                     re.M))
        self.folder = Path(self.cache.get("CMAKE_CACHEFILE_DIR", folder))
        if self.folder.resolve() != folder.resolve():
            raise BadInput(f"{folder} was configured as {self.folder}; configure it again")
        self.program = self.cache.get("CMAKE_COMMAND", "cmake")
        self.generator = self.cache.get("CMAKE_GENERATOR", "")
        self.uses_ninja = "Ninja" in self.generator
        model, toolchains = self._describe()
        self.source = Path(model["paths"]["source"])
        self.compilers = {each["language"]: each["compiler"] for each in toolchains["toolchains"]}
        chosen = min(model["configurations"], key=lambda each: (
            *CONFIGURATIONS, each["name"]).index(each["name"]))
        self.configuration: str = chosen["name"]
        self.build_files = [inside(self.source, each["source"]) / "CMakeLists.txt"
                            for each in chosen["directories"]]
        replies = [self._reply(each) for each in chosen["targets"]]
        self.described = {self._target(reply): reply for reply in replies}
        self.targets = list(self.described)
        for target in self.targets:
            if target.kind in (Kind.STATIC, Kind.OBJECTS):  # CMake gives these no link line.
                target.link += [str(each.outputs[0]) for each in self._dependencies(target)
                                if each.kind in (Kind.STATIC, Kind.SHARED)]

    def _reply(self, reference: Any) -> Any:
        return json.loads((self.api / "reply" / reference["jsonFile"]).read_bytes())

    def _answers(self) -> Any:
        index = max(self.api.glob("reply/index-*.json"), default=None)
        return json.loads(index.read_bytes())["reply"].get(CLIENT) if index else None

    def _describe(self) -> list[Any]:
        """CMake answers whenever it generates the build, so it is made to only the first time."""
        if self._answers():
            check = "build.ninja" if self.uses_ninja else "cmake_check_build_system"
            run_quietly(self.folder, self.cache["CMAKE_MAKE_PROGRAM"], check)
        if not self._answers():
            (self.api / "query" / CLIENT).mkdir(parents=True, exist_ok=True)
            for query in QUERIES:
                (self.api / "query" / CLIENT / query).touch()
            run_quietly(self.folder, self.program, self.folder)
        answers = self._answers() or {}
        if not all("jsonFile" in answers.get(query, {}) for query in QUERIES):
            raise BadInput("--build-dir needs CMake 3.20 or later")
        return [self._reply(answers[query]) for query in QUERIES]

    def _target(self, reply: Any) -> Target:
        target = Target(
            [reply["name"]], KINDS.get(reply["type"], Kind.OTHER),
            [inside(self.folder, each["path"]) for each in reply.get("artifacts", [])],
            folder=inside(self.folder, "." if self.uses_ninja else reply["paths"]["build"]))
        for source in reply.get("sources", []):
            path = inside(self.source, source["path"])
            if "compileGroupIndex" not in source:
                target.link += [str(path)] if path.suffix == ".o" else []
            elif not PRECOMPILED.match(path.name):
                group = reply["compileGroups"][source["compileGroupIndex"]]
                language = group["language"]
                if language not in LANGUAGES:
                    target.other_languages.append(path)
                    continue
                compiler = [self.compilers[language]["path"],
                            *self.cache.get(f"CMAKE_{language}_COMPILER_ARG1", "").split()]
                target.units.append(
                    Unit(path, tuple(compiler), tuple(_flags(group)), target.folder))
        target.link += _words(reply.get("link", {}).get("commandFragments", []))
        return target

    def _dependencies(self, target: Target) -> list[Target]:
        ids = {each["id"] for each in self.described[target].get("dependencies", [])}
        return [each for each, reply in self.described.items() if reply["id"] in ids]

    def _ninja_options(self) -> list[str]:
        several = "Multi-Config" in self.generator
        return ["-f", f"build-{self.configuration}.ninja"] if several else []

    def _makefiles(self, target: Target) -> Path:
        return Path(self.described[target]["paths"]["build"], f"CMakeFiles/{target.names[0]}.dir")

    def build(self, targets: Sequence[Target]) -> None:
        if targets:
            run_build(self.folder, self.program, "--build", ".", "--config", self.configuration,
                      "--parallel", str(len(os.sched_getaffinity(0))),
                      "--target", *(each.names[0] for each in targets))

    def prepare(self, target: Target) -> None:
        """The file API does not say how files are generated, but each generator has a rule."""
        make, options = self.cache["CMAKE_MAKE_PROGRAM"], self._ninja_options()
        if self.uses_ninja:
            rule = f"cmake_object_order_depends_target_{target.names[0]}"
            run_quietly(self.folder, make, *options,
                        f"{rule}_{self.configuration.upper()}" if options else rule)
        else:
            self.build([each for each in self._dependencies(target)
                        if each.kind in (Kind.PROGRAM, Kind.OTHER)])
            rules = self._makefiles(target)
            run_quietly(self.folder, make, "-f", rules / "build.make", rules / "depend")

    def objects(self, library: Target) -> list[Path]:
        if self.uses_ninja:
            output = os.path.relpath(library.outputs[0].resolve(), self.folder.resolve())
            words = ninja_inputs(self.folder, [output], *self._ninja_options())
        else:
            command = self.folder / self._makefiles(library) / "link.txt"
            words = shlex.split(os.fsdecode(command.read_bytes()))
        own = f"{library.names[0]}.dir"
        return [path for path in (inside(library.folder, word) for word in words)
                if path.suffix == ".o" and own in path.parts]

    def headers(self, library: Target) -> list[Path]:
        if self.uses_ninja:
            return ninja_headers(self.folder, self.objects(library), *self._ninja_options())
        rules = (self.folder / self._makefiles(library)).rglob("*.o.d")
        return [path for rule in rules for path in prerequisites(rule, library.folder)]
