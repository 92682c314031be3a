"""Keeps Python's collector of cycles out of the way while a large structure is built."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def paused() -> Iterator[None]:
    """Otherwise it searches a growing tree over and over, which takes longer than building it."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def never_free(*objects: object) -> None:
    """For a command that is about to end, since freeing 100,000 cases takes a part of a second."""
    cycle = [*objects]
    cycle.append(cycle)
    gc.freeze()
