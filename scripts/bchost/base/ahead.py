"""Lets another core work out a long series of numbers, ahead of their use."""

import array
import itertools
import os
from collections.abc import Iterator

BLOCK_NUMBERS = 1024


def in_child(numbers: Iterator[int]) -> Iterator[int]:
    """Each must fit 64 bits. If the child process fails, the series ends early."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.close(reading)
            with open(writing, "wb") as pipe:
                while block := array.array("q", itertools.islice(numbers, BLOCK_NUMBERS)):
                    pipe.write(block)
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with open(reading, "rb") as results:
            while data := results.read(8 * BLOCK_NUMBERS):
                yield from array.array("q", data[:len(data) & -8])
    finally:
        os.waitpid(child, 0)
