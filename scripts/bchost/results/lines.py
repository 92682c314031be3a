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


def split_line(line: bytes) -> Iterator[bytes | None]:
    """Yields each intact record in a line, and None for each remnant of one.

    After a reset the next boot's output follows a torn record with no line break between them.
    """
    done = 0
    for end in END.finditer(line):
        starts = [start.start() for start in START.finditer(line, done, end.start())]
        intact = next((start for start in starts
                       if zlib.crc32(line[start:end.start()]) == int(end[1], 16)), None)
        if intact is None or intact != starts[0]:
            yield None
        if intact is not None:
            yield line[intact:end.end()]
        done = end.end()
    if START.search(line, done):
        yield None


class Reader:
    """Sorts records into runs. Damage and errors belong to the run in which they turn up."""

    def __init__(self) -> None:
        self.runs: list[Run] = []
        self.by_id: dict[str, Run] = {}
        self.current = Run("")  # Stands in until the first run.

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
        record = json.loads(line.decode(errors="replace"))
        if record["type"] == "error":
            self.current.errors.append(record.get("message", "an error without a message"))
        if "run" not in record:
            return
        if self.current.lines[-1:] == [line]:
            return  # When the stick fails the screen gets a copy, and may share the serial port.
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
    for number, line in enumerate(ESCAPE_SEQUENCE.sub(b"", data).split(b"\n"), 1):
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
