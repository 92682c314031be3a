"""How much memory a machine needs to start an image."""

import struct
from pathlib import Path

MIB = 1 << 20
BESIDES = 140 * MIB  # The firmware's own, and what efi/machine/memory.c sets aside.


def least_memory_mib(efi: Path) -> int:
    """An estimate, in which everything counts twice.

    Firmware holds the file while it loads it, and the runtime keeps a copy of the globals.
    """
    with efi.open("rb") as file:
        headers = file.read(4096)
    optional = struct.unpack_from("<I", headers, 0x3C)[0] + 24
    loaded: int = struct.unpack_from("<I", headers, optional + 56)[0]  # SizeOfImage
    return (2 * loaded + BESIDES) // MIB
