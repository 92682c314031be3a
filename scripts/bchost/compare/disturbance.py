"""What a case's own record says about other work on the machine, and what follows for a verdict.

Runs that are made one after another often meet the same disturbance. They then agree with each
other and are all wrong, which the spread between them cannot show.
"""

import statistics
from typing import NamedTuple

from ..results import Case, Metric
from . import shared_core
from .change import BOOTS_NEEDED, Sample
from .shared_core import Boot

SLOWDOWN = 2  # How many times too slow a side with no quiet boot may be: it had half of the core.
SPEEDS = ("cycles", "ticks", "ns", "_ns", "ipc", "_per_cycle", "_per_second")
STANDARD_ERRORS = 4  # About so many make up the width of a 95% interval.
ROUNDS_LEFT_OUT = "the rounds in which another thread shared the core are left out"


class Figures(NamedTuple):
    """One side's boots of a case, and the judged figure of each."""

    cases: list[Case]
    metrics: list[Metric]


class Boots(NamedTuple):
    """Those of one side that a verdict rests on."""

    sample: Sample
    slowdown: float = 1  # The most by which disturbance may have made their mean worse.
    note: str = ""


def is_speed(metric: Metric) -> bool:
    return any(metric.key.endswith(word) if word[0] == "_" else metric.key == word
               for word in SPEEDS)


def was_hot_or_uneven(boot: Boot, side: list[Boot]) -> bool:
    """A loop that is even in another boot of the same build was made uneven from outside."""
    return bool(boot.case.facts.get("sensors", {}).get("throttled")
                or boot.case.uneven and any(other.case.method.get("even") for other in side))


def sample(metrics: list[Metric]) -> Sample:
    """Boots cannot be more alike than their own rounds allow, except by luck."""
    errors = [(metric.ci[1] - metric.ci[0]) / metric.value / STANDARD_ERRORS
              if metric.ci and metric.value else 0 for metric in metrics]
    return Sample([metric.value or 0 for metric in metrics],
                  statistics.fmean(error ** 2 for error in errors))


def most_slowdown(boots: list[Boot], others: list[Boot]) -> float:
    if any(was_hot_or_uneven(boot, boots) for boot in boots):
        return SLOWDOWN
    return min(1 + shared_core.most_effect(boots, others), SLOWDOWN)


def of_side(boots: list[Boot], others: list[Boot], side: str) -> Boots:
    metrics = [boot.metric for boot in boots]
    quiet = [boot.metric for boot in boots
             if not boot.is_shared and not was_hot_or_uneven(boot, boots)]
    if len(quiet) == len(metrics):
        return Boots(sample(metrics))
    if len(quiet) >= BOOTS_NEEDED:
        return Boots(sample(quiet), note=f"the disturbed boots of {side} are left out")
    if quiet:  # Too few for an interval, but they show how much the disturbance mattered.
        means = [statistics.fmean(sample(some).values) for some in (quiet, metrics)]
        return Boots(sample(metrics), max(means) / min(means) if min(means) > 0 else 1)
    slowdown = most_slowdown(boots, others)
    allowance = f"taking {SLOWDOWN} times as long as it should" if slowdown == SLOWDOWN else \
        "having been slowed more than the other side"
    return Boots(sample(metrics), slowdown, f"every boot of {side} was disturbed, so the interval "
                 f"allows for its {allowance}; measure it again")


def usable(old: Figures, new: Figures, on_one_processor: bool) -> tuple[Boots, Boots, list[str]]:
    """Gives what the verdict rests on for each side, and notes on that."""
    if not is_speed(new.metrics[0]):
        return Boots(sample(old.metrics)), Boots(sample(new.metrics)), []
    boots = shared_core.boots_of(old.cases + new.cases, old.metrics + new.metrics, on_one_processor)
    earlier, later = boots[:len(old.cases)], boots[len(old.cases):]
    before, after = of_side(earlier, later, "old"), of_side(later, earlier, "new")
    notes = [ROUNDS_LEFT_OUT * any(boot.left_out for boot in boots), before.note, after.note]
    return before, after, [*filter(None, notes)]
