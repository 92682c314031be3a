"""Turns the bytes of a results.jsonl or of a serial log into runs, trusting only checksums."""

import json
import re
import zlib
from collections.abc import Iterator

from ..base.errors import BadInput
from .model import Case, Json, Run

FORMAT = 1
START = re.compile(rb'\{"type":"')
END = re.compile(rb'"crc":"([0-9a-f]{8})"\}')
ESCAPE_SEQUENCE = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]")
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


class Reader:
    """Sorts records into runs. Damage and errors belong to the run in which they turn up."""

    def __init__(self) -> None:
        self.runs: list[Run] = []
        self.by_id: dict[str, Run] = {}
        self.current = Run("")  # It collects damage and errors until the first run starts.

    def run_of(self, record: Json) -> Run:
        # A log may hold two runs of one id, from two fresh sticks.
        if record["type"] == "run" or record["run"] not in self.by_id:
            run = self.by_id[record["run"]] = Run(record["run"])
            if not self.runs:
                run.damage, run.errors = self.current.damage, self.current.errors
            self.runs.append(run)
        self.current = self.by_id[record["run"]]
        return self.current

    def add(self, line: bytes) -> None:
        record = decode(line)
        if record["type"] == "error":
            self.current.errors.append(record.get("message", "an error without a message"))
        if "run" not in record:
            return
        if self.current.lines[-1:] == [line]:
            # When the stick fails, each record is also printed on the screen. Firmware may copy the
            # screen to the serial port, so a log then has the record twice.
            return
        run = self.run_of(record)
        if record["type"] == "run":
            run.header = record
        elif run.header.get("format", FORMAT) == FORMAT:
            self.add_to_run(run, record)
        run.lines.append(line)

    @staticmethod
    def add_to_run(run: Run, record: Json) -> None:
        if record["type"] == "begin":
            run.open_case = Case.parse(record)
        elif record["type"] == "result":
            run.cases.append(Case.parse(record))
            run.open_case = None
        elif record["type"] == "resume":
            run.boots += 1
        elif record["type"] == "end":
            run.end = record


def parse(data: bytes, name: str) -> list[Run]:
    """The runs in `data`, oldest first; at least one. `name` is for messages."""
    reader = Reader()
    for number, line in enumerate(_lines(data), 1):
        for record in split_line(line):
            fault = "is torn or damaged" if record is None else ""
            try:
                if record is not None:
                    reader.add(record)
            except (ValueError, LookupError, TypeError, AttributeError):
                fault = f"is no record of format {FORMAT}"
            if fault:
                reader.current.damage.append(f"line {number} of {name} {fault}, and was left out")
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
