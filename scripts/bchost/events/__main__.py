"""For make: `python3 -m bchost.events LISTING PARTS [FOLDER...]` writes PARTS/events.{json,o}."""

import sys
from pathlib import Path

from ..base.errors import BadInput
from . import catalog, libpfm, table


def main(listing: Path, parts: Path, *folders: Path) -> None:
    numbering = catalog.Numbering.load(parts)
    built_in = libpfm.read(listing.read_text(errors="replace"), numbering)
    tables = table.with_event_data(built_in, folders, numbering)
    catalog.save(tables, parts / "events.json")
    table.write_object(tables, parts / "events.o")


if __name__ == "__main__":
    try:
        main(*map(Path, sys.argv[1:]))
    except BadInput as error:
        sys.exit(f"EVENT_DATA: {error}")
