"""The program's functions and their instructions, from nm and objdump."""

import bisect
import re
from typing import NamedTuple

from ..results.program import Program, as_written

PREFIXES = re.compile(r"^(?:(?:notrack|bnd|data16|addr32|rex\S*|[cd]s|repz(?= ret)) +)+")
LONGEST_INSTRUCTION = 15


class Instruction(NamedTuple):
    address: int
    following: int
    function: str
    text: str  # Intel syntax, as in BC_ASM.
    att: str  # AT&T syntax, in which LLVM and binutils differ least.

    @property
    def mnemonic(self) -> str:
        return PREFIXES.sub("", self.text).partition(" ")[0]

    @property
    def target(self) -> int | None:
        """The address that a direct jump or call goes to."""
        found = re.match(r"(?:j\w+|call|loop\w*) ([0-9a-f]+)(?: <|$)", PREFIXES.sub("", self.text))
        return int(found[1], 16) if found else None

    @property
    def falls_through(self) -> bool:
        return self.mnemonic not in ("jmp", "ret", "ud2")

    @property
    def touches_memory(self) -> bool:
        return "[" in self.text and self.mnemonic not in ("lea", "nop")


class Function(NamedTuple):
    start: int
    stop: int
    name: str


def functions(program: Program) -> list[Function]:
    """Lists functions by address, without aliases. One that has no size ends at the next."""
    table = program.binutils("nm", "--numeric-sort", "--print-size", "--synthetic", "--demangle")
    symbols = sorted(((int(start, 16), int(size or "0", 16), name) for start, size, name
                      in re.findall(r"^(\w{16}) (\w{16})? ?[TtWi] (.*)", table, re.M)),
                     key=lambda symbol: (symbol[0], -symbol[1], len(symbol[2])))
    found: list[Function] = []
    for (start, size, name), (following, _, _) in zip(symbols, symbols[1:] + symbols[-1:]):
        if not found or start >= found[-1].stop:
            found.append(Function(start, start + size if size else following, as_written(name)))
    return found


class Disassembler:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.functions = functions(program)
        self.decoded: dict[Function, list[Instruction]] = {}

    def function_at(self, address: int) -> Function:
        index = bisect.bisect_right(self.functions, address, key=lambda each: each.start)
        if index and address < self.functions[index - 1].stop:
            return self.functions[index - 1]
        return Function(address, address + 1, "(no symbol)")  # Such as the stub of an ifunc.

    def dump(self, function: Function, syntax: str) -> list[tuple[str, ...]]:
        return re.findall(r"^ *(\w+):\t(.*)\t(.*)", self.program.binutils(
            "objdump", "--disassemble", "--disassemble-zeroes", "--demangle", "-M", syntax,
            f"--insn-width={LONGEST_INSTRUCTION}", f"--start-address={function.start}",
            f"--stop-address={function.stop + LONGEST_INSTRUCTION}"), re.M)

    def instructions(self, function: Function) -> list[Instruction]:
        if function not in self.decoded:
            self.decoded[function] = [
                Instruction(int(address, 16), int(address, 16) + len(code.split()), function.name,
                            " ".join(text.split()), att)
                for (address, code, text), (_, _, att)
                in zip(self.dump(function, "intel"), self.dump(function, "att"))
                if int(address, 16) < function.stop]
        return self.decoded[function]

    def at(self, address: int) -> Instruction | None:
        instructions = self.instructions(self.function_at(address))
        index = bisect.bisect_left(instructions, address, key=lambda each: each.address)
        return next((each for each in instructions[index:index + 1] if each.address == address),
                    None)
