"""What may have moved the figures of a comparison although the measured code did not."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from ..results import Case, Json, Run
from ..views import describe
from ..views.text import full
from . import methods
from .judge import Outcome
from .sides import Side
from .threads import has_threads

# Keys of a plan that cannot move a figure.
NOT_MEASURING = ("menu", "after", "boots", "serial", "versus")


def compilers(recorded: str) -> str:
    """GCC starts its banner with the name that it was called by, and in an object with `GCC:`."""
    banners = (re.sub(r"^[^\s(]+ (?=\()", "GCC ", banner) for banner in recorded.split("; "))
    return "; ".join(sorted(set(banners)))


def circumstances(run: Run) -> dict[str, str]:
    cores, build = run.header.get("cores", []), run.header.get("build", {})
    return {
        "processors": " + ".join(sorted({describe.processor(core) for core in cores})),
        "GPUs or drivers": describe.device(run),
        "numbers of cores": str(run.header.get("cpu_count", "")),
        "microcode": " + ".join(sorted({str(core.get("microcode", "unknown")) for core in cores})),
        "platforms": run.header.get("platform", ""),
        "firmware or Linux releases": run.header.get("firmware", ""),
        "compilers": compilers(build.get("compiler", "")),
        "flags": build.get("flags", ""),
        "C libraries": build.get("libc", ""),
        "--data files": build.get("data", "")[:12] or "none recorded",
        "releases of barecycle": build.get("version", ""),
    }


def settings(run: Run) -> list[str]:
    """The plan's settings in force, each with its job's name if it has one."""
    found, section = {}, ""
    for line in run.header.get("plan", "").splitlines():
        key, _, value = line.partition(" = ")
        if line.startswith("["):
            section = "" if line == "[*]" else f"{line} "  # That section overrides all others.
        elif key not in NOT_MEASURING:
            found[section + key] = value
    return [f"{key} = {value}" for key, value in found.items()]


def of_plans(old: Side, new: Side) -> Iterator[str]:
    before, after = settings(old.runs[-1]), settings(new.runs[-1])
    if set(before) != set(after):
        only = [", ".join(line for line in ours if line not in theirs) or "the default"
                for ours, theirs in ((before, after), (after, before))]
        yield f"different plans: old {only[0]}; new {only[1]}"
    for side in old, new:
        if len({frozenset(settings(run)) for run in side.runs}) > 1:
            yield f"the {side.name} runs followed different plans"


def of_libraries(old: Side, new: Side) -> Iterator[str]:
    """They match by file name, since two checkouts of a project lie in different folders."""
    ids: dict[str, set[str]] = {}
    for run in old.runs + new.runs:
        build = run.header.get("build", {})
        # A whole program's executable is listed first, and is expected to differ.
        for library in build.get("libraries", [])["command" in build:]:
            ids.setdefault(PurePosixPath(library["path"]).name, set()).add(library.get("id", ""))
    if differing := [name for name, seen in ids.items() if len(seen) > 1]:
        yield f"different builds of libraries: {', '.join(differing)}"


def warnings(old: list[Json], new: list[Json]) -> Iterator[str]:
    """Those of any boot, from the lines of its run or of one case."""
    sides: dict[str, dict[str, None]] = {}
    for side, lines in ("old", old), ("new", new):
        for line in lines:
            for warning in line.get("warnings", []):
                sides.setdefault(warning, {})[side] = None
    for warning, names in sides.items():
        yield f"warning in {' and '.join(names)}: {warning}"


def of_sides(old: Side, new: Side) -> Iterator[str]:
    for topic in circumstances(old.runs[0]):
        before, after = (dict.fromkeys(circumstances(run)[topic] or "unknown" for run in side.runs)
                         for side in (old, new))
        if len(before | after) > 1:
            yield f"different {topic}: old {' and '.join(before)}; new {' and '.join(after)}"
    yield from of_libraries(old, new)
    yield from of_plans(old, new)
    if {old.method, new.method} == {"older", "newer"}:
        side = old if old.method == "older" else new
        yield (f"the {side.name} figures come from {methods.OLDER}. Measure that side again to "
               "have every case judged")
    if any(ours.digest == theirs.digest for ours in old.runs for theirs in new.runs):
        yield "the same run is on both sides"
    for side in old, new:
        yield from (f"left out of {side.name}: {why}" for why in side.left_out)


def work(case: Case) -> str:
    return ", ".join(f"{full(amount)} {unit}" for unit, amount in sorted(case.work.items()))


def of_case(old: Case, new: Case, outcome: Outcome) -> Iterator[str]:
    """Only for a case whose figures are shown."""
    def differing(topic: str, fact: Callable[[Case], str]) -> list[str]:
        before, after = fact(old) or "none", fact(new) or "none"
        return [f"different {topic}: old {before}; new {after}"] * (before != after)

    assert outcome.metric
    key = outcome.metric.key
    yield from outcome.notes
    if old.work != new.work:
        yield from differing("work declared for an iteration", work)
    if not outcome.metric.repeats_exactly or key not in old.metrics:
        return
    for side, case in ("old", old), ("new", new):
        if case.metrics[key].first_only and not case.metrics[key].representative:
            yield (f"the {side} count covers only {describe.coverage(case.metrics[key])}, so it "
                   "misses work that the loop does later")
    # Beside threads the clock decides how many are counted.
    if not (old.metrics[key].exact and new.metrics[key].exact or has_threads(new)):
        yield from differing("numbers of iterations counted",
                             lambda case: str(case.metrics[key].iterations or "unknown"))
    if outcome.metric.source == "modelled":
        yield from differing("modelled caches", describe.modelled_caches)
