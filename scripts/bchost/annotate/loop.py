"""Chooses the instructions to list: the timed loop, and the functions that it calls."""

from collections.abc import Iterable

from ..results import Json
from .disassembly import Disassembler, Function, Instruction

GAP_SHOWN = 6  # Up to this many instructions that never ran are listed between two that did.
REACH = 2000  # Following every call into a library would list most of it.


def reachable(disassembler: Disassembler, start: int, stop: int) -> set[int]:
    """What can run between the calls that start and stop the clock, nearest first."""
    queue, seen = [start], set()
    for address in queue:
        instruction = disassembler.at(address)
        if address in seen or not instruction or instruction.following == stop:
            continue
        seen.add(address)
        if len(seen) == REACH:
            break
        if instruction.target is not None and "<bc_" not in instruction.text.replace(
                "<bc_body_", ""):
            queue.append(instruction.target)
        if instruction.falls_through:
            queue.append(instruction.following)
    # The instructions before the first loop only align it and load its count, so they are dropped.
    targets = {each.target for each in map(disassembler.at, seen) if each}
    while start not in targets and (lead := disassembler.at(start)) and lead.target is None \
            and start in seen:
        seen.remove(start)
        start = lead.following
    return seen


def with_short_gaps(instructions: list[Instruction], wanted: set[int]) -> list[Instruction]:
    listed: list[Instruction] = []
    gap: list[Instruction] = []
    for instruction in instructions:
        gap.append(instruction)
        if instruction.address in wanted:
            listed += gap if listed and len(gap) <= GAP_SHOWN + 1 else [instruction]
            gap = []
    return listed


def timed_code(disassembler: Disassembler, code: Json, snippet: bool,
               executed: Iterable[int], sampled: Iterable[int]) -> list[Instruction]:
    start, stop = code["start"], code["stop"]
    if snippet:
        home = Function(start, stop, "one copy of the snippet")
        listed = list(disassembler.instructions(home))
        wanted = {address for address in executed if not start <= address < stop}
    else:
        home, listed = disassembler.function_at(start), []
        wanted = set(executed)
        if not wanted:
            # Samples also find what is called through a pointer.
            wanted = reachable(disassembler, start, stop) | set(sampled)
    functions = {disassembler.function_at(address) for address in wanted}
    for function in sorted(functions, key=lambda each: (each != home, each.start)):
        listed += with_short_gaps(disassembler.instructions(function), wanted)
    return listed
