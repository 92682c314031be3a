"""Which case of the old side is which of the new one."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from ..results import Case
from .judge import default_metric
from .sides import Key, Side

Boots = list[Case]  # One case, once for each boot.

BY_COST = "several cases have this name and nothing else tells them apart, so they pair by cost"
AMBIGUOUS = ("the sides have different numbers of cases of this name, and nothing else tells them "
             "apart; give each a name of its own")


class Pair(NamedTuple):
    key: Key
    old: Boots
    new: Boots
    function: str = ""  # What tells it from other cases of the same name.
    note: str = ""
    obstacle: str = ""  # Why its counterpart is unknown.


def note_of(boots: Boots, key: str) -> str:
    """A boot in which the machine went down leaves no notes."""
    return next((str(case.facts["notes"][key]) for case in boots
                 if key in case.facts.get("notes", {})), "")


def by_cost(key: Key, old: list[Boots], new: list[Boots], function: str) -> Iterator[Pair]:
    """If any way of pairing the cases shows no regression, this one shows none."""
    metric = default_metric([case for boots in old + new for case in boots if case.metrics])
    old, new = (sorted(side, key=lambda boots: sum(case.value(metric) or 0 for case in boots))
                for side in (old, new))
    # One registration may list an argument twice, and those cases are interchangeable.
    differ = any(len({note_of(boots, "family_index") for boots in side}) > 1 for side in (old, new))
    if old and new and differ and len(old) != len(new):
        yield Pair(key, sum(old, []), sum(new, []), function, obstacle=AMBIGUOUS)
        return
    for before, after in itertools.zip_longest(old, new):
        yield Pair(key, before or [], after or [], function, BY_COST * bool(old and new and differ))


def of_one_name(key: Key, old: list[Boots], new: list[Boots]) -> Iterator[Pair]:
    """Google Benchmark lets names repeat. Such cases match by the function that they run."""
    before: dict[str, list[Boots]] = {}
    after: dict[str, list[Boots]] = {}
    for functions, side in (before, old), (after, new):
        for boots in side:
            functions.setdefault(note_of(boots, "function"), []).append(boots)
    for function in [function for function in before if function in after]:
        yield from by_cost(key, before.pop(function), after.pop(function), function)
    if before and after:  # A function was renamed, or one side's release did not record it.
        yield from by_cost(key, sum(before.values(), []), sum(after.values(), []), "")
        return
    for function in before | after:
        yield from by_cost(key, before.get(function, []), after.get(function, []), function)


def pairs(old: Side, new: Side, keys: list[Key]) -> Iterator[Pair]:
    for key in keys:
        before, after = old.cases.get(key, []), new.cases.get(key, [])
        if len(before) > 1 or len(after) > 1:
            yield from of_one_name(key, before, after)
        else:
            yield Pair(key, before[0] if before else [], after[0] if after else [])
