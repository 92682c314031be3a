"""Finds the loop's usual path from the execution counts, since llvm-mca follows no branch."""

from collections import Counter
from typing import NamedTuple

from .disassembly import Instruction

LONGEST = 2000
CANDIDATES = 50
TOLERANCE = 0.2  # The share of executed instructions that a path may get wrong.


class Trace(NamedTuple):
    instructions: list[Instruction]
    trips: float  # Per iteration: more than one if the path is an inner loop.


class Branches:
    """Steers each conditional branch so that it falls through as often as it did."""

    def __init__(self, executions: dict[int, float]) -> None:
        self.executions = executions
        self.owed: dict[int, float] = {}

    def falls(self, branch: Instruction, following: int) -> bool:
        share = self.executions.get(following, 0) / self.executions.get(branch.address, 1)
        owed = self.owed.get(branch.address, 0) + min(share, 1)
        # A loop is left after its last trip, and a fork goes the commoner way first.
        is_loop = branch.target is not None and branch.target <= branch.address
        falls = owed > (1 - share / 2 if is_loop else 0.5)
        self.owed[branch.address] = owed - falls
        return falls


def walk(code: dict[int, Instruction], executions: dict[int, float], start: int,
         wrap: int) -> list[Instruction]:
    """Follows the code from `start` back to it, through calls and inner loops. Empty if lost."""
    branches = Branches(executions)
    path: list[Instruction] = []
    returns: list[int] = []
    address: int | None = start
    while address is not None and address in code and len(path) < LONGEST:
        instruction = code[address]
        path.append(instruction)
        address = instruction.following
        if instruction.mnemonic == "call":
            returns.append(address)
            address = instruction.target
        elif instruction.mnemonic == "ret":
            address = returns.pop() if returns else None
        elif instruction.mnemonic == "jmp" or instruction.target is not None and \
                not branches.falls(instruction, start if address == wrap else address):
            address = instruction.target
        if address in (start, wrap):
            return path
    return []


def fit(path: list[Instruction], executions: dict[int, float], total: float) -> tuple[float, Trace]:
    """The share of executions that repeating this path gets wrong, and the trace."""
    visits = Counter(instruction.address for instruction in path)
    rates = sorted(executions.get(address, 0) / count for address, count in visits.items())
    trips = rates[len(rates) // 2]
    elsewhere = total - sum(executions.get(address, 0) for address in visits)
    wrong = elsewhere + sum(abs(executions.get(address, 0) - trips * count)
                            for address, count in visits.items())
    return wrong / total, Trace(path, trips)


def usual_path(instructions: list[Instruction], executions: dict[int, float],
               total: float) -> Trace | None:
    """`total` is the instructions of an iteration, with any that ran in shared libraries."""
    if not executions or not instructions:
        return None
    code = {instruction.address: instruction for instruction in instructions}
    heads = {each.target for each in instructions
             if each.target in executions and each.mnemonic != "call"
             and each.target is not None and each.target <= each.address}
    paths = [walk(code, executions, head, -1)
             for head in sorted(heads, key=lambda head: (-executions[head], head))[:CANDIDATES]]
    # The end of a snippet's copy leads into the next copy.
    own = [each for each in instructions if each.function == instructions[0].function]
    paths.append(walk(code, executions, own[0].address, own[-1].following))
    fits = [fit(path, executions, total) for path in paths if path]
    wrong, best = min(fits, key=lambda each: each[0], default=(1, None))
    return best if wrong <= TOLERANCE else None


def hot_loop(instructions: list[Instruction], samples: Counter[int], total: int) -> Trace | None:
    """Finds a branch-free loop that has most of the samples, for a case that was not stepped."""
    index = {instruction.address: at for at, instruction in enumerate(instructions)}
    for end, branch in enumerate(instructions):
        if branch.mnemonic == "call" or branch.target is None or branch.target not in index:
            continue
        body = instructions[index[branch.target]:end + 1]
        inside = {each.address for each in body}
        straight = all(each.falls_through and each.mnemonic != "call" and each.target not in inside
                       and each.following in inside for each in body[:-1])
        sampled = sum(samples[each] for each in inside)
        if sampled and straight and sampled >= (1 - TOLERANCE) * total:
            return Trace(body, 1)
    return None
