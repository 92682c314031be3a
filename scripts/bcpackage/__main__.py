"""`python3 -m bcpackage WHAT` prints one generated text; `dist FOLDER` writes the downloads."""

import sys
from pathlib import Path

from . import dist, manuals, metadata

TEXTS = {
    "man": manuals.man_page,
    "completion": manuals.bash_completion,
    "notices": metadata.notices,
    "control": metadata.control,
}

if sys.argv[1] == "dist":
    dist.write(Path(sys.argv[2]))
else:
    sys.stdout.buffer.write(TEXTS[sys.argv[1]]().encode())
