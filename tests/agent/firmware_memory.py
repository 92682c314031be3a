"""Reads edk2's allocator from a copy of the agent's memory, to find leaks of less than a page.

The layouts are POOL_HEAD and POOL_TAIL of Core/Dxe/Mem/Pool.c, and MEMORY_MAP of Imem.h.
"""

import re
import struct
import time
from typing import NamedTuple

from bchost.agent import wire

PAGE = 4096
POOL_HEAD, POOL_TAIL = 24, 16
CONVENTIONAL = 7
MAP_ENTRY = struct.Struct("<8xQ12xIQQ")  # The next entry, the type, the first and the last byte.
ACKNOWLEDGED_SECONDS = 0.7  # By then TCP has let go of the packets of the greeting.
SNAPSHOTS = 5


class Free(NamedTuple):
    bytes: int  # The free pages, and the room that is left in the pages that the pool has taken.
    pages: int


def snapshot(owner, agent, mib):
    """While it waits for a request, the agent has this connection and no other."""
    dump = owner.folder / "memory"
    owner.hello(agent.address)
    with wire.connect(agent.address, wire.context(owner.keys)) as connection:
        connection.receive(60)
        time.sleep(ACKNOWLEDGED_SECONDS)
        agent.vm.qmp("stop")
        agent.vm.qmp("pmemsave", val=0, size=mib << 20, filename=str(dump))
        agent.vm.qmp("cont")
    memory = dump.read_bytes()
    dump.unlink()
    return memory


def pool_blocks(memory):
    """The addresses that each allocated block covers."""
    for head in re.finditer(b"phd0.{12}(.{8})", memory, re.DOTALL):
        stop = head.start() + int.from_bytes(head[1], "little")
        if memory.startswith(b"ptal", min(stop - POOL_TAIL, len(memory))):
            yield range(head.start(), stop)


def count_blocks(memory, start):
    """How many allocated blocks begin with a pattern."""
    pattern = re.compile(start, re.DOTALL)
    return sum(bool(pattern.match(memory, block[POOL_HEAD])) for block in pool_blocks(memory))


def memory_map(memory):
    """Spare entries are on a list of their own, which is told by its overlapping ranges."""
    entries = {found.start() + 8: MAP_ENTRY.unpack_from(memory, found.start())
               for found in re.finditer(b"mmap\0\0\0\0", memory) if found.start() % 8 == 0}
    lists = []
    for link in entries.keys() - {entry[0] for entry in entries.values()}:
        ranges = []
        while link in entries:
            link, kind, first, last = entries[link]
            ranges.append((first, last, kind))
        ranges.sort()
        if all(left[1] < right[0] for left, right in zip(ranges, ranges[1:])):
            lists.append(ranges)
    return max(lists, key=len)


def free_in(memory):
    pages = sum(last + 1 - first for first, last, kind in memory_map(memory)
                if kind == CONVENTIONAL) // PAGE
    blocks = list(pool_blocks(memory))
    pool = {page for block in blocks for page in range(block[0] // PAGE, block[-1] // PAGE + 1)}
    return Free((pages + len(pool)) * PAGE - sum(map(len, blocks)), pages)


def free(owner, agent, mib):
    """A snapshot can catch a packet on its way, which takes memory only for that moment."""
    owner.wait_for_unmount(agent.address)
    return max(free_in(snapshot(owner, agent, mib)) for _ in range(SNAPSHOTS))
