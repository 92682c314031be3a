"""One side of a comparison: the complete runs of the newest build in a RESULTS."""

from collections.abc import Iterator
from pathlib import Path

from .. import results
from ..base.errors import BadInput, Unfinished
from ..results import Case, Run
from ..views import describe

Key = tuple[str, str, tuple[tuple[str, int], ...], int | None]


class Side:
    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        runs, unreadable = results.load_all(path)
        newest = runs[-1]
        same_build = [run for run in runs if run.build_id == newest.build_id]
        self.runs = [run for run in same_build if run.complete]
        if not self.runs:
            raise Unfinished(f"{path} has no complete run of its newest build: "
                             + "; ".join(newest.problems))
        if not any(run.cases for run in self.runs):
            raise BadInput(f"{path} holds no cases")
        self.left_out = unreadable + [run.problems[0] for run in same_build if not run.complete]
        self.boots: dict[Key, list[Case]] = {}
        for run in self.runs:
            for key, case in dict(keyed_cases(run)).items():
                self.boots.setdefault(key, []).append(case)

    def __str__(self) -> str:
        count = len(self.runs)
        return (f"{self.name}: build {self.runs[0].build_id[:12]}, {count} boot{'s' * (count > 1)} "
                f"({', '.join(run.id for run in self.runs)})")


def keyed_cases(run: Run) -> Iterator[tuple[Key, Case]]:
    """`cpu = auto` may pick another core at each boot, so a job on one core matches any core."""
    for job, cases in run.jobs.items():
        several = describe.on_several_cpus(cases)
        for case in cases:
            params = tuple(sorted(case.params.items()))
            yield (job, case.kernel, params, case.cpu if several else None), case


def circumstances(run: Run) -> dict[str, str]:
    """What moves figures although the code stays the same."""
    cores, build = run.header.get("cores", []), run.header.get("build", {})
    return {
        "processors": " + ".join(sorted({describe.processor(core) for core in cores})),
        "microcode": " + ".join(sorted({str(core.get("microcode", "unknown")) for core in cores})),
        "platforms": run.header.get("platform", ""),
        "compilers": build.get("compiler", ""),
        "flags": build.get("flags", ""),
    }


def differences(old: Side, new: Side) -> Iterator[str]:
    for topic in circumstances(old.runs[0]):
        before, after = (dict.fromkeys(circumstances(run)[topic] for run in side.runs)
                         for side in (old, new))
        if len(before | after) > 1:
            yield f"different {topic}: old {' and '.join(before)}; new {' and '.join(after)}"
    for side in old, new:
        if len({run.header.get("plan_id") for run in side.runs}) > 1:
            yield f"the {side.name} runs followed different plans"
        yield from (f"left out of {side.name}: {why}" for why in side.left_out)
