"""Puts figures beside the instructions of a timed loop, and names what limits it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from ..base.errors import BadInput
from ..results import Case, Json, Run
from ..results.program import Place, telling_place
from . import chain, mca, trace
from .disassembly import Disassembler, Instruction
from .loop import timed_code


@dataclass
class Annotation:
    run: Run
    case: Case
    instructions: list[Instruction]  # The kernel's own first, then those of what it calls.
    places: dict[int, Place | None]
    executions: dict[int, float]
    samples: Counter[int]
    profile: Json
    mcpu: str | None

    @property
    def sample_count(self) -> int:
        return sum(self.samples.values()) + int(self.profile.get("elsewhere", 0))

    @property
    def period(self) -> str:
        """The unit of modelled totals. Samples find an inner loop, but not how often it ran."""
        return "iteration" if self.executions else "trip of the inner loop"

    @cached_property
    def path(self) -> trace.Trace | None:
        if not self.executions:
            return trace.hot_loop(self.instructions, self.samples, self.sample_count)
        return trace.usual_path(self.instructions, self.executions)

    @cached_property
    def model(self) -> mca.Model:
        core = {} if self.run.emulated else self.run.core(self.case.cpu)
        return mca.analyse(self.instructions, self.path, core, self.mcpu)

    @cached_property
    def longest_chain(self) -> chain.Chain:
        """The chain, with its cycles per `period`. It is empty if it is too short to matter."""
        nothing, costs = chain.Chain(set(), 0, False), self.model.costs
        if not self.path:
            return nothing
        found = chain.longest(self.path.instructions, [
            costs[each.address].latency if each.address in costs else chain.rough_latency(each)
            for each in self.path.instructions])
        cycles = found.cycles * self.path.trips
        # Without a model to judge by, a chain of one cycle is most likely the loop's counter.
        prediction = self.model.prediction
        if cycles < prediction.cycles / 2 if prediction else found.cycles <= 1:
            return nothing
        return found._replace(cycles=cycles)

    @property
    def modelled_cycles(self) -> float | None:
        if not self.model.prediction:
            return None
        # llvm-mca assumes that no load depends on a store, so it misses a chain through memory.
        unseen = self.longest_chain.cycles if self.longest_chain.through_memory else 0
        return max(self.model.prediction.cycles, unseen)


def annotate(run: Run, case: Case, disassembler: Disassembler,
             mcpu: str | None = None) -> Annotation:
    code = case.record.get("code", {})
    if "start" not in code:
        why = f"{case.status}: {case.reason}" if case.status != "ok" else "none is recorded"
        raise BadInput(f"{case.kernel} has no timed loop to show ({why})")
    executions = {address: count for address, count in code.get("executions", []) if count > 0}
    profile = code.get("profile", {})
    samples = Counter(dict(profile.get("samples", [])))
    snippet = case.record.get("method", {}).get("kind") == "snippet"
    instructions = timed_code(disassembler, code, snippet, executions, samples)
    places = {address: telling_place(found) for address, found
              in disassembler.program.places([each.address for each in instructions]).items()}
    return Annotation(run, case, instructions, places, executions, samples, profile, mcpu)
