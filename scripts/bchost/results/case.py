"""A case of a run. There may be 100,000, so each holds little until its figures are wanted."""

import collections
import functools
import json
import re
import sys
from collections.abc import Sequence
from typing import Any

from ..base.errors import BadInput
from .metric import Metric, Series
from .migration import Json, migrate
from .storage import Extent

ROUNDS = re.compile(r'"rounds":\[[^\]]+\]')
EXECUTIONS = re.compile(r'"executions":\[\[[^"}]*\]\]')
# In a usual line, these pick out the text of the facts, which is mostly the same as in the last.
BEFORE_METRICS = re.compile(r'"status":"ok","apic_id":\d+,("work":\{[^}]*\}),"metrics":')
AFTER_METRICS = re.compile(r',"code":\{[^{}]*\},"method":\{("kind":"\w+"),"iterations":\d+,'
                           r'"samples":\d+,"span":\d+(,.*),"seconds":[^,]*,"crc":"\w+"\}$')
# What `facts` leaves out: the attributes of a case, and what is long or differs in every case.
NOT_FACTS = ("type", "run", "job", "kernel", "params", "cpu", "status", "apic_id", "metrics",
             "code", "seconds", "crc")
NOT_FACTS_OF_METHOD = ("iterations", "samples", "span")
DECODER = json.JSONDecoder()

Details = tuple[dict[str, Metric], Json]  # A case's metrics and its facts.


@functools.lru_cache(maxsize=8)
def _record(line: Extent) -> Json:
    return migrate(json.loads(line.read().decode(errors="replace")))


class Rounds(Sequence[float]):
    """A metric's rounds, of which there is at least one. They are read when they are wanted."""

    __slots__ = "_line", "_key"

    def __init__(self, line: Extent, key: str) -> None:
        self._line, self._key = line, key

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        return len(self[:])

    def __getitem__(self, index: Any) -> Any:
        return _record(self._line)["metrics"][self._key]["rounds"][index]


def _metrics(by_key: Json, facts: Json, line: Extent) -> dict[str, Metric]:
    metrics, has_labels = {}, False
    was_surveyed = "settled" in facts.get("method", ())
    for key, fields in by_key.items():
        key = sys.intern(key)
        metrics[key] = Metric.parse(key, fields, Rounds(line, key) if fields.get("rounds") else (),
                                    was_surveyed)
        has_labels |= "label" in fields
    if has_labels:
        labels = collections.Counter(metric.label for metric in metrics.values())
        for key, metric in metrics.items():
            if labels[metric.label] > 1 and metric.label != key:
                metric.label = f"{metric.label} ({key})"
    return metrics


_last_facts: Json = {}


def _shared(facts: Json) -> Json:
    """Neighbouring cases mostly have the same facts, and then keep one copy of them."""
    global _last_facts
    if facts != _last_facts:
        _last_facts = {key: _last_facts[key] if _last_facts.get(key, facts) == value else value
                       for key, value in facts.items()}
    return _last_facts


def _facts(record: Json) -> Json:
    for key in NOT_FACTS:
        record.pop(key, None)
    for key in NOT_FACTS_OF_METHOD if "method" in record else ():
        record["method"].pop(key, None)
    return _shared(record)


@functools.lru_cache(maxsize=256)
def _usual_facts(work: str, kind: str, rest: str) -> Json:
    return _facts(migrate(json.loads(f'{{{work},"method":{{{kind}{rest}}}')))


def decode_details(line: Extent) -> Details:
    """Most of a line is lists of numbers, which are cut out before it is decoded."""
    text = ROUNDS.sub('"rounds":1', line.read().decode(errors="replace"))
    if before := BEFORE_METRICS.search(text):
        metrics, end = DECODER.raw_decode(text, before.end())
        if after := AFTER_METRICS.match(text, end):
            facts = _usual_facts(before[1], after[1], after[2])
            return _metrics(metrics, facts, line), facts
    record = migrate(DECODER.raw_decode(EXECUTIONS.sub('"executions":0', text))[0])
    return _metrics(record.get("metrics", {}), record, line), _facts(record)


