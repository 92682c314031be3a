#!/usr/bin/python3
"""Measures whether profiles and comparisons give the right answers, on the Linux port."""

import collections
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from verdicts import Verdicts

ROOT = Path(__file__).resolve().parents[2]
KERNELS = Path(__file__).with_suffix(".c")


def barecycle(*arguments):
    done = subprocess.run([ROOT / "scripts/barecycle", *arguments], text=True, capture_output=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def measure(folder, source, *arguments):
    barecycle("run", source, "--on", "linux", "-o", folder, *arguments)
    records = map(json.loads, barecycle("show", folder, "--format", "jsonl").splitlines())
    return [record for record in records if record["type"] == "result"]


def samples_gather_at_the_division(folder):
    measure(folder, KERNELS, "--select", "one_division", "--set", "profile=yes")
    rows = re.findall(r"^ +1 +(?:([\d.]+)%)?.* [0-9a-f]+  (\w+)",
                      barecycle("annotate", folder, "one_division"), re.M)
    at = [mnemonic for _, mnemonic in rows].index("div")
    share = sum(float(percent or 0) for percent, _ in rows[at:at + 2])
    return (f"{share:.0f}% of the samples on the division and the instruction after it, "
            f"2 of {len(rows)} (target: over 50%)"), share > 50


def multiplying_beats_dividing(folder):
    results = measure(folder, ROOT / "bench/examples/hash.c", "--select", "bucket_by_multiply")
    (versus,) = [result["versus"] for result in results if "versus" in result]
    return (f"bucket_by_multiply is {versus['verdict']}: {versus['ratio']:.3f} times the "
            f"{versus['metric']} of bucket_by_division (target: faster)"), \
        versus["verdict"] == "faster"


def a_kernel_does_not_beat_itself(folder):
    verdicts = collections.Counter(result["versus"]["verdict"]
                                   for result in measure(folder, KERNELS, "--select", "itself"))
    wrong = verdicts["faster"] + verdicts["slower"]
    return (f"{wrong} verdicts of faster or slower in {verdicts.total()} comparisons of a kernel "
            f"with itself, {verdicts['equivalent']} of equivalent (target: at most 5 in 100)"), \
        wrong <= 5 and verdicts.total() == 100


def main():
    lines = Verdicts()
    for check in (samples_gather_at_the_division, multiplying_beats_dividing,
                  a_kernel_does_not_beat_itself):
        with tempfile.TemporaryDirectory() as folder:
            figure, holds = check(folder)
        # A comparison must stay honest on a noisy machine, so noise is no excuse for the last.
        lines.say(holds, figure, timed=check is not a_kernel_does_not_beat_itself)
    return lines.status


if __name__ == "__main__":
    sys.exit(main())
