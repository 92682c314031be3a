"""A FAT volume inside a disk image, read and written with mtools instead of being mounted."""

import os
from pathlib import Path

from ..base import tools
from ..base.errors import BadInput


class FatImage:
    def __init__(self, image: Path, offset: int) -> None:
        self.image, self.offset = image, offset

    def mtools(self, command: str, *arguments: str, stdin: bytes = b"") -> bytes:
        """Runs one of mtools' commands on the volume, whose root folder is `::`."""
        # mtools gives "@@" and "?" in an image's name a meaning, so it gets a descriptor's name.
        with self.image.open("rb") as file:
            return tools.call(command, "-i", f"/dev/fd/{file.fileno()}@@{self.offset}", *arguments,
                              stdin=stdin, env={"MTOOLS_SKIP_CHECK": "1"}, pass_fds=[file.fileno()])

    def _if_found(self, command: str, *arguments: str) -> bytes | None:
        try:
            return self.mtools(command, *arguments)
        except tools.Failed as error:
            if "not found" in error.complaint:
                return None
            raise BadInput(f"cannot read the FAT volume in {self.image}: "
                           + " ".join(error.complaint.split())) from error

    def names(self, folder: str) -> list[str]:
        listing = self._if_found("mdir", "-b", f"::/{folder}") or b""
        return [Path(os.fsdecode(line)).name for line in listing.splitlines()]

    def read(self, path: str) -> bytes | None:
        return self._if_found("mtype", f"::/{path}")
