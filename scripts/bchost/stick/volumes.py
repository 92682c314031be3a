"""Read-only access to a stick's files, whether it is mounted or a disk image."""

import json
import os
from pathlib import Path
from typing import Protocol

from ..base import tools
from ..base.errors import BadInput
from .fat import FatImage

SECTOR = 512
HEAD_BYTES = 64 * SECTOR  # Holds a GPT with its usual 128 entries.
PROTECTIVE_MBR = "ee"  # The type of the one MBR partition that stands in front of a GPT.
LARGER_THAN_ANY_DISK = 1 << 50


class Volume(Protocol):
    def names(self, folder: str) -> list[str]:
        """What a folder holds; nothing if there is no such folder."""

    def read(self, path: str) -> bytes | None:
        """A file's contents; None if there is no such file."""


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def names(self, folder: str) -> list[str]:
        return os.listdir(self.root / folder) if (self.root / folder).is_dir() else []

    def read(self, path: str) -> bytes | None:
        return (self.root / path).read_bytes() if (self.root / path).is_file() else None


def is_disk(head: bytes) -> bool:
    return head[510:512] == b"\x55\xaa" and b"\0" in head[:510]


def is_fat(sector: bytes) -> bool:
    return is_disk(sector) and b"FAT" in (sector[54:57], sector[82:85])


def _partitions(descriptor: int) -> list[tuple[int, str]]:
    """The byte offset and the type of each partition that sfdisk finds on an open disk."""
    try:
        listing = tools.call("sfdisk", "--json", f"/dev/fd/{descriptor}", pass_fds=[descriptor])
    except tools.Failed:
        return []  # There is no partition table.
    table = json.loads(listing.decode(errors="replace"))["partitiontable"]
    return [(row["start"] * table["sectorsize"], row["type"])
            for row in table.get("partitions", [])]


def partition_offsets(descriptor: int, head: bytes) -> list[int]:
    found = _partitions(descriptor)
    # sfdisk rejects a GPT that reaches past the end of the file, as it does in a copy of only the
    # start of a stick. It accepts the same table at the start of a huge, empty file in memory.
    if any(kind == PROTECTIVE_MBR for _, kind in found):
        with open(os.memfd_create("disk"), "wb", buffering=0) as padded:
            padded.write(head)
            padded.truncate(LARGER_THAN_ANY_DISK)
            found = _partitions(padded.fileno())
    return [offset for offset, _ in found]


def fat_volumes(image: Path, head: bytes) -> list[FatImage]:
    """The FAT volumes of a GPT or MBR disk. An image with no partitions may be one itself."""
    volumes = []
    with image.open("rb") as disk:
        size = disk.seek(0, os.SEEK_END)
        for offset in sorted({0, *partition_offsets(disk.fileno(), head)}):
            disk.seek(min(offset, size))
            if is_fat(disk.read(SECTOR)):
                volumes.append(FatImage(image, offset))
    if not volumes:
        raise BadInput(f"{image} is a disk image without a FAT volume")
    return volumes
