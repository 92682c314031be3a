#!/usr/bin/python3
"""Measures whether the cost of `barecycle nano --batch` is linear in its rows, in QEMU."""

import sys

from rig import ROOT, Run, execute, new_folder
from verdicts import Verdicts

SMALL, LARGE = 200, 2000
MOST_TIMES = 13  # For ten times the rows, with room for noise.


def seconds(rows):
    """The whole command. No two rows are alike, and none was compiled before."""
    folder = new_folder()
    (folder / "events").write_text("C0.00 INST_RETIRED\n3C.00 CORE_CYCLES\n")
    (folder / "rows").write_text("".join(f'-asm "add rax, {1000 + n}"\n' for n in range(rows)))
    run = Run(execute(ROOT / "scripts/barecycle", "nano", "--batch", folder / "rows",
                      "-config", folder / "events", "-o", folder), folder)
    if len(run.results) != rows or b'"type":"resume"' in (folder / "results.jsonl").read_bytes():
        sys.exit(f"the batch of {rows} did not complete in one boot")
    return run.process.seconds


def main():
    lines = Verdicts()
    seconds(1)  # Makes QEMU's saved state, if there is none.
    boot, small, large = seconds(1), seconds(SMALL), seconds(LARGE)
    times = (large - boot) / (small - boot)
    lines.say(times <= MOST_TIMES,
              f"a batch of {LARGE} snippets takes {large:.1f} s and one of {SMALL} {small:.1f} s: "
              f"{times:.1f} times as long without the {boot:.1f} s that one row takes "
              f"(at most {MOST_TIMES})")
    return lines.status


if __name__ == "__main__":
    sys.exit(main())
