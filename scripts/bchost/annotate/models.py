"""Which of LLVM's scheduling models describes which core."""

import re
from typing import NamedTuple

from ..results import Json


class Target(NamedTuple):
    mcpu: str
    model: str


# LLVM's models, keyed by the prefix that the names of their ports have.
MODELS = {
    "SB": "Sandy Bridge", "HW": "Haswell", "BW": "Broadwell", "SKL": "Skylake",
    "SKX": "Skylake Server", "ICX": "Ice Lake", "ADLP": "Alder Lake P-core",
    "SPR": "Sapphire Rapids", "LNLP": "Lunar Lake P-core", "Atom": "Bonnell", "SLM": "Silvermont",
    "J": "Jaguar", "Pd": "Piledriver", "Zn2": "Zen 2", "Zn3": "Zen 3", "Zn4": "Zen 4",
    "Zn5": "Zen 5", "Zn": "Zen 1",
}
PORT_PREFIX = re.compile("|".join(MODELS))

# For each `uarch` of a record, the -mcpu to pass and the model that llvm-mca must then use.
CORES = {
    "Sandy Bridge": Target("sandybridge", "Sandy Bridge"),
    "Ivy Bridge": Target("ivybridge", "Sandy Bridge"),
    "Haswell": Target("haswell", "Haswell"),
    "Broadwell": Target("broadwell", "Broadwell"),
    "Skylake": Target("skylake", "Skylake"),
    "Sunny Cove": Target("icelake-server", "Ice Lake"),
    "Willow Cove": Target("tigerlake", "Ice Lake"),
    "Cypress Cove": Target("rocketlake", "Ice Lake"),
    "Golden Cove": Target("alderlake", "Alder Lake P-core"),
    "Raptor Cove": Target("alderlake", "Alder Lake P-core"),
    "Redwood Cove": Target("meteorlake", "Redwood Cove"),
    "Lion Cove": Target("lunarlake", "Lunar Lake P-core"),
    "Gracemont": Target("gracemont", "Gracemont"),
    "Bonnell": Target("bonnell", "Bonnell"),
    "Silvermont": Target("silvermont", "Silvermont"),
    "Jaguar": Target("btver2", "Jaguar"),
    "Piledriver": Target("bdver2", "Piledriver"),
    "Zen 1": Target("znver1", "Zen 1"),
    "Zen 2": Target("znver2", "Zen 2"),
    "Zen 3": Target("znver3", "Zen 3"),
    "Zen 4": Target("znver4", "Zen 4"),
    "Zen 5": Target("znver5", "Zen 5"),
}
# Server versions of a core have other vector ports. The key is `uarch` and CPUID's model.
SERVERS = {
    ("Skylake", 0x55): Target("skylake-avx512", "Skylake Server"),
    ("Golden Cove", 0x8f): Target("sapphirerapids", "Sapphire Rapids"),
    ("Raptor Cove", 0xcf): Target("sapphirerapids", "Sapphire Rapids"),
}


def of_core(core: Json) -> Target | None:
    uarch = core.get("uarch", "")
    return SERVERS.get((uarch, core.get("model", 0))) or CORES.get(uarch)


def model_with_port(port: str) -> str:
    found = PORT_PREFIX.match(port)
    return MODELS[found[0]] if found else f"unnamed ({port})"


def port_name(resource: str) -> str:
    """SKLPort5 as p5, Zn3ALU1 as ALU1. LLVM numbers the units of a group with a raw byte."""
    name = re.sub(f"^(?:{PORT_PREFIX.pattern})", "", resource)
    name = re.sub(r"\.([\0-\x1f])", lambda unit: f".{ord(unit[1])}", name)
    return re.sub(r"^Port0?(?=\d)", "p", name)
