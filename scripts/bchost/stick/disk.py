"""Disk images: a GPT with one FAT32 EFI system partition, read and written without mounting it."""

import hashlib
import uuid
from collections.abc import Mapping
from pathlib import Path

from ..base import tools
from .fat import FatImage

MIB = 1 << 20
SECTOR = 512
PARTITION_START = MIB
SMALLEST = 64 * MIB  # FAT32 needs at least 65,525 clusters, which take just over 32 MiB.
BYTES_PER_CASE = 32 << 10  # Several runs' worth of record, CSV and summary.

BOOT_FILE = "EFI/BOOT/BOOTX64.EFI"
PLAN_FILE = "barecycle/plan.ini"
RESULTS = "barecycle/results"

Files = Mapping[str, bytes]


def _volume(image: Path) -> FatImage:
    return FatImage(image, PARTITION_START)


def size_for(files: Files, cases: int) -> int:
    """An image size that leaves room for the results of so many cases."""
    needed = sum(map(len, files.values())) + cases * BYTES_PER_CASE + SMALLEST // 2
    return -(-needed // SMALLEST) * SMALLEST


def create(image: Path, files: Files, size: int = SMALLEST) -> None:
    """Writes a sparse image. With SOURCE_DATE_EPOCH set, the same files give the same bytes."""
    contents = hashlib.sha256(b"".join(files[name] for name in sorted(files))).hexdigest()
    disk_id, partition_id = (uuid.uuid5(uuid.NAMESPACE_OID, contents + part) for part in "dp")
    start = PARTITION_START // SECTOR
    sectors = (size - PARTITION_START - MIB) // SECTOR  # The backup GPT is in the last MiB.
    with open(image, "wb") as file:
        file.truncate(size)
    table = (f"label: gpt\nlabel-id: {disk_id}\n"
             f"start={start}, size={sectors}, type=U, uuid={partition_id}, name=barecycle\n")
    tools.call("sfdisk", "--quiet", "--no-reread", "--no-tell-kernel", image.absolute(),
               stdin=table.encode())
    _volume(image).mtools("mformat", "-F", "-T", str(sectors), "-h", "64", "-s", "32",
                          "-H", str(start), "-N", contents[:8], "-v", "BARECYCLE", "::")
    _add(image, files, present=[])


def write(image: Path, files: Files) -> None:
    """Adds files to the image, or replaces them."""
    _add(image, files, present=names(image))


def _add(image: Path, files: Files, present: list[str]) -> None:
    # A recursive copy would follow the host's directory order, and the image would vary with it.
    folders = {str(folder) for name in files for folder in Path(name).parents[:-1]}
    missing = sorted(folders - set(present))
    if missing:
        _volume(image).mtools("mmd", *(f"::{folder}" for folder in missing))
    for name in sorted(files):
        _volume(image).mtools("mcopy", "-o", "-", f"::{name}", stdin=files[name])


def read(image: Path, name: str) -> bytes:
    return _volume(image).mtools("mtype", f"::{name}")


def names(image: Path) -> list[str]:
    """The path of every file and folder in the image."""
    listing = _volume(image).mtools("mdir", "-/", "-a", "-b", "::").decode(errors="replace")
    return [line.removeprefix("::/").rstrip("/") for line in listing.splitlines()]
