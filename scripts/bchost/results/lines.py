"""Turns the bytes of a results.jsonl or of a serial log into runs, trusting only checksums."""

import contextlib
import functools
import json
import re
import zlib
from collections.abc import Iterator

from ..base import ahead
from ..base.errors import BadInput
from .model import Case, Json, Run
from .storage import Extent, OpenFile, Store, Text

FORMAT = 1
START = re.compile(rb'\{"type":"')
END = re.compile(rb'"crc":"([0-9a-f]{8})"\}')
ESCAPE_SEQUENCE = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]")
OK_RESULT = re.compile(rb'("job":"[^"]*","kernel":"[^"]*"),"params":(\{[-\w":,.]*\}),"cpu":(\d+),'
                       rb'"status":"ok",')
CRC_BYTES = len('"crc":"01234567"}')
DAMAGE_LISTED = 10


def _lines(data: bytes) -> list[bytes]:
    return ESCAPE_SEQUENCE.sub(b"", data).split(b"\n")


def split_line(line: bytes) -> Iterator[bytes | None]:
    """Yields each intact record in a line, and None for each remnant of one.

    After a reset the next boot's output follows a torn record with no line break between them.
    """
    done = 0
    for end in END.finditer(line):
        starts = [start.start() for start in START.finditer(line, done, end.start())]
        whole = next((start for start in starts
                      if zlib.crc32(line[start:end.start()]) == int(end[1], 16)), None)
        if whole is None or whole != starts[0]:
            yield None
        if whole is not None:
            yield line[whole:end.end()]
        done = end.end()
    if START.search(line, done):
        yield None


def intact(data: bytes) -> Iterator[bytes]:
    """Yields the records in a results.jsonl or a serial log whose checksums are right."""
    for line in _lines(data):
        yield from filter(None, split_line(line))


def decode(record: bytes) -> Json:
    fields: Json = json.loads(record.decode(errors="replace"))
    return fields


def type_of(record: bytes) -> str:
    """The type of an intact record. It is the first field, so the rest need not be decoded."""
    return record.split(b'"', 4)[3].decode(errors="replace")


@functools.lru_cache(maxsize=256)
def _names(fields: bytes) -> tuple[str, str]:
    record = decode(b"{%s}" % fields)
    return record["job"], record["kernel"]


class Reader:
    """Sorts records into runs. Damage and errors belong to the run in which they turn up."""

    def __init__(self) -> None:
        self.runs: list[Run] = []
        self.by_id: dict[str, Run] = {}
        self.current = Run("")  # It collects damage and errors until the first run starts.
        self._last = b""
        self._begun: bytes | None = None  # A `begin` line that is not decoded yet.
        self._starts: tuple[bytes, ...] = ()  # Of the current run's `begin` and `result` lines.
        self._forms: set[int] = set()  # Of lines that have decoded well, without their digits.

    def run_of(self, record: Json) -> Run:
        # A log may hold two runs of one id, from two fresh sticks.
        if record["type"] == "run" or record["run"] not in self.by_id:
            run = self.by_id[record["run"]] = Run(record["run"])
            if not self.runs:
                run.damage, run.errors = self.current.damage, self.current.errors
            self.runs.append(run)
        self.current = self.by_id[record["run"]]
        return self.current

    def add(self, line: bytes, form: int, store: Store, start: int) -> None:
        """`line` is an intact record, which lies at `start` in the store."""
        if line == self._last:
            # When the stick fails, each record is also printed on the screen. Firmware may copy the
            # screen to the serial port, so a log then has the record twice.
            return
        size = len(line)
        # A line that differs only in its digits from one that has decoded well can wait.
        is_familiar = form in self._forms and line.startswith(self._starts)
        if is_familiar and line.startswith(self._starts[0]):
            self._begun = line
        elif is_familiar and (head := OK_RESULT.match(line, len(self._starts[1]))):
            job, kernel = _names(head[1])
            self.current.cases.append(
                Case(job, kernel, head[2], int(head[3]), "ok", Extent(store, start, size)))
            self._begun = self.current.open_case = None
        elif self._add_decoded(line, Extent(store, start, size)):
            self._forms.add(form)
        else:
            return
        self._last, run = line, self.current
        run.digest = hash((run.digest, line[-CRC_BYTES:]))
        if not (run.extents and run.extents[-1].extend(store, start, size)):
            run.extents.append(Extent(store, start, size))

    def decode_open_case(self) -> None:
        begun, self._begun = self._begun, None
        if begun:
            with contextlib.suppress(ValueError):
                self.current.open_case = Case.parse(decode(begun), Extent(begun, 0, len(begun)))

    def _add_decoded(self, line: bytes, extent: Extent) -> bool:
        """Returns whether the line belongs to a run."""
        self.decode_open_case()
        record = decode(line)
        if record["type"] == "error":
            self.current.errors.append(record.get("message", "an error without a message"))
        if "run" not in record:
            return False
        run, self._starts = self.run_of(record), ()
        if record["type"] == "run":
            run.header = record
        elif run.header.get("format", FORMAT) == FORMAT:
            self.add_to_run(run, record, extent)
            self._starts = tuple(f'{{"type":"{kind}","run":{json.dumps(run.id)},'.encode()
                                 for kind in ("begin", "result"))
        return True

    @staticmethod
    def add_to_run(run: Run, record: Json, extent: Extent) -> None:
        if record["type"] == "begin":
            run.open_case = Case.parse(record, extent)
        elif record["type"] == "result":
            run.cases.append(Case.parse(record, extent))
            run.open_case = None
        elif record["type"] == "resume":
            run.boots += 1
        elif record["type"] == "end":
            run.end = record


