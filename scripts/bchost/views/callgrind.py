"""The executions and samples in Callgrind's format, for KCachegrind and callgrind_annotate."""

from collections.abc import Iterator

from ..annotate import Annotation
from ..base.errors import BadInput
from . import describe
from .text import printable


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


def costs(annotation: Annotation) -> tuple[dict[str, dict[int, int]], int]:
    """Returns counts by event and address, and how many iterations they cover.

    The format allows only integers, so fractional counts are scaled to 1000 iterations.
    """
    executions = annotation.executions
    iterations = 1 if all(count == int(count) for count in executions.values()) else 1000
    events = {"Ir": {address: round(count * iterations) for address, count in executions.items()},
              "Samples": dict(annotation.samples)}
    return {name: counts for name, counts in events.items() if counts}, iterations


def body(annotation: Annotation, events: dict[str, dict[int, int]]) -> Iterator[str]:
    function = file = None
    for instruction in annotation.instructions:
        place = annotation.places[instruction.address]
        here, line = (one_line(place.file), place.line) if place else ("???", 0)
        if instruction.function != function:
            yield f"\nfl={here}\nfn={one_line(instruction.function)}"
        elif here != file:
            yield f"fi={here}"
        function, file = instruction.function, here
        counts = (str(each.get(instruction.address, 0)) for each in events.values())
        yield f"{instruction.address:#x} {line} {' '.join(counts)}"


def render(annotation: Annotation) -> str:
    events, iterations = costs(annotation)
    if not events:
        raise BadInput(f"{annotation.case.kernel} was neither stepped nor sampled, so there is "
                       "nothing to export; run it with --set profile=yes")
    about = {"Ir": f"Instructions in {iterations} iteration{'s' * (iterations > 1)}, stepped",
             "Samples": f"Samples on {annotation.profile.get('event')}"}
    totals = (sum(counts.get(each.address, 0) for each in annotation.instructions)
              for counts in events.values())
    return "\n".join([
        "# callgrind format", "version: 1", "creator: barecycle",
        f"cmd: {one_line(describe.label(annotation.case))}",
        f"desc: Run: {one_line(describe.title(annotation.run))}",
        *(f"desc: {name}: {one_line(about[name])}" for name in events),
        "positions: instr line", f"events: {' '.join(events)}",
        f"summary: {' '.join(map(str, totals))}", "", "ob=program.elf",
        *body(annotation, events), ""])
