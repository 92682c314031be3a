"""Finds LLVM's tools, of which Debian may install several releases side by side."""

import os
import re
from pathlib import Path

from ..base import tools


def newest_installed(name: str) -> str | None:
    found = [path for folder in os.get_exec_path() for path in Path(folder).glob(f"llvm-{name}*")
             if re.fullmatch(rf"llvm-{name}(-\d+)?", path.name) and os.access(path, os.X_OK)]
    return str(max(found, key=version)) if found else None


def version(tool: Path) -> int:
    # Debian's unnumbered name is a link into /usr/lib/llvm-N, which spares starting it.
    found = re.search(r"llvm-(?:\w+-)?(\d+)", str(tool.resolve())) or re.search(
        r"version (\d+)", tools.call(str(tool), "--version").decode())
    return int(found[1]) if found else 0
