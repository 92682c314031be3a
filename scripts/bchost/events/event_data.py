"""Reads a folder of event files: Intel's perfmon, or Linux's tools/perf/pmu-events."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..base.errors import BadInput
from .catalog import (ATOM, BIG, CORE_TYPE, WHOLE_ID, Encoding, Event, Numbering, Processors,
                      Table, bitmap, canonical, processors_named)

Row = dict[str, Any]

MAPFILE_PLACES = [".", "x86", "arch/x86", "pmu-events/arch/x86", "tools/perf/pmu-events/arch/x86"]
# For each field of an event-select register, its lowest bit and its width.
SELECT_FIELDS = {"EdgeDetect": (18, 1), "AnyThread": (21, 1), "Invert": (23, 1),
                 "CounterMask": (24, 8), "Equal": (36, 1), "UMaskExt": (40, 8)}
LONGEST_NAME = 159

# Older files number the fixed counters from 1, and one has a wrong number, so names come first.
FIXED_BY_NAME = {"INST_RETIRED.ANY": 0, "CPU_CLK_UNHALTED.CORE": 1, "CPU_CLK_UNHALTED.THREAD": 1,
                 "CPU_CLK_UNHALTED.THREAD_ANY": 1, "CPU_CLK_UNHALTED.REF": 2,
                 "CPU_CLK_UNHALTED.REF_TSC": 2}


class Source(NamedTuple):
    """An event file, or one of Linux's folders of them, with the processors that it is for."""

    path: Path
    processors: list[Processors]

    def files(self) -> list[Path]:
        return sorted(self.path.glob("*.json")) if self.path.is_dir() else [self.path]


def _numbers(row: Row, key: str, bits: int) -> list[int]:
    words = str(row.get(key) or "0").split(",")
    numbers = [int(word, 16 if "x" in word.lower() else 10) for word in words]
    if not all(0 <= number < 1 << bits for number in numbers):
        raise ValueError(f"{key} does not fit in {bits} bits")
    return numbers


def _fixed_counter(name: str, row: Row) -> int | None:
    """Some files give fixed counter n as counter 32 + n."""
    counter = str(row.get("Counter", ""))
    if "fixed" not in counter.lower() and not (counter.isdigit() and int(counter) >= 32):
        return None
    number = int(counter.split()[-1]) - (32 if counter.isdigit() else 0)
    if not 0 <= number < 16:
        raise ValueError(f"there is no fixed counter {number}")
    return FIXED_BY_NAME.get(name, number)


def _encoding(name: str, row: Row, numbering: Numbering) -> Encoding:
    event, umask = _numbers(row, "EventCode", 12)[0], _numbers(row, "UMask", 16)[0]
    config = event & 0xff | (event >> 8) << 32 | (umask & 0xff) << 8 | (umask >> 8) << 40
    for key, (shift, bits) in SELECT_FIELDS.items():
        config |= _numbers(row, key, bits)[0] << shift
    fixed = _fixed_counter(name, row)
    if fixed is not None:
        return Encoding(config & ~0xffff, fixed=fixed)
    msrs = _numbers(row, "MSRIndex", 32)
    filters = bitmap(numbering.filter_msrs.index(msr) for msr in msrs if msr)
    general, of_eight = (bitmap(_numbers(row, key, 4)) if row.get(key) else 0
                         for key in ("Counter", "CounterHTOff"))
    return Encoding(config, _numbers(row, "MSRValue", 64)[0] if filters else None, general,
                    of_eight, None, filters, row.get("TakenAlone") == "1")


def _event(row: Row, numbering: Numbering) -> Event:
    name = canonical(row["EventName"])
    if not re.fullmatch(rf"[!-~]{{1,{LONGEST_NAME}}}", name):
        raise ValueError(f"a name is up to {LONGEST_NAME} ASCII characters without spaces")
    about = " ".join(str(row.get("BriefDescription", "")).split())
    # Files write "null" or "0" where there are none.
    errata = ", ".join(re.findall(r"[A-Z]+\d+", str(row.get("Errata", ""))))
    return Event(name, _encoding(name, row, numbering)._replace(errata=errata), about)


def _uses_known_msrs(row: Row, numbering: Numbering) -> bool:
    """An event file must not be able to make the image write any MSR but the known filters."""
    return set(_numbers(row, "MSRIndex", 32)) <= {0, *numbering.filter_msrs}


