"""Lays tables out as vendor.c in pmu/ reads them, with offsets so that nothing is relocated."""

import struct

from ..base.errors import BadInput
from .catalog import Encoding, Table

HEADER = struct.Struct("<5I")
MATCH = struct.Struct("<32sBBH4I")
ENTRY = struct.Struct("<HH")
ENCODING = struct.Struct("<QQHHBBBBI4x")
MOST = 1 << 16


def _packed(encoding: Encoding, errata: int) -> bytes:
    return ENCODING.pack(encoding.config, encoding.filter or 0, encoding.counters,
                         encoding.counters_of_eight,
                         0 if encoding.fixed is None else encoding.fixed + 1, encoding.filters,
                         encoding.alone, encoding.filter is not None, errata)


def pack(tables: list[Table]) -> bytes:
    """Where two tables give a processor the same name, the earlier one holds."""
    events = [event for table in tables for event in table.events]
    names = {name: index for index, name in enumerate(sorted({event.name for event in events}))}
    encodings = {encoding: index
                 for index, encoding in enumerate({event.encoding: 0 for event in events})}
    if max(len(names), len(encodings)) > MOST:
        raise BadInput(f"the event data has more than {MOST} different names or encodings")
    blob = bytearray(HEADER.size)

    def add(part: bytes, alignment: int = 8) -> int:
        blob.extend(bytes(-len(blob) % alignment) + part)
        return len(blob) - len(part)

    matches = []
    for table in tables:
        entries = sorted({names[event.name]: encodings[event.encoding]
                          for event in table.events}.items())
        start = add(b"".join(ENTRY.pack(*entry) for entry in entries))
        matches += [MATCH.pack(row.models.to_bytes(32, "little"), row.maker, row.family,
                               row.steppings, row.core_mask, row.core_id, len(entries), start)
                    for row in table.processors]
    texts = [add(name.encode() + b"\0", alignment=1) for name in names]
    errata = {ids: add(ids.encode() + b"\0", alignment=1)
              for ids in sorted({encoding.errata for encoding in encodings} - {""})}
    packed = b"".join(_packed(encoding, errata.get(encoding.errata, 0)) for encoding in encodings)
    header = (len(names), add(struct.pack(f"<{len(texts)}I", *texts)),
              len(matches), add(b"".join(matches)), add(packed))
    blob[:HEADER.size] = HEADER.pack(*header)
    return bytes(blob)
