"""What there is to say about a run and its cases, in words that all views share."""

import collections
import functools
from collections.abc import Iterator
from typing import NamedTuple

from ..results import Case, Json, Metric, Run
from . import gpu, pairs
from .faults import Faults
from .text import counted, number, percent, size

EMULATED = "Emulated run: its counts hold, but its times say nothing about real speed."
PLATFORMS = {"bare_metal": "on bare metal", "virtual": "in a virtual machine",
             "emulated": "in an emulator", "linux": "as a Linux process", "gpu": "through Vulkan"}
FIRST_METRICS = ["cycles", "instructions", "ns", "ipc", "bytes_per_cycle", "loads_per_cycle",
                 "stores_per_cycle"]
LAST_METRICS = ["ticks", "ghz"]
NAMES_LISTED = 3


class Note(NamedTuple):
    text: str
    style: str = ""


def title(run: Run) -> str:
    platform = run.header.get("platform", "")
    parts = [f"Run {run.id}", PLATFORMS.get(platform, platform),
             run.header.get("time", "").replace("T", " "),
             f"over {run.boots} boots" if run.boots > 1 else ""]
    return ", ".join(filter(None, parts))


def processor(core: Json) -> str:
    design = ", ".join(core[key] for key in ("uarch", "kind") if core.get(key))
    name: str = core.get("brand", "").strip() or core.get("vendor", "unknown processor")
    return f"{name} ({design})" if design else name


def counters(core: Json) -> str:
    found = core.get("counters", {})
    parts = [f"{len(found[kind])} {kind}" for kind in ("general", "fixed") if found.get(kind)]
    return ", ".join(parts) or f"none ({found.get('reason', 'no reason given')})"


def adapter(display: Json) -> str:
    parts = [f"{display.get('vendor_id')}:{display.get('device_id')} at {display.get('pci')}"]
    if display.get("bar_bytes"):
        parts.append(f"BAR of {size(display['bar_bytes'])}")
    if "link_gts" in display:
        parts.append(f"{display['link_gts']} GT/s x{display.get('link_lanes')}")
    return ", ".join(parts + ["has the frame buffer"] * bool(display.get("frame_buffer")))


def device(run: Run) -> str:
    """What a run of shaders used."""
    found = run.header.get("device")
    return f"{found['name']} ({found['driver']})" if found else ""


def machine(run: Run) -> Iterator[tuple[str, str]]:
    """The facts that a reader needs to judge the figures. Identical cores share a line."""
    alike: dict[tuple[str, str], list[str]] = {}
    for core in run.header.get("cores", []):
        alike.setdefault((processor(core), counters(core)), []).append(str(core["cpu"]))
    for (name, found), cpus in alike.items():
        yield f"cpu {', '.join(cpus)}", name
        yield "counters", found
    if device(run):
        yield "device", device(run)
    clock = run.header.get("clock", {})
    if clock.get("tsc_hz"):
        doubt = ", doubtful" if clock.get("doubtful") else ""
        yield "ticks", f"{number(clock['tsc_hz'] / 1e9)} GHz ({clock.get('source')}{doubt})"
    for display in run.header.get("displays", []):
        yield "display", adapter(display)
        if "gpu" in display:
            yield "GPU", gpu.words(display["gpu"])


def warnings(run: Run) -> list[str]:
    unfinished = [f"no result yet for {label(run.open_case)}"] if run.open_case else []
    return [*run.problems, *unfinished, *run.header.get("warnings", [])]


def params(case: Case) -> str:
    return " ".join([f"{key}={size(value)}" for key, value in case.params.items()])


def label(case: Case, with_cpu: bool = False) -> str:
    return " ".join(filter(None, [case.kernel, params(case), f"cpu={case.cpu}" * with_cpu]))


def on_several_cpus(cases: list[Case]) -> bool:
    """A pair of cores is named by its parameters already."""
    return len({case.cpu for case in cases}) > 1 and len(
        {case.cpu for case in cases if not pairs.is_pair(case)}) > 1


def family(case: Case) -> str:
    """The kernel's name without the arguments that Google Benchmark adds: BM_sort for BM_sort/8."""
    return case.kernel.partition("/")[0]


def listed(names: list[str]) -> str:
    if len(names) > NAMES_LISTED:
        return f"{', '.join(names[:NAMES_LISTED - 1])} and {len(names) - NAMES_LISTED + 1} more"
    return ", ".join(names)


class Names:
    """Names a run's cases with as much as it takes to tell them apart."""

    def __init__(self, run: Run) -> None:
        self._run = run

    @functools.cached_property
    def _with_job_and_cpu(self) -> tuple[bool, bool]:
        return len({case.job for case in self._run.cases}) > 1, on_several_cpus(self._run.cases)

    @functools.cached_property
    def _cases_of(self) -> collections.Counter[str]:
        return collections.Counter(map(family, self._run.cases))

    def label(self, case: Case, with_kernel: bool = True) -> str:
        with_job, with_cpu = self._with_job_and_cpu
        return " ".join(filter(None, [f"[{case.job}]" * with_job, case.kernel * with_kernel,
                                      params(case), f"cpu={case.cpu}" * with_cpu]))

    def of(self, cases: list[Case]) -> str:
        """A kernel's name stands for all of its cases."""
        cases = list({id(case): case for case in cases}.values())
        if 1 < len(cases) == self._cases_of.total():
            return "every case"
        families: dict[str, list[Case]] = {}
        for case in cases:
            families.setdefault(family(case), []).append(case)
        return listed([name for each in families.items() for name in self._of_family(*each)])

    def _of_family(self, name: str, cases: list[Case]) -> list[str]:
        if 1 < len(cases) == self._cases_of[name]:
            return [name]
        if len(cases) > NAMES_LISTED:
            return [f"{name} ({len(cases)} of {self._cases_of[name]} cases)"]
        return [*map(self.label, cases)]


