"""Finds the image in the guest before its first instruction, by the tables that UEFI keeps for
debuggers (UEFI specification, "EFI Debug Support Table")."""

import re
import uuid

SYSTEM_TABLE_SIGNATURE = b"IBI SYST"
POINTER_ALIGNMENT = 4 << 20
IMAGE_TABLE = uuid.UUID("49152e77-1ada-4764-b7a2-7afefed95e8b").bytes_le
EXECUTABLE = 1 << 29

# Offsets in the system table, the boot services and the loaded image protocol.
BOOT_SERVICES, CONFIGURATION, START_IMAGE, IMAGE_BASE = 96, 104, 208, 64


def _system_table(guest):
    for address in range(POINTER_ALIGNMENT, 1 << 31, POINTER_ALIGNMENT):
        signature, table = guest.unpack("<8sQ", address)
        if signature == SYSTEM_TABLE_SIGNATURE:
            return table
    raise AssertionError("the firmware has left no pointer to its system table")


def configuration(guest, system=None):
    """The addresses of the firmware's tables, by GUID."""
    count, entries = guest.unpack("<QQ", (system or _system_table(guest)) + CONFIGURATION)
    return dict(guest.unpack("<16sQ", entries + 24 * i) for i in range(count))


def _image_range(guest, system, handle):
    _, count, images = guest.unpack("<IIQ", configuration(guest, system)[IMAGE_TABLE])
    for entry in filter(None, reversed(guest.unpack(f"<{count}Q", images))):
        _, loaded, its_handle = guest.unpack("<QQQ", entry)
        if its_handle == handle:
            base, size = guest.unpack("<QQ", loaded + IMAGE_BASE)
            return range(base, base + size)
    raise AssertionError("the firmware does not list the image that it is starting")


def run_to_image(guest):
    """Runs the machine until it is about to start an image, and gives its range of addresses."""
    guest.registers(0)
    system = _system_table(guest)
    start_image = guest.pointer(guest.pointer(system + BOOT_SERVICES) + START_IMAGE)
    guest.ask(f"Z1,{start_image:x},1")
    while (registers := guest.registers(0))["rip"] != start_image:
        guest.resume()
    guest.ask(f"z1,{start_image:x},1")
    return _image_range(guest, system, registers["rcx"])


def find_in_code(guest, base, patterns):
    """Where each string of bytes occurs in the image's code. A match in the middle of another
    instruction does no harm, as QEMU's breakpoints leave memory alone."""
    header = base + guest.unpack("<I", base + 0x3c)[0]
    sections, optional_size = guest.unpack("<6xH12xH", header)
    found = {}
    for i in range(sections):
        size, offset, flags = guest.unpack("<8xII20xI", header + 24 + optional_size + 40 * i)
        if flags & EXECUTABLE:
            code = guest.read(base + offset, size)
            matches = re.finditer(b"|".join(map(re.escape, patterns)), code)
            found |= {base + offset + match.start(): match[0] for match in matches}
    return found
