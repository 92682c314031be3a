"""Tells which register or memory cell an operand means, at each step of a loop.

`st0` is another register after each push, and `[rdi-4]` is the cell that was `[rdi]` before
`add rdi, 4`. So each value is followed as an unknown number plus a known one.
"""

import itertools
from collections.abc import Hashable
from typing import NamedTuple

from .operands import STACK_MOVES, X87_MOVES, Access, Address, Operand


class Value(NamedTuple):
    unknown: int  # Equal for equal unknown numbers, and 0 for none.
    offset: int


Cell = str | Value  # A register or a flag, or the memory at an address.


class Step(NamedTuple):
    reads: list[Cell]
    writes: list[Cell]


class Machine:
    def __init__(self) -> None:
        self.values: dict[Cell, Value] = {"": Value(0, 0)}
        self.unknowns: dict[Hashable, int] = {}
        self.numbers = itertools.count(1)
        self.x87 = [f"x87 register {n}" for n in range(8)]  # From the top of the stack down.

    def _value(self, cell: Cell) -> Value:
        if cell not in self.values:
            self.values[cell] = Value(next(self.numbers), 0)
        return self.values[cell]

    def _sum(self, address: Address) -> Value:
        base, index = self._value(address.base), self._value(address.indexed_by)
        unknown = base.unknown
        if address.segment or index.unknown:
            terms = address.segment, base.unknown, index.unknown, address.scale
            unknown = self.unknowns.setdefault(terms, next(self.numbers))
        return Value(unknown, base.offset + index.offset * address.scale + address.displacement)

    def _cell(self, operand: Operand) -> Cell:
        if isinstance(operand, Address):
            return self._sum(operand)
        return self.x87[int(operand[2:])] if operand.startswith("st") else operand

    def _move_x87_top(self, by: int) -> None:
        self.x87 = self.x87[by:] + self.x87[:by]

    def execute(self, access: Access) -> Step:
        if access.mnemonic == "fxch":  # Cores only exchange the two names.
            other = max(int(str(each)[2:]) for each in access.writes)
            self.x87[0], self.x87[other] = self.x87[other], self.x87[0]
            return Step([], [])
        x87_move = X87_MOVES.get(access.mnemonic, 0)
        reads = [*map(self._cell, access.reads)]
        result = (self._sum(access.equals) if access.equals else
                  self._value(self._cell(access.copies)) if access.copies else None)
        self._move_x87_top(min(x87_move, 0))
        writes = [*map(self._cell, access.writes)]
        self._move_x87_top(max(x87_move, 0))
        if access.mnemonic in STACK_MOVES:
            self.values["rsp"] = self._sum(Address("", "rsp", "", 0, STACK_MOVES[access.mnemonic]))
        for cell in writes:
            self.values[cell] = result or Value(next(self.numbers), 0)
        return Step(reads, writes)