def _form(line: bytes) -> int:
    """A hash of the line without its digits, or 0 unless the line is just one intact record."""
    record = line.rstrip()
    checked = record[:-CRC_BYTES]
    is_intact = line.startswith(b'{"type":"') and record.endswith(
        b'"crc":"%08x"}' % zlib.crc32(checked))
    return hash(checked.translate(None, b"0123456789")) if is_intact else 0


def _records(text: Text) -> Iterator[tuple[int, bytes | None, int, Store, int]]:
    """As `split_line`, with the number of each one's line, its form, and where it is kept."""
    store, start = text.store, 0
    known: Iterator[int] = iter(())
    if isinstance(store, OpenFile):
        known = ahead.in_child(map(_form, store.whole_lines()))
    for number, line in enumerate(text.lines, 1):
        # Of a line that is still growing, the other process may have seen more.
        if form := (next(known, 0) if line.endswith(b"\n") else 0) or _form(line):
            yield number, line.rstrip(), form, store, start
        else:
            for found in split_line(ESCAPE_SEQUENCE.sub(b"", line)):
                yield number, found, _form(found or b""), found or b"", 0
        start += len(line)


def parse(data: bytes, name: str) -> list[Run]:
    return parse_text(Text.of_bytes(data), name)


def parse_text(text: Text, name: str) -> list[Run]:
    """The runs in `text`, oldest first; at least one. `name` is for messages."""
    reader = Reader()
    for number, record, form, store, start in _records(text):
        fault = "is torn or damaged" if record is None else ""
        try:
            if record is not None:
                reader.add(record, form, store, start)
        except (ValueError, LookupError, TypeError, AttributeError):
            fault = f"is no record of format {FORMAT}"
        if fault:
            reader.current.damage.append(f"line {number} of {name} {fault}, and was left out")
    reader.decode_open_case()
    for run in reader.runs or [reader.current]:
        if len(run.damage) > DAMAGE_LISTED + 1:
            run.damage[DAMAGE_LISTED:] = [f"so were {len(run.damage) - DAMAGE_LISTED} more lines"]
    if not reader.runs:
        causes = reader.current.errors + reader.current.damage[:1]
        raise BadInput("; ".join([f"{name} holds no barecycle results", *causes]))
    return reader.runs


def check_format(run: Run) -> Run:
    found = run.header.get("format", FORMAT)
    if found != FORMAT:
        raise BadInput(f"run {run.id} is in format {found}, and this barecycle reads format "
                       f"{FORMAT}: use the release that made it, or a newer one")
    return run
