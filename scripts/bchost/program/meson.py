"""Reads a configured Meson build.

Meson's introspection files name the targets. Before Meson 1.2 they do not say what a target links
with, so the commands are taken from Ninja's compilation database.
"""

import itertools
import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..base import tools
from .compiler import Unit
from .targets import Kind, Target, inside, ninja_headers, ninja_inputs, run_build, run_quietly

MARK = "meson-info/intro-targets.json"
BUILD_FILES = "meson-info/intro-buildsystem_files.json"
KINDS = {"executable": Kind.PROGRAM, "static library": Kind.STATIC, "shared library": Kind.SHARED,
         "shared module": Kind.SHARED}
LANGUAGES = {".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".s", ".S", ".sx"}
PRECOMPILED = (".gch", ".pch")
# The options with which Meson names a compilation's files, and how many values each takes.
FILE_OPTIONS = {"-MD": 0, "-MQ": 1, "-MF": 1, "-o": 1, "-c": 1, "-fpch-preprocess": 0}


class Meson:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        run_quietly(self.folder, "ninja", "build.ninja")
        rules = json.loads(os.fsdecode(tools.call("ninja", "-t", "compdb", "-x", cwd=folder)))
        self.rules = {rule["output"]: rule for rule in rules}
        self.build_files = list(map(Path, json.loads((folder / BUILD_FILES).read_bytes())))
        self.compiled: dict[Target, list[str]] = {}
        self.targets = [self._target(each) for each in json.loads((folder / MARK).read_bytes())]
        # One target may take single objects from another, so each is a target too.
        self.targets += [self._compiling(Target([], Kind.OBJECTS, [self.folder / name]), [name])
                         for name in {word for target in self.targets for word in target.link
                                      if word.endswith(".o") and word in self.rules}]

    def _name(self, path: Path) -> str:
        return os.path.relpath(path.parent.resolve() / path.name, self.folder)

    def _target(self, described: Any) -> Target:
        names = [self._name(Path(name)) for name in described["filename"]]
        target = Target([described["name"], *names[:1]], KINDS.get(described["type"], Kind.OTHER),
                        [self.folder / name for name in names], folder=self.folder)
        if target.kind is Kind.OTHER or names[0] not in self.rules:
            return target
        words = shlex.split(self.rules[names[0]]["command"].rpartition(" && ")[2])
        before, after = words[:words.index(names[0])], words[words.index(names[0]) + 1:]
        own = [word for word in after if word.startswith(f"{names[0]}.p/") and word in self.rules]
        target.link = [word for word in before if word.startswith("-") and word != "-o"]
        target.link += [word for word in after if word not in own]
        return self._compiling(target, own)

    def _compiling(self, target: Target, objects: list[str]) -> Target:
        self.compiled[target] = objects
        for rule in (self.rules[name] for name in objects):
            source = inside(self.folder, rule["file"])
            if source.suffix in LANGUAGES:
                target.units.append(self._unit(source, rule))
            else:
                target.other_languages.append(source)
        return target

    def _unit(self, source: Path, rule: Any) -> Unit:
        words = shlex.split(rule["command"])
        compiler = list(itertools.takewhile(lambda word: not word.startswith("-"), words))
        rest, flags = iter(words[len(compiler):]), []
        for word in rest:
            if word in FILE_OPTIONS:
                list(itertools.islice(rest, FILE_OPTIONS[word]))
            elif word in ("-include", "-include-pch"):
                flags += ["-include", self._header(next(rest), rule["output"])]
            else:
                flags.append(word)
        return Unit(source, tuple(word for word in compiler if not word.endswith("ccache")),
                    tuple(flags), self.folder)

    def _header(self, name: str, output: str) -> str:
        """A precompiled header may hold the project's Google Benchmark, so its text is used."""
        rule = self.rules.get(name) or self.rules.get(f"{os.path.dirname(output)}/{name}.gch")
        return str(self.folder / rule["file"]) if rule and rule["output"].endswith(PRECOMPILED) \
            else name

    def build(self, targets: Sequence[Target]) -> None:
        if targets:
            run_build(self.folder, "ninja", *(self._name(each.outputs[0]) for each in targets))

    def prepare(self, target: Target) -> None:
        objects = self.compiled.get(target)
        inputs = ninja_inputs(self.folder, objects) if objects else []
        needed = [name for name in inputs if not name.endswith(PRECOMPILED)]
        if needed:
            run_quietly(self.folder, "ninja", *needed)

    def objects(self, library: Target) -> list[Path]:
        return [self.folder / name for name in self.compiled.get(library, [])]

    def headers(self, library: Target) -> list[Path]:
        return ninja_headers(self.folder, self.objects(library))
