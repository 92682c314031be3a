"""Lays a comparison out for a terminal."""

import itertools

from ..views.table import GUTTER, add_rows
from ..views.text import WIDTH, Page, number
from .judge import Outcome

HEADINGS = ["old", "new", "change", "95% interval", "verdict"]
Row = tuple[str, Outcome]


def percent(ratio: float) -> str:
    return f"{100 * (ratio - 1):+.1f}%"


def cells(outcome: Outcome) -> list[str]:
    assert outcome.change
    old, new, ratio, interval, _ = outcome.change
    span = "none" if interval is None else "exact" if interval[0] == interval[1] \
        else "..".join(map(percent, interval))
    return [number(old), number(new), percent(ratio), span, outcome.verdict]


def add_table(page: Page, rows: list[Row]) -> None:
    table = [HEADINGS, *(cells(outcome) for _, outcome in rows)]
    widths = [max(map(len, column)) for column in zip(*table)]
    head, *lines = ("".join(GUTTER + text.rjust(width) for text, width in zip(row, widths))
                    for row in table)
    width = max(min(max(len(label) for label, _ in rows), WIDTH - len(head)), 0)
    page.row(" " * width + head, "faint")
    for (label, outcome), line in zip(rows, lines):
        add_rows(page, [label], [line], width, style(outcome))


def style(outcome: Outcome) -> str:
    return "bad" if outcome.status else "good" if outcome.verdict == "faster" else ""


def add_outcomes(page: Page, rows: list[Row]) -> None:
    by_metric: dict[str, list[Row]] = {}
    for label, outcome in rows:
        if outcome.metric:
            heading = f"{outcome.metric.label} ({outcome.metric.source})"
            by_metric.setdefault(heading, []).append((label, outcome))
    for heading, group in by_metric.items():
        page.gap()
        page.say(heading, "head")
        add_table(page, group)
    page.gap()
    explained = (row for row in rows if row[1].why)
    for (verdict, why), alike in itertools.groupby(explained, lambda row: row[1][:2]):
        labels, outcomes = zip(*alike)
        who = "every case" if 1 < len(labels) == len(rows) else ", ".join(labels)
        page.say(f"{who}: {verdict}: {why}", style(outcomes[0]))
