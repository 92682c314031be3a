"""Vendors' event names: where they come from, and the table of them that each image holds."""

from collections.abc import Sequence
from pathlib import Path


def table_object(parts: Path, event_data: Sequence[Path], cache: Path) -> Path:
    """The object file with the table: the prebuilt one, or one that also has `event_data`."""
    if not event_data:
        return parts / "events.o"
    from .table import cached_object
    return cached_object(parts, event_data, cache)
