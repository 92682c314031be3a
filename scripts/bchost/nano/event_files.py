"""Reads nanoBench's files of events and of MSRs."""

import functools
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import BadInput
from .options import read_lines

MOST_EVENTS = 2000
MOST_WRITES = 10
LONGEST_EVENT = 159
PLAIN_NAME = re.compile(r"[\w.:-]+", re.ASCII)
FIRST_FIXED = 32  # Intel's files number the fixed counters from here.
COUNTERS = 16
UINT64_MAX = 2**64 - 1

# Each modifier's term in a raw event.
SWITCHES = {"INV": "inv", "EDG": "edge", "AnyT": "any", "TakenAlone": "alone"}
FILTERS = {"MSR_RSP0": "msr_1a6", "MSR_RSP1": "msr_1a7", "MSR_3F6H": "msr_3f6", "MSR_PF": "msr_3f7"}
LIMITS = {"CMSK": 0xff, "CTR": FIRST_FIXED + COUNTERS - 1, **dict.fromkeys(FILTERS, UINT64_MAX)}
SPELLINGS = {name.upper(): name for name in (*SWITCHES, *LIMITS)}

# If a line sets several filters, its event and umask decide which one applies.
OBEYED = [(r"B7\.02|BB\...|2B\...", "MSR_RSP1"), (r"B7\...|2A\...", "MSR_RSP0"),
          (r"CD\...|D0\...|0B\.10", "MSR_3F6H"), (r"C6\...|AD\.40|C2\.04", "MSR_PF")]


@dataclass(frozen=True)
class Event:
    name: str
    text: str  # As BC_EVENTS takes it. In lower case it is the key of its metric.
    writes: str = ""  # For an MSR that needs some, as BC_MSR_EVENT takes them.

    @property
    def key(self) -> str:
        return self.text.lower()


def _hex(text: str, what: str, most: int) -> int:
    found = re.fullmatch(r"(?:0x)?([0-9a-f]+)h?", text, re.IGNORECASE)
    if not found or int(found[1], 16) > most:
        raise BadInput(f"the {what} '{text}' is not a hex number up to {most:X}")
    return int(found[1], 16)


def _as_in_c(text: str, what: str, most: int) -> int:
    for pattern, base in ("0x[0-9a-f]+", 16), ("0[0-7]*", 8), ("[1-9][0-9]{0,20}", 10):
        if re.fullmatch(pattern, text, re.IGNORECASE) and int(text, base) <= most:
            return int(text, base)
    raise BadInput(f"{what} needs a number up to {most:#x}, written as in C, not '{text}'")


def _modifiers(words: list[str]) -> dict[str, int]:
    found: dict[str, int] = {}
    for word in words:
        spelt, equals, value = word.partition("=")
        name = SPELLINGS.get(spelt.upper())
        if name is None or (name in SWITCHES and equals):
            raise BadInput(f"unknown modifier '{word}'; there are {', '.join(SPELLINGS.values())}")
        number = _as_in_c(value, name, LIMITS[name]) if name in LIMITS else 1
        if found.setdefault(name, number) != number:
            raise BadInput(f"{name} has two values")
    return found


def _filter_terms(code: str, modifiers: dict[str, int]) -> list[str]:
    given = [name for name in FILTERS if name in modifiers]
    if len(given) > 1:
        obeyed = next((name for pattern, name in OBEYED if re.fullmatch(pattern, code)), "")
        if obeyed not in given:
            raise BadInput(f"an event obeys one filter, and this has {' and '.join(given)}")
        given = [obeyed]
    return [f"{FILTERS[name]}={modifiers[name]:#x}" for name in given]


def _counter_term(number: int) -> str:
    if COUNTERS <= number < FIRST_FIXED:
        raise BadInput(f"CTR={number} is no counter: general ones are 0 to {COUNTERS - 1}, "
                       f"and fixed ones start at {FIRST_FIXED}")
    return f"counter={number}" if number < COUNTERS else f"fixed={number - FIRST_FIXED}"


def _event(line: str) -> Event:
    specification, *name = line.split(None, 1)
    if "." not in specification:
        raise BadInput(f"'{specification}' is not EVENT.UMASK, as in C0.00")
    event_text, umask_text, *words = specification.split(".")
    event, umask = _hex(event_text, "event", 0xfff), _hex(umask_text, "umask", 0xff)
    modifiers = _modifiers(words)
    terms = [f"event={event:#x}", f"umask={umask:#x}"]
    terms += [f"cmask={modifiers['CMSK']}"] if modifiers.get("CMSK") else []
    terms += [term for switch, term in SWITCHES.items() if switch in modifiers]
    terms += [_counter_term(modifiers["CTR"])] if "CTR" in modifiers else []
    terms += _filter_terms(f"{event:02X}.{umask:02X}", modifiers)
    raw = f"cpu/{','.join(terms)}"
    # Where a raw event can carry the name, the other views show it too.
    labelled = f"{raw},name={name[0]}/" if name and PLAIN_NAME.fullmatch(name[0]) else ""
    return Event(name[0] if name else specification,
                 labelled if 0 < len(labelled) <= LONGEST_EVENT else f"{raw}/")


def _address(word: str) -> str:
    if not word.lower().startswith("msr_"):
        raise BadInput(f"'{word}' is not an MSR, as in msr_611")
    return f"{_hex(word[len('msr_'):], 'address', 2**32 - 1):#x}"


def _write(word: str) -> str:
    address, _, value = word.partition("=")
    return f"{_address(address)}={_as_in_c(value, address, UINT64_MAX):#x}"


def _msr(line: str) -> Event:
    first, *rest = line.split(None, 1)
    if "=" not in first:
        return Event(rest[0] if rest else first, f"msr:{_address(first)}")
    if not rest:
        raise BadInput("the writes must be followed by the MSR to read")
    if first.count(".") >= MOST_WRITES:
        raise BadInput(f"more writes than the limit of {MOST_WRITES}")
    read, *name = rest[0].split(None, 1)
    writes = ",".join(map(_write, first.split(".")))
    # One MSR is often read after different writes, so the key includes a checksum of them.
    return Event(name[0] if name else read,
                 f"msr:{_address(read)}:{zlib.crc32(writes.encode()):08x}", writes)


def _read(path: Path, parse: Callable[[str], Event]) -> tuple[Event, ...]:
    events = []
    for number, line in read_lines(path):
        try:
            events.append(parse(line))
        except BadInput as error:
            raise BadInput(f"{path}:{number}: {error}") from error
    if not events:
        raise BadInput(f"{path} names no event")
    return tuple(events)


@functools.cache
def read(config: Path | None, msr_config: Path | None) -> tuple[Event, ...]:
    events = ((_read(config, _event) if config else ())
              + (_read(msr_config, _msr) if msr_config else ()))
    if len(events) > MOST_EVENTS:
        raise BadInput(f"{config or msr_config}: more events than the limit of {MOST_EVENTS}")
    return events
