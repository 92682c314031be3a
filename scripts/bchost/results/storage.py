"""Where a record's lines lie. A large file stays on its disk, and a line is read when wanted."""

import io
import itertools
import os
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

LARGE_BYTES = 4 << 20  # A smaller file is kept in memory, so that hundreds of runs can be open.
BLOCK_BYTES = 16 << 10


class OpenFile:
    """A file that is sliced like bytes. It stays open, so a rename does no harm."""

    def __init__(self, file: BinaryIO) -> None:
        self._descriptor = os.dup(file.fileno())
        self._start, self._block = 0, b""  # What was read last. Lines are mostly read in order.
        weakref.finalize(self, os.close, self._descriptor)

    def __getitem__(self, part: slice) -> bytes:
        start, size = part.start - self._start, part.stop - part.start
        if start < 0 or start + size > len(self._block):
            self._block = os.pread(self._descriptor, max(size, BLOCK_BYTES), part.start)
            self._start, start = part.start, 0
        return self._block[start:start + size]

    def whole_lines(self) -> Iterator[bytes]:
        """Reads it afresh, up to a line that may still be growing."""
        with open(f"/proc/self/fd/{self._descriptor}", "rb") as file:
            yield from itertools.takewhile(lambda line: line.endswith(b"\n"), file)


Store = bytes | OpenFile


@dataclass(slots=True, eq=False)
class Extent:
    """One intact line, or several in a row, without the last line break."""

    store: Store
    start: int
    size: int

    def read(self) -> bytes:
        return self.store[self.start:self.start + self.size]

    def extend(self, store: Store, start: int, size: int) -> bool:
        """Takes in the line that follows this one directly, unless that makes for a long read."""
        if self.store is store and self.start + self.size + 1 == start and self.size < LARGE_BYTES:
            self.size += 1 + size
            return True
        return False


class Text(NamedTuple):
    store: Store
    lines: Iterable[bytes]  # With their line breaks. They can be read once.

    @classmethod
    def of_bytes(cls, data: bytes) -> "Text":
        return cls(data, io.BytesIO(data))

    @classmethod
    def of_file(cls, file: BinaryIO, head: bytes = b"") -> "Text":
        """`head` is what has been read of the file already. It may be a pipe."""
        if os.fstat(file.fileno()).st_size < LARGE_BYTES:
            return cls.of_bytes(head + file.read())
        return cls(OpenFile(file), itertools.chain(io.BytesIO(head + file.readline()), file))
