"""What llvm-mca predicts for the loop, and which of its models the prediction comes from."""

import json
import os
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .. import tools
from ..errors import BadInput
from ..results import Json
from . import models
from .disassembly import PREFIXES, Instruction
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


@dataclass
class Model:
    about: str  # The model that was used, or why there is none.
    of_this_core: bool = False
    costs: dict[int, Cost] = field(default_factory=dict)
    chain: set[int] = field(default_factory=set)
    prediction: Prediction | None = None


def newest_installed() -> str | None:
    found = [path for folder in os.get_exec_path() for path in Path(folder).glob("llvm-mca*")
             if re.fullmatch(r"llvm-mca(-\d+)?", path.name) and os.access(path, os.X_OK)]
    return str(max(found, key=version)) if found else None


def version(tool: Path) -> int:
    # Debian's unnumbered name is a link into /usr/lib/llvm-N, which spares starting it.
    found = re.search(r"llvm-(?:mca-)?(\d+)", str(tool.resolve())) or re.search(
        r"version (\d+)", tools.call(str(tool), "--version").decode())
    return int(found[1]) if found else 0


def source_line(instruction: Instruction) -> str:
    if instruction.mnemonic == "nop":
        return "nop"
    text = PREFIXES.sub("", instruction.att).partition("#")[0]
    return f"{text.split()[0]} 0" if instruction.target is not None else text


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
        """The report, and the pressure on the ports of each line and then of all together."""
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
        """Told by the names of its ports: many processors silently borrow another's model."""
        ports = json.loads(self.output(["nop"], "-json"))["TargetInfo"]["Resources"]
        return models.model_with_port(ports[0])

    def costs(self, instructions: list[Instruction]) -> dict[int, Cost]:
        region, pressure = self.report([*map(source_line, instructions)], "-instruction-tables")
        rows = region["InstructionInfoView"]["InstructionList"]
        return {instruction.address: Cost(row["Latency"], row["NumMicroOpcodes"], ports)
                for instruction, row, ports in zip(instructions, rows, pressure)}

    def predict(self, path: list[Instruction], trips: float) -> Prediction:
        region, pressure = self.report([*map(source_line, path)], iterations(path))
        summary = region["SummaryView"]
        scale = trips / summary["Iterations"]
        return Prediction(summary["TotalCycles"] * scale,
                          summary["TotaluOps"] * scale / summary["DispatchWidth"],
                          {port: cycles * trips for port, cycles in pressure[-1].items()})

    def chain(self, path: list[Instruction]) -> set[int]:
        text = self.output([*map(source_line, path)], iterations(path), "-bottleneck-analysis")
        links = re.findall(r"^ \+----> (\d+)\..*## (?:REGISTER|MEMORY) dep", text, re.M)
        return {path[int(index)].address for index in links}


def iterations(path: list[Instruction]) -> str:
    return f"-iterations={max(20, min(1000, SIMULATED_INSTRUCTIONS // len(path)))}"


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
    mca = Mca(tool, own.mcpu if own else models.STAND_IN)
    try:
        used = mca.model_in_use() if own else ""
    except BadInput:
        used = ""
    if own and used == own.model:
        return mca, Model(f"{mca.name}'s {used} model", True)
    borrowed = f" (it would use that of {used})" if used else ""
    return None, Model(f"{mca.name} has no model of {core['uarch']}{borrowed}{hint}")


def analyse(instructions: list[Instruction], trace: Trace | None, core: Json,
            mcpu: str | None) -> Model:
    tool = newest_installed()
    if not tool:
        return Model("llvm-mca is not installed; Debian has it in the package llvm-19")
    mca, model = choose(tool, core, mcpu)
    # It charges 100 cycles for a call, whose target is in the path anyway.
    path = [each for each in (trace.instructions if trace else [])
            if each.mnemonic not in ("call", "ret")]
    try:
        if mca and instructions:
            model.costs = mca.costs([each for each in instructions if each.mnemonic != "call"])
        if mca and trace and path:
            model.prediction = mca.predict(path, trace.trips)
        if path:
            # Which instruction waits for which is much the same on any core.
            model.chain = (mca or Mca(tool, models.STAND_IN)).chain(path)
    except BadInput as error:
        model.about += f"; {error}"
    return model
