"""Judges every pair of cases. A large run is shared out among the machine's cores."""

import functools
import os
import signal
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..base import signals
from ..base.errors import Status
from ..views import describe
from . import caveats, pairing, report
from .judge import Outcome, Rules, judge, unanswered
from .sides import Key, Side

BATCH_KEYS = 2000
MOST_WORKERS = 4


class Task(NamedTuple):
    old: Side
    new: Side
    keys: list[Key]
    names_jobs: bool


_tasks: list[Task] = []  # The one in hand. Workers inherit it, since it is too large to send.
_summary = functools.lru_cache(maxsize=256)(report.Summary)


def _outcome_of(pair: pairing.Pair, rules: Rules) -> Outcome:
    if pair.obstacle and not any(case.failed for case in pair.new):
        return unanswered("no verdict", pair.obstacle, rules)
    return judge(pair.old, pair.new, rules)


def _remarks(pair: pairing.Pair, outcome: Outcome) -> tuple[str, ...]:
    notes = [pair.note] if pair.note else []
    old, new = [case.facts for case in pair.old], [case.facts for case in pair.new]
    if any(case.shared_core is not None for case in pair.old + pair.new):
        notes.append("another thread shared the core in some boot")
    if outcome.change:
        notes += caveats.of_case(pair.old[-1], pair.new[-1], outcome)
    return (*map("note: ".__add__, notes), *caveats.warnings(old, new))


def _row_of(pair: pairing.Pair, outcome: Outcome, with_job: bool) -> report.Row:
    job, _, _, cpu = pair.key
    verdict, why, status, metric, change = outcome[:5]
    label = describe.label((pair.old or pair.new)[0], cpu is not None)
    label = f"[{job}] {label}" if with_job else label
    label = f"{label} ({pair.function})" if pair.function else label
    summary = _summary(verdict, why, status, _remarks(pair, outcome),
                       f"{metric.label} ({metric.source})" if metric else "",
                       bool(change and change.interval), bool(change and change.from_boots))
    changed = None
    if metric and change and (verdict in ("slower", "faster") or status == Status.FAILED):
        # Its rounds lie in an open file, which a worker cannot send.
        changed = replace(metric, rounds=(0,) * bool(metric.rounds)), change
    return report.Row(label, summary, report.cells(outcome), changed)


def _judge_batch(rules: Rules, start: int) -> list[report.Row]:
    old, new, keys, names_jobs = _tasks[-1]
    rows = []
    for pair in pairing.pairs(old, new, keys[start:start + BATCH_KEYS]):
        rows.append(_row_of(pair, _outcome_of(pair, rules), names_jobs))
        for case in pair.old + pair.new:
            case.forget_details()
    return rows


def _end_quietly() -> None:
    for ending in signals.ENDINGS:
        signal.signal(ending, signal.SIG_DFL)


def _judge_batches(rules: Rules, starts: Sequence[int]) -> dict[int, list[report.Row]]:
    work = functools.partial(_judge_batch, rules)
    workers = min(len(starts), len(os.sched_getaffinity(0)), MOST_WORKERS)
    if workers < 2:
        return dict(zip(starts, map(work, starts)))
    import multiprocessing  # Only a large run is worth the time that these imports take.
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _end_quietly) as pool:
        return dict(zip(starts, pool.map(work, starts)))


def judge_all(old: Side, new: Side, keys: list[Key], rules: Rules) -> list[report.Row]:
    _tasks.append(Task(old, new, keys, len({key[0] for key in keys}) > 1))
    try:
        batches = _judge_batches(rules, range(0, len(keys), BATCH_KEYS))
        # Only now is it known how many cases could fail by luck, and each interval depends on that.
        statistical = {start: sum(row.summary.is_statistical for row in rows)
                       for start, rows in batches.items()}
        if (cases := sum(statistical.values())) > 1:
            batches |= _judge_batches(rules._replace(cases=cases),
                                      [start for start in batches if statistical[start]])
    finally:
        _tasks.pop()
    for start, rows in batches.items():
        if any(row.changed for row in rows):
            pairs = pairing.pairs(old, new, keys[start:start + BATCH_KEYS])
            rows[:] = [row._replace(pair=pair) if row.changed else row
                       for row, pair in zip(rows, pairs)]
    return [row for rows in batches.values() for row in rows]
