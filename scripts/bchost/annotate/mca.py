"""What llvm-mca predicts for the loop, and which of its models the prediction comes from."""

import contextlib
import json
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..base.errors import BadInput
from ..results import Json
from . import models
from .disassembly import PREFIXES, Instruction
from .llvm import newest_installed, version
from .trace import Trace

SIMULATED_INSTRUCTIONS = 20000


class Cost(NamedTuple):
    latency: int
    uops: int
    pressure: dict[str, float]  # Cycles for which it keeps each port busy.


class Prediction(NamedTuple):
    """Cycles per iteration."""
    cycles: float
    front_end: float
    pressure: dict[str, float]

    @property
    def busiest(self) -> float:
        return max(self.pressure.values(), default=0)


@dataclass
class Model:
    about: str  # The model that was used, or why there is none.
    of_this_core: bool = False
    costs: dict[int, Cost] = field(default_factory=dict)
    prediction: Prediction | None = None
    mca: "Mca | None" = None


def source_line(instruction: Instruction) -> str:
    text = PREFIXES.sub("", instruction.att).partition("#")[0]
    return f"{text.split()[0]} 0" if instruction.target is not None else text


def simulated_line(instruction: Instruction) -> str:
    """llvm-mca makes each push and pop wait for the last, which no core does."""
    plain = re.sub(r"^push +([%$]\S+)", r"movq \1,(%rsp)", source_line(instruction))
    return re.sub(r"^pop +(%\S+)", r"movq (%rsp),\1", plain)


class Mca:
    def __init__(self, tool: str, mcpu: str) -> None:
        self.name = f"llvm-mca {version(Path(tool))}"
        self.command = [tool, "-mtriple=x86_64", f"-mcpu={mcpu}"]

    def output(self, lines: list[str], *options: str) -> str:
        done = subprocess.run([*self.command, *options], input="\n".join(lines) + "\n",
                              capture_output=True, text=True)
        # It skips a line that it cannot parse, and carries on with a processor it does not know.
        if done.returncode or re.search("error:|not a recognized", done.stderr):
            raise BadInput(f"{self.name}: " + " ".join(done.stderr.strip().splitlines()[:2]))
        return done.stdout

    def report(self, lines: list[str], *options: str) -> tuple[Json, list[dict[str, float]]]:
        """Returns the report and the port pressure of each line, with the total at the end."""
        whole = json.loads(self.output(lines, "-json", *options))
        region, ports = whole["CodeRegions"][0], whole["TargetInfo"]["Resources"]
        if len(region["Instructions"]) != len(lines):
            raise BadInput(f"{self.name} splits this code into other instructions than objdump")
        pressure: list[dict[str, float]] = [{} for _ in range(len(lines) + 1)]
        for use in region["ResourcePressureView"]["ResourcePressureInfo"]:
            port = models.port_name(ports[use["ResourceIndex"]])
            pressure[use["InstructionIndex"]][port] = use["ResourceUsage"]
        return region, pressure

    def model_in_use(self) -> str:
        """Tells the model by its ports' names, as LLVM often substitutes another core's."""
        ports = json.loads(self.output(["nop"], "-json"))["TargetInfo"]["Resources"]
        return models.model_with_port(ports[0])

    def costs(self, instructions: list[Instruction]) -> dict[int, Cost]:
        """Leaves out calls, for which llvm-mca charges 100 cycles."""
        instructions = [each for each in instructions if each.mnemonic != "call"]
        if not instructions:
            return {}
        region, pressure = self.report([*map(source_line, instructions)], "-instruction-tables")
        rows = region["InstructionInfoView"]["InstructionList"]
        return {instruction.address: Cost(row["Latency"], row["NumMicroOpcodes"], ports)
                for instruction, row, ports in zip(instructions, rows, pressure)}

    def predict(self, path: list[Instruction], trips: float) -> Prediction:
        """Leaves out calls too, and returns. What a call leads to is in the path."""
        path = [each for each in path if each.mnemonic not in ("call", "ret")] or path
        iterations = max(20, min(1000, SIMULATED_INSTRUCTIONS // len(path)))
        region, pressure = self.report([*map(simulated_line, path)], f"-iterations={iterations}")
        summary = region["SummaryView"]
        scale = trips / iterations
        return Prediction(summary["TotalCycles"] * scale,
                          summary["TotaluOps"] * scale / summary["DispatchWidth"],
                          {port: cycles * trips for port, cycles in pressure[-1].items()})


def choose(tool: str, core: Json, mcpu: str | None) -> tuple[Mca | None, Model]:
    own = models.of_core(core)
    if mcpu:
        mca = Mca(tool, mcpu)
        used = mca.model_in_use()
        return mca, Model(f"{mca.name}'s {used} model (--mcpu {mcpu})",
                          own is not None and used == own.model)
    hint = "; --mcpu names a model to use"
    if not core.get("uarch"):
        return None, Model("the core is emulated or unknown" + hint)
    used = ""
    if own:
        mca = Mca(tool, own.mcpu)
        with contextlib.suppress(BadInput):  # An older release does not know the name.
            used = mca.model_in_use()
        if used == own.model:
            return mca, Model(f"{mca.name}'s {used} model", True)
    borrowed = f" (it would use that of {used})" if used else ""
    return None, Model(f"llvm-mca {version(Path(tool))} has no model of {core['uarch']}"
                       + borrowed + hint)


def analyse(instructions: list[Instruction], trace: Trace | None, core: Json,
            mcpu: str | None) -> Model:
    tool = newest_installed("mca")
    if not tool:
        return Model("llvm-mca is not installed; Debian has it in the package llvm-19")
    mca, model = choose(tool, core, mcpu)
    try:
        if mca:
            model.mca, model.costs = mca, mca.costs(instructions)
        if mca and trace:
            model.prediction = mca.predict(trace.instructions, trace.trips)
    except BadInput as error:
        model.about += f"; {error}"
    return model
