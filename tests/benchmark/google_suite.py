#!/usr/bin/python3
"""One Google Benchmark file under the real library and under barecycle, and listing a large one."""

import json
import statistics
import sys

import rig
import verdicts
from targets import report

SOURCE = rig.ROOT / "tests/benchmark/steady.cpp"
TURNS = 5


def agreement():
    """The two take turns, so that a change in the machine's speed touches both."""
    peer = rig.new_folder() / "peer"
    rig.execute("c++", "-O2", "-falign-loops=64", "-fPIE", SOURCE, "-o", peer, "-lbenchmark")
    built = rig.barecycle(SOURCE)
    turns = [(rig.execute("taskset", "-c", rig.CPU, peer, "--benchmark_format=json"),
              rig.again(built)) for _ in range(TURNS)]
    for name in built.figures("ns"):
        real = statistics.median(row["cpu_time"] for process, _ in turns for row in
                                 json.loads(process.output)["benchmarks"] if row["name"] == name)
        ours = statistics.median(run.figures("ns")[name] for _, run in turns)
        yield abs(ours / real - 1) <= 0.05, \
            f"{name}: {ours:.4g} ns against {real:.4g}, {ours / real - 1:+.1%} (target: within 5%)"
    real = statistics.median(process.seconds for process, _ in turns)
    ours = statistics.median(run.process.seconds for _, run in turns)
    yield 20 * ours <= real, \
        f"built program: {ours:.3f} s against {real:.2f} s, 1/{real / ours:.0f} (target: 1/20)"


def listing():
    source = rig.new_folder() / "many.cpp"
    source.write_text("#include <benchmark/benchmark.h>\n" + "".join(
        f"static void f{n}(benchmark::State &s) {{ for (auto _ : s) benchmark::DoNotOptimize({n});"
        f" }}\nBENCHMARK(f{n})->DenseRange(1, 10);\n" for n in range(100)))
    command = [rig.ROOT / "scripts/barecycle", "list", source]
    rig.execute(*command)  # This compiles it.
    process = rig.execute(*command)
    cases = len(process.output.splitlines())
    yield cases == 1000 and process.seconds < 5, \
        f"{cases} cases are listed in {process.seconds:.2f} s (target: under 5 s)"


if __name__ == "__main__":
    sys.exit(verdicts.worst([report(agreement), report(listing)]))
