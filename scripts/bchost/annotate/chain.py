"""Finds the slowest chain of results that one trip round a loop hands to the next.

llvm-mca's own "critical sequence" will not do: it follows whatever stalled in its simulation, and
so strays from the chain to the loop's counter.
"""

from typing import NamedTuple

from .dataflow import Cell, Machine, Value
from .disassembly import Instruction
from .mca import Cost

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
    return cycles + LOAD_CYCLES * instruction.access.loads


def latencies(path: list[Instruction], costs: dict[int, Cost]) -> list[int]:
    return [costs[each.address].latency if each.address in costs else rough_latency(each)
            for each in path]


def register_delay(instruction: Instruction, latency: int) -> int:
    """The cycles from a register operand to the result, which skip the time of a load."""
    load = VECTOR_LOAD_CYCLES if "mm" in instruction.text else LOAD_CYCLES
    return max(latency - load, 1) if instruction.access.loads else latency


def run_dataflow(path: list[Instruction], latencies: list[int]) -> list[list[Result]]:
    """Each trip's results on a core that has no limit but latency."""
    machine = Machine()
    latest: dict[Cell, Result] = {}
    trips: list[list[Result]] = [[] for _ in range(TRIPS)]
    for trip, results in enumerate(trips):
        for instruction, latency in zip(path, latencies):
            reads, writes = machine.execute(instruction.access)
            direct = register_delay(instruction, latency)
            delays = {**{cell: latency if isinstance(cell, Value) else direct for cell in reads},
                      **dict.fromkeys(instruction.access.addresses, latency)}
            ready, cell = max(((latest[cell].ready + delay, cell) for cell, delay in delays.items()
                               if cell in latest), key=lambda each: each[0], default=(0, ""))
            results.append(Result(ready, trip, instruction, latest.get(cell),
                                  isinstance(cell, Value)))
            latest.update(dict.fromkeys(writes, results[-1]))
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
