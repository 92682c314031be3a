"""Adds up executions and samples by function."""

import difflib
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from ..base.errors import BadInput
from ..results.program import Place
from .modules import KERNEL_PREFIX, Function

HARNESS_FILE = re.compile(r"(\./)*bench/(engine|gbench|linux)/")  # Users' files have whole paths.


@dataclass
class Total:
    function: Function
    instructions: float = 0  # Per iteration.
    samples: int = 0
    place: Place | None = None

    @property
    def is_harness(self) -> bool:
        if self.place:
            return bool(HARNESS_FILE.match(self.place.file))
        symbol = self.function.symbol
        return symbol.startswith("bc_") and not KERNEL_PREFIX.match(symbol)


def by_function(function_at: Callable[[int], Function], executions: dict[int, float],
                samples: Counter[int]) -> list[Total]:
    totals: dict[Function, Total] = {}
    for address in sorted({*executions, *samples}):
        function = function_at(address)
        total = totals.setdefault(function, Total(function))
        total.instructions += executions.get(address, 0)
        total.samples += samples[address]
    return list(totals.values())


def named(totals: list[Total], name: str) -> set[Function]:
    """The functions of exactly this name or, if there are none, those that have it in theirs."""
    functions = [total.function for total in totals]
    found = {each for each in functions if name in (each.name, each.full_name)} \
        or {each for each in functions if name in each.name}
    if not found:
        names = list(dict.fromkeys(each.name for each in functions))
        near = difflib.get_close_matches(name, names) or names[:5]
        raise BadInput(f"no function {name} was seen to run; it may have been inlined"
                       + (f". These ran: {', '.join(near)}" if near else ""))
    return found
