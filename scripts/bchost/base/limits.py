"""The engine's limits, for commands that refuse bad input before they build anything."""

import functools

from . import places


@functools.cache
def of_engine(macro: str) -> int:
    """The value of a macro such as MAX_SAMPLES. ENGINE_LIMITS in scripts/rules.mk lists them."""
    rows = (places.parts() / "limits.txt").read_text().splitlines()
    return int(dict(row.split() for row in rows)[macro])
