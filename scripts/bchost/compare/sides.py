"""One side of a comparison: the complete runs of the build that a RESULTS measured last."""

import collections
from pathlib import Path

from .. import results
from ..base.errors import BadInput, Unfinished
from ..results import Case, Run
from ..views import describe
from ..views.text import counted
from . import methods

Key = tuple[str, str, bytes, int | None]


def measured_last(runs: list[Run]) -> Run:
    """Users number folders as they please, so the order in which runs are stored comes last."""
    if "time" not in runs[-1].header:
        return runs[-1]
    return max(reversed(runs), key=lambda run: (run.header.get("time", ""), run.modified))


class Side:
    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        stored, unreadable = results.load_all(path)
        runs = list({run.digest: run for run in stored}.values())
        newest = measured_last(stored)
        same_build = [run for run in runs if run.build_id == newest.build_id]
        complete = [run for run in same_build if run.complete]
        # Only builds of unknown id can differ in their method.
        self.method = next(filter(None, map(methods.of_run, [newest, *reversed(complete)])), "")
        self.runs = [run for run in complete if methods.of_run(run) in ("", self.method)]
        if not self.runs:
            raise Unfinished(f"{path} has no complete run of its newest build: "
                             + "; ".join(newest.problems))
        if not any(run.cases for run in self.runs):
            raise BadInput(f"{path} holds no cases")

        self.left_out = unreadable + [run.problems[0] for run in same_build if not run.complete]
        others = collections.Counter(run.build_id for run in runs if run not in same_build)
        self.left_out += [f"{counted(count, 'run')} of the earlier build {build[:12] or 'unknown'}"
                          for build, count in others.items()]
        self.left_out += [f"run {run.id}, of the {methods.of_run(run)} method"
                          for run in complete if run not in self.runs]
        if copies := len(stored) - len(runs):
            self.left_out.append(f"{copies} {'copy' if copies == 1 else 'copies'} of a run")

        # For each key, the cases that have it, and for each of those its boots.
        self.cases = keyed_cases(self.runs[0])
        for run in self.runs[1:]:
            for key, alike in keyed_cases(run).items():
                known = self.cases.setdefault(key, [])
                for boots, boot in zip(known, alike):  # Within one build their order is fixed.
                    boots += boot
                known += alike[len(known):]

    def __str__(self) -> str:
        return (f"{self.name}: build {self.runs[0].build_id[:12]}, "
                f"{counted(len(self.runs), 'boot')} ({', '.join(run.id for run in self.runs)})")


def on_one_processor(*sides: Side) -> bool:
    return len({describe.processor(core) for side in sides for run in side.runs
                for core in run.header.get("cores", [])}) == 1


def keyed_cases(run: Run) -> dict[Key, list[list[Case]]]:
    """`cpu = auto` may pick another core at each boot, so a job on one core matches any core."""
    keyed: dict[Key, list[list[Case]]] = {}
    for job, cases in run.jobs.items():
        several = describe.on_several_cpus(cases)
        for case in cases:
            key = job, case.kernel, case.params_key(), case.cpu if several else None
            keyed.setdefault(key, []).append([case])
    return keyed
