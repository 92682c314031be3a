#!/usr/bin/python3
"""Measures how often compare fails a suite that did not change, and whether it finds a true 10%.

Each side is three runs in a row. All sides of one build are compared with each other, in both
directions, so a few dozen runs give many comparisons, although not independent ones.
"""

import argparse
import contextlib
import itertools
import os
import subprocess
import sys
from pathlib import Path

import rig
from verdicts import Verdicts

sys.path.insert(0, str(rig.ROOT / "scripts"))
from bchost.commands import compare  # noqa: E402
from bchost.compare.sides import Side  # noqa: E402

SUITE = Path(__file__).with_suffix(".c")
BOOTS = 3
IDLE_SIDES, SLOWER_SIDES, BUSY_SIDES = 5, 2, 5
TURNS = 6  # The comparisons of a turn share their sides, so one turn says little about a rate.


def side(build):
    record = rig.new_folder() / "runs.jsonl"
    record.write_bytes(b"".join((rig.again(build).folder / "results.jsonl").read_bytes()
                                for _ in range(BOOTS)))
    return Side("side", record)


def regressions(old, new):
    """For each case, whether it fails the comparison."""
    arguments = argparse.Namespace(metric=None, fail_above=None, select="*")
    return [bool(row.summary.status) for row in compare.rows_of(old, new, arguments)]


@contextlib.contextmanager
def busy_processes():
    """One for each processor."""
    with contextlib.ExitStack() as stack:
        for _ in os.sched_getaffinity(0):
            process = stack.enter_context(subprocess.Popen(["sh", "-c", "while :; do :; done"]))
            stack.callback(process.kill)
        yield


def false_failures(lines, where, pairs):
    failed = [any(regressions(*pair)) for pair in pairs]
    lines.say(20 * sum(failed) <= len(failed),
              f"a suite against itself, {where}: {sum(failed)} of {len(failed)} comparisons fail "
              "(target: at most 1 in 20)", timed=False)


def take_turn(same, slower):
    """Gives sides of one build when idle, of the slower one, and of the first when busy."""
    idle = [side(same) for _ in range(IDLE_SIDES)]
    worse = [side(slower) for _ in range(SLOWER_SIDES)]
    with busy_processes():
        return idle, worse, [side(same) for _ in range(BUSY_SIDES)]


def main():
    lines = Verdicts()
    same, slower = (rig.barecycle(SUITE, f"--cflags=-DWORK={work}") for work in (100, 110))
    turns = [take_turn(same, slower) for _ in range(TURNS)]
    false_failures(lines, "idle",
                   [pair for idle, _, _ in turns for pair in itertools.permutations(idle, 2)])
    false_failures(lines, "beside busy processes",
                   [pair for _, _, busy in turns for pair in itertools.permutations(busy, 2)])
    false_failures(lines, "first idle and then busy",
                   [pair for idle, _, busy in turns for pair in itertools.product(idle, busy)])

    found = [regressions(*pair) for idle, worse, _ in turns
             for pair in itertools.product(idle, worse)]
    lines.say(all(map(any, found)),
              f"a true 10%, idle: {sum(map(any, found))} of {len(found)} comparisons fail, by "
              f"{sum(map(sum, found))} of their {sum(map(len, found))} cases (target: all "
              "comparisons)", results=rig.RESULTS)
    return lines.status


if __name__ == "__main__":
    sys.exit(main())
