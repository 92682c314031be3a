"""Says where each case changed, if both sides have call stacks for the judged figure."""

import functools
from collections.abc import Callable

from ..annotate.frames import Frame
from ..base import collector
from ..results import Metric
from ..views.sheet import Writer
from ..views.text import counted
from . import causes, difference
from .difference import Source
from .report import Row, figure

MOST_CASES = 20  # GitHub takes a comment of up to 65,536 characters.
MOST_SEARCHED = 2000  # To see whether a case has stacks, its whole line must be read again.

# Adds a flame graph, given its unit and its boxes.
Draw = Callable[[str, list[tuple[Frame, int, tuple[float, ...]]]], None]


def _urgency(row: Row) -> tuple[int, bool, float]:
    assert row.changed
    return -row.summary.status, row.summary.verdict != "slower", -abs(row.changed[1].ratio - 1)


def _has_stacks(row: Row) -> bool:
    assert row.changed and row.pair
    return all(any(difference.event_of(case, row.changed[0]) for case in boots)
               for boots in (row.pair.old, row.pair.new))


def _signed(metric: Metric, amount: float) -> str:
    return f"{'-' if amount < 0 else '+'}{figure(abs(amount), metric)}"


@collector.paused()
def _add_case(page: Writer, row: Row, sources: tuple[Source, Source], draw: Draw | None) -> None:
    assert row.changed and row.pair
    pair, (metric, found) = row.pair, row.changed
    write = functools.partial(_signed, metric)
    root = difference.tree(pair.old, pair.new, sources, metric, (found.old, found.new))
    lines = causes.lines(root, found.new - found.old, write)
    page.say(f"{row.label}: {metric.label} changed by {write(found.new - found.old)}"
             + ", shared out by samples" * bool(root.total.variance), "head")
    if lines:
        page.quote("\n".join(lines))
    else:
        page.say("No function stands out.")
    if draw and root.width:
        draw(metric.key, [(node.frame, depth, (node.width, node.total.old, node.total.new))
                          for node, depth in root.walk() if node.width])


def add_explanations(page: Writer, rows: list[Row], sources: tuple[Source, Source],
                     draw: Draw | None) -> None:
    """Cases that fail come first, and then those that changed most."""
    explained = 0
    changed = sorted((row for row in rows if row.changed), key=_urgency)
    for row in filter(_has_stacks, changed[:MOST_SEARCHED]):
        page.gap()
        if explained == MOST_CASES:
            page.say(f"Only {MOST_CASES} of the {counted(len(changed), 'case')} that changed are "
                     "explained; --select chooses others.")
            return
        try:
            _add_case(page, row, sources, draw)
        except difference.NoProgram as error:
            page.say(f"note: no change can be traced to its functions, since {error}", "warn")
            return
        explained += 1
