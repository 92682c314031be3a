"""Events and the processors that have them, whatever the source."""

import functools
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

ALL_STEPPINGS = 0xffff
CORE_TYPE, WHOLE_ID = 0xff000000, 0xffffffff
ATOM, BIG = 0x20000000, 0x40000000


class Numbering(NamedTuple):
    """The numbers that pmu/ gives to makers and filter MSRs, which the table must use too."""

    makers: dict[str, int]  # The value of enum pmu_maker for each of CPUID's vendor strings.
    filter_msrs: list[int]  # The MSR of each value of enum pmu_filter.

    @classmethod
    def load(cls, parts: Path) -> "Numbering":
        return cls(**json.loads((parts / "numbering.json").read_bytes()))


class Encoding(NamedTuple):
    config: int
    filter: int | None = None
    counters: int = 0  # A bitmap of general counters; 0 leaves it to the rules in pmu/.
    counters_of_eight: int = 0  # The same, on a core that has eight without Hyper-Threading.
    fixed: int | None = None
    filters: int = 0  # A bitmap over Numbering.filter_msrs; 0 leaves it to the rules in pmu/.
    alone: bool = False
    errata: str = ""  # The IDs of the vendor's errata that affect it.


class Event(NamedTuple):
    name: str
    encoding: Encoding
    about: str


class Processors(NamedTuple):
    maker: int
    family: int
    models: int  # A bitmap.
    steppings: int = ALL_STEPPINGS
    core_mask: int = 0  # The bits of CPUID leaf 0x1A that tell the kind of core.
    core_id: int = 0  # The value that those bits must have.

    def include(self, maker: int, family: int, models: int, core_id: int) -> bool:
        return ((maker, family) == (self.maker, self.family) and bool(models & self.models)
                and core_id & self.core_mask == self.core_id)


class Table(NamedTuple):
    name: str
    processors: list[Processors]
    events: list[Event]


def canonical(name: str) -> str:
    return name.upper().replace(":", ".")


def bitmap(bits: Iterable[int]) -> int:
    return sum(1 << bit for bit in set(bits))


@functools.cache
def _matching(expression: str, count: int) -> int:
    """A bitmap of the numbers below `count` that match the expression when written in hex."""
    matches = re.compile(expression, re.IGNORECASE).fullmatch
    return bitmap(n for n in range(count) if matches(f"{n:X}") or matches(f"{n:02X}"))


def processors_named(pattern: str, numbering: Numbering) -> Processors | None:
    """Reads the pattern of a mapfile.csv, such as GenuineIntel-6-55-[01234]."""
    vendor, family, rest = pattern.replace("[:xdigit:]", "0-9A-F").split("-", 2)
    if vendor not in numbering.makers:
        return None
    if not 0 <= int(family) < 256:
        raise ValueError("no such family")
    model, *stepping = re.split(r"-(?![^[]*])", rest)
    return Processors(numbering.makers[vendor], int(family), _matching(model, 256),
                      _matching(stepping[0], 16) if stepping else ALL_STEPPINGS)


def save(tables: list[Table], path: Path) -> None:
    path.write_text(json.dumps(tables, separators=(",", ":")))


def load(path: Path) -> list[Table]:
    return [Table(name, [Processors(*row) for row in processors],
                  [Event(event, Encoding(*encoding), about) for event, encoding, about in events])
            for name, processors, events in json.loads(path.read_bytes())]