@functools.lru_cache
def _in_order(*keys: str) -> list[str]:
    order = dict.fromkeys([*FIRST_METRICS, *(key for key in keys if key not in LAST_METRICS),
                           *LAST_METRICS])
    return [key for key in order if key in keys]


def measured(case: Case) -> list[Metric]:
    """The metrics that have a value, the most useful first."""
    metrics = case.metrics
    return [metrics[key] for key in _in_order(*metrics) if metrics[key].value is not None]


def heading(metric: Metric) -> str:
    return f"{metric.label} ({metric.unit})" if metric.unit else metric.label


def absences(case: Case) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for metric in case.metrics.values():
        if metric.value is None:
            by_reason.setdefault(metric.reason, []).append(metric.label)
    return [f"{', '.join(names)} absent: {reason}" for reason, names in by_reason.items()]


def coverage(metric: Metric) -> str:
    """The iterations that a stepped or modelled figure is the mean of."""
    covered = counted(metric.iterations, "iteration") if metric.iterations else "few iterations"
    return f"the first {covered}" if metric.first_only else covered


def modelled_caches(case: Case) -> str:
    return " and ".join(
        f"{name.upper()} {size(cache['bytes'])}" + f" ({cache.get('ways')}-way)" * ("ways" in cache)
        for name, cache in case.facts.get("model", {}).items())


def rival(fields: Json) -> str:
    """With its parameters, if they are not those of the case that it is the rival of."""
    return " ".join([fields["kernel"], *(f"{key}={size(value)}"
                                         for key, value in fields.get("params", {}).items())])


def versus(fields: Json) -> Note:
    text = f"versus {rival(fields)}: {fields['verdict']}"
    if "ratio" in fields:
        interval = " [{}, {}]".format(*map(number, fields["ci"])) if "ci" in fields else ""
        text += (f", {number(fields['ratio'])}{interval} times its {fields.get('metric')} "
                 f"({fields.get('source')})")
    if fields.get("reason"):
        text += f"; {fields['reason']}"
    return Note(text, {"faster": "good", "slower": "bad"}.get(fields["verdict"], ""))


def notes(case: Case, faults: Faults) -> Iterator[Note]:
    """All about one case that is not a figure or its log."""
    if case.status != "ok":
        yield Note(f"{case.status}: {case.reason}", "bad" if case.failed else "faint")
    yield from map(Note, faults.explain(case))
    if "versus" in case.facts:
        yield versus(case.facts["versus"])
    if "gpu" in case.facts:
        yield Note(f"GPU {gpu.words(case.facts['gpu'])}", "faint")
    for warning in case.warnings:
        yield Note(f"warning: {warning}", "warn")


def disturbances(case: Case) -> Iterator[str]:
    """For a view that has no table, under which these are summed up."""
    if case.shared_core is not None:
        yield "another thread shared the core" + (
            f", and slowed a test loop by {percent(case.shared_core)}" if case.shared_core else "")
    for cause, count in case.dropped.items():
        yield f"samples dropped for an {cause.upper()}: {count}"


def conditions(cases: list[Case]) -> Iterator[Note]:
    """Controls and sensors, once for a whole job."""
    controls = (control for case in cases for control in case.facts.get("controls", []))
    yield from dict.fromkeys(map(control_note, controls))
    for key, name in ("effective_ghz", "effective GHz"), ("celsius", "degrees Celsius"):
        seen = [case.facts["sensors"][key] for case in cases
                if key in case.facts.get("sensors", {})]
        if seen:
            ends = dict.fromkeys([number(min(seen)), number(max(seen))])
            yield Note(f"{name}: {' to '.join(ends)}", "faint")


def control_note(control: Json) -> Note:
    state = "applied" if control.get("applied") else "not applied"
    parts = [f"{control['name']} = {control['wanted']}: {state}",
             "stays until a reset" if control.get("until_reset") else "", control.get("detail")]
    return Note("; ".join(filter(None, parts)), "faint" if control.get("applied") else "warn")


def claimed_caches(core: Json) -> dict[int, int]:
    return {cache["level"]: cache["bytes"] for cache in core.get("caches", [])
            if cache["kind"] != "code"}


def cache_levels(run: Run, job: str) -> Iterator[str]:
    for found in (run.end or {}).get("cache_levels", []):
        if found["job"] == job:
            claim = claimed_caches(run.core(found["cpu"])).get(found["level"])
            yield (f"cpu {found['cpu']} level {found['level']}: found {size(found['bytes'])} at "
                   f"{number(found['latency'])} {found['unit']}; CPUID claims "
                   + (size(claim) if claim else "no such level"))


def tally(run: Run) -> str:
    statuses = [case.status for case in run.cases]
    counts = ", ".join(f"{statuses.count(status)} {status}" for status in dict.fromkeys(statuses))
    return counted(len(statuses), "case") + (f": {counts}" if counts else "")
