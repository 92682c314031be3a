"""Events and the processors that have them, whatever the source."""

import functools
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

# As enum pmu_maker and enum pmu_filter number them.
MAKERS = {"GenuineIntel": 1, "AuthenticAMD": 2, "HygonGenuine": 3, "CentaurHauls": 4}
FILTER_MSRS = [0x1a6, 0x1a7, 0x3f6, 0x3f7, 0x3e0, 0x3e1, 0x3e2, 0x3e3]

ALL_STEPPINGS = 0xffff
CORE_TYPE, WHOLE_ID = 0xff000000, 0xffffffff
ATOM, BIG = 0x20000000, 0x40000000


class Encoding(NamedTuple):
    config: int
    filter: int | None = None
    counters: int = 0  # A bitmap of general counters; 0 leaves it to the rules in pmu/.
    counters_of_eight: int = 0  # The same, on a core that has eight without Hyper-Threading.
    fixed: int | None = None
    filters: int = 0  # A bitmap over FILTER_MSRS; 0 leaves it to the rules in pmu/.
    alone: bool = False


class Event(NamedTuple):
    name: str
    encoding: Encoding
    about: str


class Processors(NamedTuple):
    maker: int
    family: int
    models: int  # A bitmap.
    steppings: int = ALL_STEPPINGS
    core_mask: int = 0  # The bits of CPUID leaf 0x1A that matter,
    core_id: int = 0  # and their value.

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
def processors_named(pattern: str) -> Processors | None:
    """Reads the pattern of a mapfile.csv, such as GenuineIntel-6-55-[01234]."""
    vendor, family, rest = pattern.replace("[:xdigit:]", "0-9A-F").split("-", 2)
    if vendor not in MAKERS:
        return None
    if not 0 <= int(family) < 256:
        raise ValueError("no such family")
    model, *stepping = re.split(r"-(?![^[]*])", rest)

    def matching(expression: str, count: int) -> int:
        matches = re.compile(expression, re.IGNORECASE).fullmatch
        return bitmap(n for n in range(count) if matches(f"{n:X}") or matches(f"{n:02X}"))

    return Processors(MAKERS[vendor], int(family), matching(model, 256),
                      matching(stepping[0], 16) if stepping else ALL_STEPPINGS)


def save(tables: list[Table], path: Path) -> None:
    path.write_text(json.dumps(tables, separators=(",", ":")))


def load(path: Path) -> list[Table]:
    return [Table(name, [Processors(*row) for row in processors],
                  [Event(event, Encoding(*encoding), about) for event, encoding, about in events])
            for name, processors, events in json.loads(path.read_bytes())]