class Case:
    __slots__ = "job", "kernel", "cpu", "status", "_params", "_line", "_details"

    def __init__(self, job: str, kernel: str, params: dict[str, int] | bytes, cpu: int, status: str,
                 line: Extent) -> None:
        """`params` may still be the text from the line."""
        self.job, self.kernel, self.cpu, self.status = job, kernel, cpu, status
        self._params, self._line = params, line
        self._details: Details | None = None

    @classmethod
    def parse(cls, record: Json, line: Extent) -> "Case":
        """Decodes all of the line at once, and so shows whether it is of this format."""
        case = cls(record["job"], record["kernel"], record.get("params", {}), record["cpu"],
                   record.get("status", "unfinished"), line)
        case._details = decode_details(line)
        if "series" in record:
            Series.parse(record["series"])
        return case

    def _decode(self) -> Details:
        try:
            self._details = decode_details(self._line)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise BadInput(f"the result of {self.kernel} cannot be read; was its file changed "
                           "just now?") from error
        return self._details

    def forget_details(self) -> None:
        """Frees their memory. They are decoded again if they are wanted again."""
        self._details = None

    @property
    def params(self) -> dict[str, int]:
        if isinstance(self._params, bytes):
            params: Json = DECODER.raw_decode(self._params.decode(errors="replace"))[0]
            self._params = params
        return self._params

    @params.setter
    def params(self, params: dict[str, int]) -> None:
        self._params = params

    def params_key(self) -> bytes:
        """The same for the same parameters, in whatever order they were written."""
        text = self._params if isinstance(self._params, bytes) else json.dumps(
            self._params, separators=(",", ":"), ensure_ascii=False).encode(errors="replace")
        return b",".join(sorted(text[1:-1].split(b","))) if b"," in text else text

    @property
    def metrics(self) -> dict[str, Metric]:
        return (self._details or self._decode())[0]

    @property
    def facts(self) -> Json:
        """The line's short fields, without any list of rounds. Other cases may share them."""
        return (self._details or self._decode())[1]

    @property
    def record(self) -> Json:
        """The whole line. It is not kept, so what looks at every case uses `facts`."""
        return _record(self._line)

    @property
    def reason(self) -> str:
        return "" if self.status == "ok" else str(self.facts.get("reason", ""))

    @property
    def series(self) -> Series | None:
        return Series.parse(self.facts["series"]) if "series" in self.facts else None

    @property
    def failed(self) -> bool:
        return self.status not in ("ok", "skipped")

    @property
    def work(self) -> dict[str, float]:
        """What the kernel declared that one iteration does, by unit."""
        work: Json = self.facts.get("work", {})
        if None in work.values():
            return {unit: amount for unit, amount in work.items() if amount is not None}
        return work

    @property
    def warnings(self) -> list[str]:
        warnings: list[str] = self.facts.get("warnings", [])
        return warnings

    @property
    def shared_core(self) -> float | None:
        """The share by which another thread slowed a test loop, if one did; 0 if it is unknown."""
        return self.facts.get("shared_core")

    @property
    def test_loop(self) -> list[float]:
        """That loop's cycles per step in each round, if it was timed in all of them."""
        if "test_loop" not in self.facts:
            return []
        levels: list[Any] = self.record["test_loop"]["rounds"]
        return [] if None in levels else levels

    @property
    def dropped(self) -> dict[str, int]:
        """The numbers of samples that were dropped, by cause."""
        return {cause: count for cause, count in self.facts.get("dropped", {}).items() if count}

    @property
    def method(self) -> Json:
        method: Json = self.facts.get("method", {})
        return method

    @property
    def is_snippet(self) -> bool:
        return self.method.get("kind") == "snippet"

    @property
    def span(self) -> int | None:
        """The iterations that the figures cover, if there are figures."""
        span: int | None = self.record.get("method", {}).get("span")
        return span

    @property
    def of_older_method(self) -> bool:
        """Whether it was measured before there were spans, as a median of short samples."""
        return "older" in self.method

    @property
    def warm_up(self) -> int:
        return int(self.method.get("warm_up", 0))

    @property
    def unsettled(self) -> bool:
        return self.method.get("settled") is False

    @property
    def uneven(self) -> bool:
        return self.method.get("even") is False

    def value(self, key: str) -> float | None:
        metric = self.metrics.get(key)
        return metric.value if metric else None