def _core_events(path: Path, numbering: Numbering) -> Iterator[tuple[str, Event]]:
    """Yields each core event with its unit, which on a hybrid processor names the kind of core."""
    where = str(path)
    try:
        content = json.loads(path.read_bytes())
        for row in content.get("Events", []) if isinstance(content, dict) else content:
            if "EventName" in row and row.get("Unit", "cpu").startswith("cpu"):
                where = f"{path}: {row['EventName']}"
                if _uses_known_msrs(row, numbering):
                    yield row.get("Unit", "cpu"), _event(row, numbering)
    except (ValueError, TypeError, AttributeError) as error:
        raise BadInput(f"{where}: not valid event data: {error}") from error


def _kinds(units: set[str]) -> dict[str, tuple[int, int]]:
    """Maps Linux's units to a mask and value of CPUID leaf 0x1A. Only Arrow Lake has three."""
    atom = (WHOLE_ID, ATOM | 3) if "cpu_lowpower" in units else (CORE_TYPE, ATOM)
    return {"cpu_core": (CORE_TYPE, BIG), "cpu_atom": atom, "cpu_lowpower": (WHOLE_ID, ATOM | 2)}


def _tables(source: Source, numbering: Numbering) -> Iterator[Table]:
    by_unit: dict[str, list[Event]] = defaultdict(list)
    for path in source.files():
        for unit, event in _core_events(path, numbering):
            by_unit[unit].append(event)
    name, kinds = source.path.name.removesuffix("_core.json").lower(), _kinds(set(by_unit))
    for unit, events in by_unit.items():
        if unit == "cpu":
            yield Table(name, source.processors, events)
        elif unit in kinds:
            mask, value = kinds[unit]
            yield Table(f"{name}_{unit.removeprefix('cpu_')}",
                        [row._replace(core_mask=mask, core_id=value) for row in source.processors],
                        events)


def _find_mapfile(folder: Path) -> Path:
    if not folder.is_dir():
        raise BadInput(f"the event data {folder} is not a folder")
    for place in [*(folder / place for place in MAPFILE_PLACES), *folder.parents[:2]]:
        if (place / "mapfile.csv").is_file():
            return place / "mapfile.csv"
    raise BadInput(f"{folder} has no mapfile.csv, which says what processors its files are for; "
                   "give a copy of Intel's perfmon or of Linux's tools/perf/pmu-events")


def _mapfile_rows(mapfile: Path, numbering: Numbering) -> Iterator[tuple[Path, Processors]]:
    with mapfile.open(encoding="utf-8-sig", errors="replace", newline="") as lines:
        for number, row in enumerate(csv.reader(lines), 1):
            pattern, _, name, kind, core_type, native, *_ = [*map(str.strip, row), *[""] * 6]
            if kind not in ("core", "hybridcore") or pattern.startswith("#"):
                continue
            try:
                found = processors_named(pattern, numbering)
                if found and core_type:
                    core_id = int(core_type, 16) << 24 | int(native, 16)
                    found = found._replace(core_mask=WHOLE_ID, core_id=core_id & WHOLE_ID)
            except (ValueError, re.error) as error:
                raise BadInput(f"{mapfile}:{number}: `{pattern}` is not a processor") from error
            if found:
                yield mapfile.parent / name.lstrip("/"), found


def sources(folder: Path, numbering: Numbering) -> list[Source]:
    """What the folder holds of the files that its mapfile names."""
    folder = folder.resolve()
    mapfile = _find_mapfile(folder)
    found: dict[Path, list[Processors]] = defaultdict(list)
    claimed: dict[Processors, int] = defaultdict(int)
    for path, row in _mapfile_rows(mapfile, numbering):
        # The first row wins: Linux's Zen 2 is "family 17h", after the row for Zen 1.
        others = row._replace(models=0)
        if path.exists() and path.is_relative_to(folder):
            found[path].append(row._replace(models=row.models & ~claimed[others]))
        claimed[others] |= row.models
    if not found:
        raise BadInput(f"{folder} has none of the core event files that {mapfile} names")
    return [Source(*item) for item in found.items()]


def read(folder: Path, numbering: Numbering) -> list[Table]:
    tables = [table for source in sources(folder, numbering)
              for table in _tables(source, numbering)]
    if not tables:
        raise BadInput(f"the files in {folder} have no core events")
    return tables
