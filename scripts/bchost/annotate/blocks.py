"""Blocks of code with the cycles and mispredictions that branch records gave them."""

import contextlib
from typing import NamedTuple

from ..base.errors import BadInput
from ..results import Json
from . import chain, trace
from .disassembly import Disassembler, Instruction
from .mca import Mca


class Block(NamedTuple):
    """The code from the target of one taken branch up to the next taken branch."""
    start: int
    branch: int
    runs: int
    mispredicted: int
    cycles: list[tuple[int, int]]  # Each number of cycles that was seen, rising, and how often.

    @classmethod
    def parse(cls, record: Json) -> "Block":
        return cls(record["start"], record["branch"], record["runs"], record["mispredicted"],
                   [(cycles, count) for cycles, count in record["cycles"]])

    @property
    def total_cycles(self) -> int:
        return sum(cycles * count for cycles, count in self.cycles)

    def percentile(self, percent: int) -> int | None:
        """The fewest cycles that so many of its runs did not exceed."""
        left = percent * sum(count for _, count in self.cycles)
        for cycles, count in self.cycles:
            left -= 100 * count
            if left <= 0:
                return cycles
        return None

    def instructions(self, disassembler: Disassembler) -> list[Instruction]:
        return [each for each in disassembler.instructions(disassembler.function_at(self.start))
                if self.start <= each.address <= self.branch]


def modelled_cycles(mca: Mca | None, code: list[Instruction]) -> float | None:
    """What a run of the block takes in the model, when it is repeated by itself."""
    if mca and 0 < len(code) <= trace.LONGEST:
        with contextlib.suppress(BadInput):  # llvm-mca does not know every instruction.
            longest = chain.longest(code, chain.latencies(code, mca.costs(code)))
            return max(mca.predict(code, 1).cycles, longest.cycles)
    return None
