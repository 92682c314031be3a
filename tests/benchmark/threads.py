"""Two cores at once, against likwid-bench and Google Benchmark."""

import json
import os
import statistics
import sys
from pathlib import Path

import rig
from verdicts import Verdicts

SOURCE = Path(__file__).with_name("contention.cpp")
CPUS = sorted(os.sched_getaffinity(0))[:2]
ON_BOTH = ["--set", f"cpu={CPUS[0]}", "--set", f"helpers={CPUS[-1]}"]
BYTES = 512 << 20
TURNS = 3


def bandwidth(lines):
    ours, theirs = [], []
    for _ in range(TURNS):
        run = rig.barecycle(*ON_BOTH, "--select", "memory_read_threads", "--set", "sweep.threads=2",
                            "--set", f"sweep.bytes={BYTES}")
        ours.append(run.figures("total_bytes_per_second")["memory_read_threads"] / 1e9)
        theirs.append(rig.likwid_gbs(BYTES, CPUS))
    ours, theirs = statistics.median(ours), statistics.median(theirs)
    lines.say(ours >= 0.95 * theirs,
              f"memory_read_threads on two cores: {ours:.1f} GB/s, likwid-bench {theirs:.1f} GB/s, "
              f"{100 * ours / theirs:.0f}% (target: at least 95%)")


def contention(lines):
    """Google Benchmark's CPU time is the mean per operation over its threads, as ours is."""
    peer = rig.new_folder() / "peer"
    rig.execute("c++", "-O2", SOURCE, "-o", peer, "-lbenchmark", "-pthread")
    ours, theirs = [], []
    for _ in range(TURNS):
        ours += rig.barecycle(SOURCE, *ON_BOTH).figures("ns").values()
        output = rig.execute("taskset", "-c", ",".join(map(str, CPUS)), peer,
                             "--benchmark_format=json").output
        theirs.append(json.loads(output)["benchmarks"][0]["cpu_time"])
    ours, theirs = statistics.median(ours), statistics.median(theirs)
    lines.say(abs(ours / theirs - 1) <= 0.10,
              f"a contended atomic add: {ours:.1f} ns, Google Benchmark {theirs:.1f} ns, "
              f"{100 * (ours / theirs - 1):+.0f}% (target: within 10%)")


def main():
    lines = Verdicts()
    if len(CPUS) < 2:
        lines.say(None, "this machine has one core, so nothing runs on two")
    else:
        bandwidth(lines)
        contention(lines)
    return lines.status


if __name__ == "__main__":
    sys.exit(main())
