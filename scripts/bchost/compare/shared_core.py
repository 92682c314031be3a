"""In which rounds another thread shared the core, as the test loop of each round shows.

The test loop has a level: its cycles per step. That is constant while it has the core to itself,
at a value that depends on the processor, so only a comparison with other rounds shows sharing.
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..results import Case, Metric

QUIET = 1.03  # A round's level may be so many times the lowest.
LEAST_ROUNDS = 3
ROUNDS_FOR_SPREAD = 30
# Sharing slowed one kernel by 5% at one time and by 25% at another. Two shared sides of one build
# differed by less than three times the spread of their rounds, from first decile to last.
TIMES_SEEN = 5
TIMES_SPREAD = 3
# The median of n values lies within so many of their interquartile ranges, over the root of n,
# about 95 times in 100 (McGill, Tukey and Larsen, 1978).
NOTCH = 1.57


class Rounds(NamedTuple):
    """Those of one boot."""

    case: Case
    metric: Metric
    levels: list[float]  # Empty if the test loop tells nothing about other threads.
    figures: Sequence[float]


class Boot(NamedTuple):
    case: Case
    metric: Metric  # From the quiet rounds alone, if there are enough of them.
    is_shared: bool  # Whether there are too few.
    left_out: int = 0  # How many rounds `metric` lacks.
    shared_rounds: tuple[float, ...] = ()  # The figure in each.


def shares_its_own_core(case: Case) -> bool:
    threads = case.facts.get("threads", []) + case.facts.get("own_threads", [])
    cores = [thread["core"] for thread in threads if "core" in thread]
    return len(set(cores)) < len(cores)


def read(case: Case, metric: Metric) -> Rounds:
    """Both lists are taken together, so that the case's line is decoded once."""
    levels = [] if shares_its_own_core(case) else case.test_loop
    return Rounds(case, metric, levels, metric.rounds[:] if levels else ())


def lowest_level(boots: list[Rounds]) -> float:
    """A few rounds of one boot can show it, or else the brief pauses that most boots saw.

    A level can be misread, so neither one round nor one boot's pauses decide. None is below 1.
    """
    in_rounds = [sorted(boot.levels)[:LEAST_ROUNDS][-1] for boot in boots]
    in_pauses = [statistics.median(boot.levels) / (1 + (boot.case.shared_core or 0))
                 for boot in boots]
    return max(min(*in_rounds, statistics.median(in_pauses)), 1)


def of_rounds(metric: Metric, rounds: list[float]) -> Metric:
    low, middle, high = statistics.quantiles(rounds, n=4)
    error = NOTCH * (high - low) / math.sqrt(len(rounds))
    return replace(metric, value=middle, ci=(middle - error, middle + error))


def by_levels(boot: Rounds, lowest: float | None) -> Boot:
    """Without a `lowest` level of all boots, this one's own serves."""
    case, metric, levels, rounds = boot
    if not levels:
        return Boot(case, metric, case.shared_core is not None and not shares_its_own_core(case))
    limit = QUIET * (lowest or lowest_level([boot]))
    if len(rounds) != len(levels):  # The figure is missing from some, and it is unknown which.
        return Boot(case, metric, statistics.median(levels) > limit)
    quiet = [value for value, level in zip(rounds, levels) if level <= limit]
    shared = tuple(value for value, level in zip(rounds, levels) if level > limit)
    if not shared or len(quiet) < LEAST_ROUNDS:
        return Boot(case, metric, len(shared) > len(quiet), shared_rounds=shared)
    return Boot(case, of_rounds(metric, quiet), False, len(shared), shared)


def boots_of(cases: list[Case], metrics: list[Metric], on_one_processor: bool) -> list[Boot]:
    """For the boots of both sides, since those of one side may all have been shared."""
    boots = [*map(read, cases, metrics)]
    known = [boot for boot in boots if boot.levels]
    lowest = lowest_level(known) if known and on_one_processor else None
    return [by_levels(boot, lowest) for boot in boots]


def shared_rounds(boots: list[Boot]) -> list[float]:
    return [value for boot in boots for value in boot.shared_rounds]


def apart(*figures: float) -> float:
    return max(figures) / min(figures) - 1 if min(figures) > 0 else math.inf


def most_effect(boots: list[Boot], others: list[Boot]) -> float:
    """The share by which sharing may have slowed `boots`, all of them shared, more than `others`.

    If the code did not change, the other side's rounds show what sharing does to it. If those were
    all shared too, the spread shows it, since the other thread's work varies.
    """
    quiet = [boot.metric.value or 0 for boot in others if not boot.is_shared]
    ours, theirs = shared_rounds(boots), shared_rounds(others)
    if quiet and len(theirs) >= LEAST_ROUNDS:
        return TIMES_SEEN * apart(statistics.median(quiet), statistics.median(theirs))
    if not quiet and min(len(ours), len(theirs)) >= ROUNDS_FOR_SPREAD:
        return TIMES_SPREAD * max(apart(*statistics.quantiles(side, n=10))
                                  for side in (ours, theirs))
    return math.inf
