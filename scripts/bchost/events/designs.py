"""The portable names and the known processors, as pmu/tools/list_designs.c prints them."""

import difflib
import json
import re
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import BadInput
from .catalog import Table, bitmap


@dataclass(frozen=True)
class Portable:
    name: str
    about: str
    aliases: list[str]


@dataclass(frozen=True)
class Model:
    """One kind of core in a range of processor models."""

    maker: int
    family: int
    first: int
    last: int
    core_id: int
    uarch: str
    product: str
    events: dict[str, str]  # The encoding of each portable event that it has.
    errata: dict[str, str]  # The IDs of the errata that affect some of those.

    @property
    def names(self) -> list[str]:
        return [self.uarch, *self.product.split(", ")]

    def has(self, table: Table) -> bool:
        models = bitmap(range(self.first, self.last + 1))
        return any(row.include(self.maker, self.family, models, self.core_id or row.core_id)
                   for row in table.processors)


def load(parts: Path) -> tuple[list[Portable], list[Model]]:
    content = json.loads((parts / "designs.json").read_bytes())
    return ([Portable(**row) for row in content["portable"]],
            [Model(**row) for row in content["models"]])


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def select(name: str, models: list[Model], tables: list[Table]) -> tuple[list[Model], list[Table]]:
    """What `--cpu NAME` stands for: a core design, a product, or one table of vendor names."""
    chosen = [model for model in models if _plain(name) in map(_plain, model.names)]
    if chosen:
        return chosen, [table for table in tables if any(model.has(table) for model in chosen)]
    named = [table for table in tables if _plain(table.name) == _plain(name)]
    if named:
        return [model for model in models if any(map(model.has, named))], named
    known = {_plain(known): known for model in models for known in model.names}
    near = [known[plain] for plain in difflib.get_close_matches(_plain(name), known)]
    raise BadInput(f"no processor is called `{name}`; "
                   + (f"did you mean {' or '.join(near)}? " if near else "")
                   + "`barecycle events --cpu list` names them")
