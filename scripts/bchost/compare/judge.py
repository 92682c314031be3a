"""The outcome for one case. A gate passes only what it could really judge."""

from dataclasses import replace
from typing import NamedTuple

from ..base.errors import Status
from ..results import Case, Metric
from ..views import loops
from . import change, disturbance, layouts, methods, threads
from .change import Change
from .disturbance import Figures

DEFAULT_METRICS = ["cycles", "ns", "instructions", "shader-instructions"]
MORE_IS_BETTER = ("ipc", "ghz", "_per_cycle", "_per_second", "topdown-retiring",
                  "shader-occupancy")


class Rules(NamedTuple):
    metric: str | None
    limit: float | None  # The gate's, as a fraction.
    on_one_processor: bool = False  # Whether all boots of both sides ran on the same model.
    cases: int = 1  # How many get an interval from their boots, and so a chance to fail by luck.


class Outcome(NamedTuple):
    verdict: str
    why: str = ""
    status: Status = Status.OK
    metric: Metric | None = None
    change: Change | None = None
    basis: str = ""  # What stands in place of an interval when the figures repeat exactly.
    notes: tuple[str, ...] = ()  # What the figures of any boot call for.


def _plain(name: str) -> str:
    return name.casefold().replace(":", ".")


def find(case: Case, name: str) -> Metric | None:
    """Finds a metric by its key or label, which may be spelt as freely as in a plan."""
    return case.metrics.get(name) or next(
        (metric for metric in case.metrics.values()
         if _plain(name) in (_plain(metric.key), _plain(metric.label))), None)


def default_metric(cases: list[Case]) -> str:
    """The first of DEFAULT_METRICS that every case has, other than from an emulator's clock."""
    for key in DEFAULT_METRICS:
        for case in cases:
            metric = case.metrics.get(key)
            if metric is None or metric.value is None or metric.source == "emulated":
                break
        else:
            return key
    return "ns"


def by_status(old: list[Case], new: list[Case], gated: bool) -> Outcome | None:
    """Judges a case that is missing or did not end well. Returns None if every boot was ok."""
    if old and new and {case.status for case in old + new} == {"ok"}:
        return None
    lost = Status.FAILED if gated and any(case.status == "ok" for case in old) else Status.OK
    if not new:
        return Outcome("missing", "it is not among the new results", lost)
    for case in sorted(new, key=lambda case: not case.failed):
        if case.status != "ok":
            return Outcome(case.status, case.reason, Status.FAILED if case.failed else lost)
    if not old:
        return Outcome("new", "it is not among the old results")
    case = next(case for case in old if case.status != "ok")
    return Outcome("now ok", f"before, {case.status}: {case.reason}")


def figures(cases: list[Case], name: str, side: str) -> list[Metric] | str:
    """The metric at each boot, or why it is not there."""
    found = []
    for case in cases:
        metric = find(case, name)
        if metric is None:
            return f"the {side} results have no {name}, only {', '.join(case.metrics)}"
        if metric.value is None:
            return f"{name} is absent from the {side} results: {metric.reason}"
        found.append(metric)
    return found


def repeats(metrics: list[Metric]) -> bool:
    """Whether every boot gave one value: stepped, modelled, or a constant count of instructions."""
    return len({metric.value for metric in metrics}) == 1 and all(
        metric.repeats_exactly and not metric.varies
        or metric.key == "instructions" and metric.ci and len(set(metric.rounds)) == 1
        for metric in metrics)


def values(metrics: list[Metric]) -> list[float]:
    return [metric.value or 0 for metric in metrics]


def weighted(metric: Metric) -> Metric:
    return replace(metric, value=metric.weighted or metric.value, layouts=metric.weighted_layouts,
                   label=f"weighted {metric.label}")


def weighing_notes(metrics: list[Metric]) -> list[str]:
    notes = {"string instructions are weighted by their length":
             any(metric.has_string_weight for metric in metrics),
             "the NOPs that align code are left out": any(metric.padding for metric in metrics),
             "spinning in wait for another thread is left out":
             any(metric.spinning for metric in metrics)}
    return [note for note, applies in notes.items() if applies]


def more_is_better(metric: Metric) -> bool:
    return metric.key.endswith(MORE_IS_BETTER)


def across_boots(old: Figures, new: Figures, rules: Rules) -> tuple[Change, list[str]]:
    before, after, notes = disturbance.usable(old, new, rules.on_one_processor)
    down, up = after.slowdown, before.slowdown
    if more_is_better(new.metrics[0]):
        down, up = up, down
    found = change.across_boots(before.sample, after.sample, rules.cases)
    return change.widened(found, down, up), notes


