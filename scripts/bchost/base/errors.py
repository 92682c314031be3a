"""Exit statuses, and the errors that end a command with one."""

import enum
import os
import re
import sys
import tempfile


class Status(enum.IntEnum):
    """The same numbers as the engine's `enum outcome`, which a test holds them to."""

    OK = 0
    FAILED = 1  # A kernel did not end well, or a comparison found a regression.
    BAD_INPUT = 2
    UNFINISHED = 3


class BadInput(Exception):
    """Something that the user can put right. The message names the cause."""

    status = Status.BAD_INPUT


class Unfinished(Exception):
    """The run did not reach its end."""

    status = Status.UNFINISHED


def complain(message: str) -> None:
    """Leaves out scratch folders, which are gone by now, and the number before an object's name."""
    scratch = re.escape(os.path.join(tempfile.gettempdir(), "barecycle-")) + r"\w{8}/(\d+-)?"
    print(f"barecycle: {re.sub(scratch, '', message)}", file=sys.stderr)
