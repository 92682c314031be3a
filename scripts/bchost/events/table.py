"""Makes the object file that holds the table of event names."""

import hashlib
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..base import tools
from . import blob, catalog, event_data
from .catalog import Numbering, Table

ASSEMBLY = b"""
    .section .rodata
    .balign 8
    .globl pmu_event_table
    .hidden pmu_event_table
    .type pmu_event_table, @object
pmu_event_table:
    .incbin "table.bin"
    .size pmu_event_table, . - pmu_event_table
    .section .note.GNU-stack, "", @progbits
"""


def with_event_data(tables: list[Table], folders: Sequence[Path],
                    numbering: Numbering) -> list[Table]:
    """The user's tables come first, so they win where two tables have the same name for a core."""
    return [table for folder in folders for table in event_data.read(folder, numbering)] + tables


def all_tables(parts: Path, folders: Sequence[Path]) -> list[Table]:
    return with_event_data(catalog.load(parts / "events.json"), folders, Numbering.load(parts))


def write_object(tables: list[Table], path: Path) -> None:
    """The file appears whole or not at all, as another build may want it at the same moment."""
    with tempfile.TemporaryDirectory(dir=path.parent) as name:
        scratch = Path(name).absolute()
        (scratch / "table.bin").write_bytes(blob.pack(tables))
        tools.call("as", "-o", "table.o", stdin=ASSEMBLY, cwd=scratch)
        (scratch / "table.o").replace(path)


def cached_object(parts: Path, folders: Sequence[Path], cache: Path) -> Path:
    inputs = [parts / "events.json", parts / "numbering.json",
              *sorted(Path(__file__).parent.glob("*.py"))]
    digest = hashlib.blake2b(digest_size=16)
    for folder in folders:
        for source in event_data.sources(folder, Numbering.load(parts)):
            digest.update(repr(source.processors).encode())
            inputs += source.files()
    for path in inputs:
        digest.update(path.read_bytes())
    path = cache / f"events-{digest.hexdigest()}.o"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        write_object(all_tables(parts, folders), path)
    return path
