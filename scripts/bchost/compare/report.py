"""Lays a comparison out, for a terminal, as Markdown or as a page."""

import collections
import functools
import itertools
from typing import NamedTuple

from ..base.errors import Status
from ..results import Metric
from ..views import scale
from ..views.sheet import Cell, Column, Sheet, Writer
from ..views.text import full
from .change import Change
from .judge import Outcome
from .pairing import Pair

COLUMNS = "old", "new", "change", "95% interval", "verdict"


class Summary(NamedTuple):
    """An outcome without its figures. Most rows of a large run share one."""

    verdict: str
    why: str
    status: Status
    remarks: tuple[str, ...]  # Each begins with its kind, such as "note:".
    heading: str  # Of its table. A case without figures is in none.
    has_interval: bool
    is_statistical: bool

    @property
    def style(self) -> str:
        return "bad" if self.status else "good" if self.verdict == "faster" else ""


class Row(NamedTuple):
    label: str
    summary: Summary
    cells: tuple[str, ...] = ()  # In the order of COLUMNS.
    changed: tuple[Metric, Change] | None = None  # Only if there is a change to explain,
    pair: Pair | None = None  # as are its cases.


def percent(ratio: float) -> str:
    return f"{100 * (ratio - 1):+.1f}%"


def figure(value: float, metric: Metric) -> str:
    """A count keeps all its digits, since a small change in it is a real one."""
    return full(value) if metric.repeats_exactly else scale.of_metric(metric, value)


def cells(outcome: Outcome) -> tuple[str, ...]:
    if not (outcome.change and outcome.metric):
        return ()
    old, new, ratio, interval = outcome.change[:4]
    span = "none" if interval is None else outcome.basis or "..".join(map(percent, interval))
    return (figure(old, outcome.metric), figure(new, outcome.metric), percent(ratio), span,
            outcome.verdict)


def sheet(rows: list[Row]) -> Sheet:
    styles, cell = [row.summary.style for row in rows], functools.lru_cache(4096)(Cell)
    columns = [Column(name, "", [*map(cell, texts, itertools.repeat(""), styles)],
                      is_text=name == "verdict")
               for name, texts in zip(COLUMNS, zip(*[row.cells for row in rows]))]
    return Sheet([row.label for row in rows], columns)


def add_tables(page: Writer, rows: list[Row]) -> None:
    by_heading: dict[str, list[Row]] = {}
    for row in rows:
        if row.cells:
            by_heading.setdefault(row.summary.heading, []).append(row)
    for heading, group in by_heading.items():
        page.gap()
        page.say(heading, "head")
        page.table(sheet(group))
    if (cases := sum(row.summary.is_statistical for row in rows)) > 1:
        page.gap()
        page.say(f"The intervals are widened so that all {cases} hold together 95 times in 100.")


def add_reasons(page: Writer, rows: list[Row]) -> None:
    """Each is given once, after the names of the cases that it holds for."""
    labels: dict[tuple[str, str], list[str]] = {}
    for label, summary, *_ in rows:
        if summary.why:
            said = f"{summary.verdict}: {summary.why}"
            labels.setdefault((said, summary.style), []).append(label)
        for remark in summary.remarks:
            labels.setdefault((remark, "warn"), []).append(label)
    page.gap()
    for (sentence, tone), names in labels.items():
        page.say(f"{'every case' if 1 < len(names) == len(rows) else ', '.join(names)}: {sentence}",
                 tone)


def add_conclusion(page: Writer, rows: list[Row]) -> Status:
    outcomes = [row.summary for row in rows]
    status = max((outcome.status for outcome in outcomes), default=Status.OK)
    judged = sum(outcome.has_interval for outcome in outcomes)
    unsure = sum(outcome.verdict == "inconclusive" for outcome in outcomes)
    tone = "bad" if status else "warn"
    if status == Status.FAILED:
        conclusion = "FAILED"
    elif not any(row.cells for row in rows):
        status, conclusion, tone = Status.BAD_INPUT, "nothing could be compared", "bad"
    elif not judged:
        conclusion = "nothing could be judged"
    elif status:
        conclusion = "not every case could be judged"
    elif unsure == judged:
        conclusion = "too noisy to judge; more boots (run --repeat N) narrow the intervals"
    elif judged - unsure < len(rows):
        conclusion = f"no regression in the {judged - unsure} of {len(rows)} that could be judged"
    elif any(outcome.verdict == "slower" for outcome in outcomes):
        conclusion = "no regression beyond the limit"
    else:
        conclusion, tone = "no regression found", "good"
    counts = collections.Counter(outcome.verdict for outcome in outcomes)
    page.gap()
    page.say(", ".join(f"{count} {verdict}" for verdict, count in counts.items())
             + f": {conclusion}", tone)
    return status
