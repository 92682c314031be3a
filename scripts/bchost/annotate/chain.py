"""Finds the slowest chain of results that one trip round a loop hands to the next.

llvm-mca's own "critical sequence" will not do: it follows whatever stalled in its simulation, and
so strays from the chain to the loop's counter.
"""

from typing import NamedTuple

from .disassembly import Instruction
from .operands import Access, access, is_memory, registers

TRIPS = 48
LOAD_CYCLES, VECTOR_LOAD_CYCLES = 5, 7


class Chain(NamedTuple):
    addresses: set[int]
    cycles: float  # Per trip.
    through_memory: bool


class Result(NamedTuple):
    ready: float
    trip: int
    instruction: Instruction
    waited_for: "Result | None"
    through_memory: bool


def rough_latency(instruction: Instruction) -> int:
    """A guess that is good enough to rank chains when there is no model of the core."""
    slow = {"div": 15, "sqrt": 15, "mul": 3, "mov": 0}
    cycles = next((cycles for part, cycles in slow.items() if part in instruction.mnemonic), 1)
    return cycles + LOAD_CYCLES * instruction.touches_memory


def delays(instruction: Instruction, uses: Access, latency: int) -> dict[str, int]:
    """The cycles from each input to the result. A register input skips the time of a load."""
    load = VECTOR_LOAD_CYCLES if "mm" in instruction.text else LOAD_CYCLES
    direct = max(latency - load, 1) if any(map(is_memory, uses.reads)) else latency
    return {**{place: latency if is_memory(place) else direct for place in sorted(uses.reads)},
            **dict.fromkeys(sorted(uses.addresses), latency)}


def run_dataflow(path: list[Instruction], latencies: list[int]) -> list[list[Result]]:
    """Each trip's results on a core that has no limit but latency."""
    accesses = [*map(access, path)]
    inputs = [*map(delays, path, accesses, latencies)]
    moving = {place for uses in accesses for place in uses.writes}
    latest: dict[str, Result] = {}
    trips: list[list[Result]] = [[] for _ in range(TRIPS)]
    for trip, results in enumerate(trips):
        for instruction, uses, waits in zip(path, accesses, inputs):
            ready, place = max(((latest[place].ready + delay, place)
                                for place, delay in waits.items() if place in latest),
                               default=(0, ""))
            results.append(Result(ready, trip, instruction, latest.get(place), is_memory(place)))
            # A memory operand names the same address again only if its registers never change.
            latest.update((place, results[-1]) for place in uses.writes
                          if not (is_memory(place) and registers(place) & moving))
    return trips


def longest(path: list[Instruction], latencies: list[int]) -> Chain:
    trips = run_dataflow(path, latencies)
    # The result whose time grows most from trip to trip depends on the longest chain, so following
    # what it waited for leads into that chain.
    last, middle = max(zip(trips[-1], trips[TRIPS // 2 - 1]),
                       key=lambda pair: (pair[0].ready - pair[1].ready, pair[0].ready))
    links = []
    link: Result | None = last
    while link:
        if TRIPS // 4 <= link.trip < TRIPS * 3 // 4:
            links.append(link)
        link = link.waited_for
    return Chain({link.instruction.address for link in links},
                 (last.ready - middle.ready) / (TRIPS // 2),
                 any(link.through_memory for link in links))
