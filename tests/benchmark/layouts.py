#!/usr/bin/python3
"""Measures how often the 2% gate fails an unrelated edit, and how often it finds a true 3%."""

import argparse
import math
import random
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import rig
import targets
from verdicts import Verdicts

sys.path.insert(0, str(rig.ROOT / "scripts"))
from bchost.commands import compare  # noqa: E402
from bchost.compare.sides import Side  # noqa: E402

SUITE = Path(__file__).with_suffix(".cpp")
KERNELS = 10


def unused_code(rng, name):
    text = "x" * rng.randrange(1, 5000)
    steps = "".join(f"a = a / (b + {rng.randrange(99)}) + a % b;" for _ in range(rng.randrange(9)))
    return f'''char {name}_zeros[{rng.randrange(1, 40000)}];
               int {name}_data[{rng.randrange(1, 3000)}] = {{1}};
               const char *{name}_text(void) {{ return "{text}"; }}
               int {name}_function(int a, int b) {{ {steps} return a; }}\n'''


def edited(seed, extra=(0,)):
    """The arguments for a copy of the suite with another label, path, link order and dead code."""
    rng = random.Random(seed)
    folder = rig.new_folder() / ("d" * rng.randrange(1, 100))
    folder.mkdir()
    label = "l" * rng.randrange(1, 300)
    (folder / "edit.h").write_text(
        f"#define EXTRA {', '.join(map(str, extra))}\n{unused_code(rng, 'here')}"
        f'BC_BENCH(other, BC_ABOUT("{label}")) {{ BC_LOOP {{ }} }}\n'
        f'std::string other_label = "{label}";\n')
    sources = [shutil.copy(SUITE, folder)]
    for name in ("one", "two")[:rng.randrange(3)]:
        sources.append(folder / f"{name}.c")
        sources[-1].write_text(unused_code(rng, name))
    rng.shuffle(sources)
    return [*sources, "--select", "k*"]


def gate(old, new):
    """The number of kernels that fail it."""
    arguments = argparse.Namespace(metric="instructions", fail_above=0.02, select="*")
    rows = compare.rows_of(Side("old", old.folder), Side("new", new.folder), arguments)
    return sum(bool(row.summary.status) for row in rows)


def whole_gate_seconds(root, seed):
    started = time.perf_counter()
    sides = [rig.barecycle(*edited(seed + side), on="qemu", root=root).folder for side in (0, 1)]
    subprocess.run([root / "scripts/barecycle", "compare", *sides, "--metric", "instructions",
                    "--fail-above", "2%"], stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=100, help="how many edits to try")
    parser.add_argument("--release", type=Path, help=f"a checkout of release {targets.BASELINE}")
    args = parser.parse_args()
    lines, seeds = Verdicts(), range(1, args.edits + 1)

    old = rig.barecycle(*edited(0), on="qemu")
    moved = sum("layouts" in result["metrics"]["instructions"] for result in old.results)
    lines.say(None, f"layout moves the counts of {moved} of the {KERNELS} kernels")
    failed = sum(gate(old, rig.barecycle(*edited(seed), on="qemu")) > 0 for seed in seeds)
    lines.say(failed <= args.edits / 100, f"{failed} of {args.edits} unrelated edits fail the 2% "
              "gate (target: at most 1 in 100)", timed=False)

    extra = [math.ceil(0.03 * count) for count in old.figures("instructions").values()]
    found = [gate(old, rig.barecycle(*edited(seed, extra), on="qemu"))
             for seed in seeds[::KERNELS]]
    lines.say(sum(found) >= 0.95 * KERNELS * len(found),
              f"{sum(found)} of {KERNELS * len(found)} regressions of 3%, each beside such an "
              "edit, fail it (target: at least 95 in 100)", timed=False)

    release = args.release or targets.baseline()
    rig.barecycle(targets.HASH, on="qemu", root=release)  # It may have to build itself.
    turns = [[whole_gate_seconds(root, seed) for root in (rig.ROOT, release)]
             for seed in seeds[::25]]
    now, then = map(statistics.median, zip(*turns))
    lines.say(now <= 2 * then, f"the gate, with both runs: {now:.1f} s (target: at most twice "
              f"release {targets.BASELINE}'s {then:.1f} s)")
    return lines.status


if __name__ == "__main__":
    sys.exit(main())