def measure(old: Figures, new: Figures, rules: Rules) -> tuple[Change, list[str]]:
    """For figures that differ from run to run. Gives the change, and notes on its interval."""
    before, after = values(old.metrics), values(new.metrics)
    if old.metrics[0].source == "emulated":
        return change.unjudged(before, after, "emulated time says nothing about real speed. Judge "
                               "by --metric instructions, or measure with --on linux"), []
    if any(metric.doubtful for metric in old.metrics + new.metrics):
        return change.unjudged(before, after, "the clock's rate is doubtful"), []
    if min(len(before), len(after)) < change.BOOTS_NEEDED:
        allowance = threads.allowance(old.cases + new.cases, old.metrics + new.metrics)
        if allowance is not None:
            return change.within(before, after, allowance), []
        return change.unjudged(before, after, change.too_few(len(before), len(after))), []
    return across_boots(old, new, rules)


def by_change(metric: Metric, found: Change, limit: float | None,
              evidence: str = "boots") -> Outcome:
    if found.interval is None:
        status = Status.OK if limit is None else Status.BAD_INPUT
        return Outcome("no verdict", found.obstacle, status, metric, found)
    least, most = change.worsening(found.interval, more_is_better(metric))
    verdict, why = change.verdict(least, most), ""
    regressed = change.above(least, change.MARGIN if limit is None else limit)
    if limit is not None and change.above(most, limit):
        why = (f"worse by more than the limit of {100 * limit:g}%" if regressed else
               f"passed, but the interval reaches past {100 * limit:g}%: "
               f"more {evidence} would tell")
    return Outcome(verdict, why, Status.FAILED if regressed else Status.OK, metric, found)


def noted(outcome: Outcome, notes: list[str]) -> Outcome:
    return outcome._replace(notes=(*notes, *outcome.notes)) if notes else outcome


def by_figures(old: Figures, new: Figures, rules: Rules) -> Outcome:
    cases, before, after = old.cases + new.cases, old.metrics, new.metrics
    if obstacle := methods.obstacle(cases, after[0]):
        found = change.unjudged(values(before), values(after), obstacle)
        return Outcome("no verdict", obstacle, Status.OK, after[0], found)
    if any(metric.layouts for metric in before + after):
        found = layouts.paired(before, after)
        return by_change(after[0], found, rules.limit, "layouts")._replace(
            notes=("layout moves this count, so it is compared layout by layout",))
    if repeats(before) and repeats(after) and not threads.may_move(cases, after[0]):
        found = change.exactly(values(before)[0], values(after)[0])
        are_means = any(metric.repeats_exactly and not metric.exact for metric in before + after)
        return by_change(after[0], found, rules.limit)._replace(
            basis="means" if are_means else "exact")
    found, notes = measure(old, new, rules)
    return noted(by_change(after[0], found, rules.limit), notes)


def unanswered(verdict: str, why: str, rules: Rules) -> Outcome:
    return Outcome(verdict, why, Status.OK if rules.limit is None else Status.BAD_INPUT)


def judge(old: list[Case], new: list[Case], rules: Rules) -> Outcome:
    """`old` and `new` hold the case once per boot."""
    outcome = by_status(old, new, rules.limit is not None)
    if outcome:
        return outcome
    cases = old + new
    name = rules.metric or default_metric(cases)
    before, after = figures(old, name, "old"), figures(new, name, "new")
    if isinstance(before, str) or isinstance(after, str):
        return unanswered("absent", before if isinstance(before, str) else str(after), rules)
    sources = {metric.source: None for metric in before + after}
    if len(sources) > 1:
        return Outcome("refused", f"the figures for {name} have different sources: "
                       + " and ".join(sources), Status.BAD_INPUT)
    notes = []
    if unsettled := {"old" if case in old else "new": None for case in cases if case.unsettled}:
        notes.append(f"unsettled in {' and '.join(unsettled)}: {loops.UNSETTLED}")
    if any(metric.weighted is not None for metric in before + after):
        if all(map(methods.can_weigh, cases)):
            notes += weighing_notes(before + after)
            before, after = [*map(weighted, before)], [*map(weighted, after)]
        elif any(metric.has_string_weight for metric in before + after):
            notes.append("string instructions count once each, since one side has no weights")
    return noted(by_figures(Figures(old, before), Figures(new, after), rules), notes)
