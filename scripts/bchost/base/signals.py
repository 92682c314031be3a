"""Makes a closed terminal and `kill` end the command as Ctrl-C does, with its results kept."""

import contextlib
import signal
from collections.abc import Iterator

ENDINGS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


class Stopped(KeyboardInterrupt):
    """A signal asked the command to end. `status` is what a shell would report for it."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.status = 128 + number


def _stop(number: int, _: object) -> None:
    # A closing terminal and its shell each send SIGHUP. The second must not break off the saving.
    for ending in ENDINGS:
        signal.signal(ending, signal.SIG_IGN)
    raise Stopped(number)


def catch_endings() -> None:
    """A signal that is being ignored, as under nohup, stays ignored."""
    for ending in ENDINGS:
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, _stop)


@contextlib.contextmanager
def deferred() -> Iterator[None]:
    """Lets a short piece of work finish first, with the programs that it starts."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, ENDINGS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
