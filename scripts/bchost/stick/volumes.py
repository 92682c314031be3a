"""Read-only access to a stick's files, whether it is mounted or a disk image."""

import os
import struct
import subprocess
from pathlib import Path
from typing import Protocol

from ..base import tools
from ..base.errors import BadInput

SECTOR = 512
HEAD_BYTES = 64 * SECTOR  # Holds a GPT with its usual 128 entries.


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


class FatImage:
    def __init__(self, image: Path, offset: int) -> None:
        self.image, self.offset = image, offset

    def mtools(self, command: str, *arguments: str) -> bytes | None:
        # By descriptor, since mtools gives "@@" and "?" in a file's name a meaning.
        with self.image.open("rb") as image:
            done = subprocess.run(
                [tools.find(command), "-i", f"/dev/stdin@@{self.offset}", *arguments],
                stdin=image, capture_output=True, env={**os.environ, "MTOOLS_SKIP_CHECK": "1"})
        if done.returncode == 0:
            return done.stdout
        if b"not found" in done.stderr:
            return None
        complaint = " ".join(done.stderr.decode(errors="replace").split())
        raise BadInput(f"cannot read the FAT volume in {self.image}: {complaint}")

    def names(self, folder: str) -> list[str]:
        listing = self.mtools("mdir", "-b", f"::/{folder}") or b""
        return [Path(os.fsdecode(line)).name for line in listing.splitlines()]

    def read(self, path: str) -> bytes | None:
        return self.mtools("mtype", f"::/{path}")


def is_disk(head: bytes) -> bool:
    return head[510:512] == b"\x55\xaa" and b"\0" in head[:510]


def is_fat(sector: bytes) -> bool:
    return is_disk(sector) and b"FAT" in (sector[54:57], sector[82:85])


def partition_starts(head: bytes) -> list[int]:
    """In sectors."""
    head = head.ljust(HEAD_BYTES, b"\0")
    if head[SECTOR:SECTOR + 8] != b"EFI PART":
        return [struct.unpack_from("<I", head, 454 + 16 * slot)[0] for slot in range(4)]
    table, count, size = struct.unpack_from("<QII", head, SECTOR + 72)
    entries = range(table * SECTOR, HEAD_BYTES - 40, max(size, 128))[:count]
    return [struct.unpack_from("<Q", head, entry + 32)[0] for entry in entries]


def fat_volumes(image: Path, head: bytes) -> list[FatImage]:
    """The FAT volumes of a GPT or MBR disk, or the one that a bare file system is."""
    volumes = []
    with image.open("rb") as disk:
        size = disk.seek(0, os.SEEK_END)
        for offset in sorted({0, *(start * SECTOR for start in partition_starts(head))}):
            disk.seek(min(offset, size))
            if is_fat(disk.read(SECTOR)):
                volumes.append(FatImage(image, offset))
    if not volumes:
        raise BadInput(f"{image} is a disk image without a FAT volume")
    return volumes
