"""Names the disk that has filled up, which an error of Linux's does not."""

import shutil
import tempfile
from pathlib import Path

NEARLY_NOTHING = 64 << 10  # A file system refuses writes a few blocks before it has none left.


def if_full(path: Path) -> str:
    """A sentence about the disk that holds `path`, or would. It is empty if there is room."""
    path = path.resolve()
    existing = [place for place in (path, *path.parents) if place.exists()]
    usage = shutil.disk_usage(existing[0])
    if usage.free > NEARLY_NOTHING or usage.total == 0:
        return ""
    mount = next((place for place in existing if place.is_mount()), existing[-1])
    return f"the disk mounted at {mount} is full"


def scratch_if_full() -> str:
    """Likewise for the disk on which programs are built and QEMU's stick is kept."""
    full = if_full(Path(tempfile.gettempdir()))
    return full and f"{full}, and holds the temporary files (TMPDIR names another place)"
