#!/usr/bin/python3
"""Google Benchmark files under the real library and under barecycle, and listing a large one."""

import json
import statistics
import sys

import rig
import verdicts
from targets import report

FOLDER = rig.ROOT / "tests/benchmark"
TURNS = 9


def build(source):
    """Gives the library's program and barecycle's."""
    peer = rig.new_folder() / "peer"
    rig.execute("c++", "-O2", "-falign-loops=64", "-fPIE", source, "-o", peer, "-lbenchmark")
    return peer, rig.barecycle(source)


def race(peer, built, name=None):
    """Pairs of runs of one case, or of all. The library runs first in each."""
    only, select = ([f"--benchmark_filter=^{name}$"], [f"select={name}"]) if name else ([], [])
    return [(rig.execute("taskset", "-c", rig.CPU, peer, "--benchmark_format=json", *only),
             rig.again(built, *select)) for _ in range(TURNS)]


def figures(turns, name):
    """The library's times, and barecycle's times and cycles."""
    return ([row["cpu_time"] for process, _ in turns
             for row in json.loads(process.output)["benchmarks"] if row["name"] == name],
            *([run.figures(key)[name] for _, run in turns] for key in ("cpu_ns", "cycles")))


def seconds(turns):
    return (statistics.median(process.seconds for process, _ in turns),
            statistics.median(run.process.seconds for _, run in turns))


def agreement(name, theirs, ours, share):
    ratio = statistics.median(our / their for their, our in zip(theirs, ours))
    return abs(ratio - 1) <= share, \
        f"{name}: {statistics.median(ours):.4g} ns against {statistics.median(theirs):.4g}, " \
        f"and {ratio - 1:+.1%} in the median pair (target: within {share:.0%})"


def even_loops():
    peer, built = build(FOLDER / "steady.cpp")
    turns = race(peer, built)
    for name in built.figures("cpu_ns"):
        yield agreement(name, *figures(turns, name)[:2], 0.05)
    real, ours = seconds(turns)
    yield 15 * ours <= real, \
        f"even loops: {ours:.3f} s against {real:.2f} s, 1/{real / ours:.0f} (target: 1/15)"


def stateful_loops():
    """A shared host changes its speed within seconds, so the tools take turns at each loop."""
    peer, built = build(FOLDER / "stateful.cpp")
    races = {name: race(peer, built, name) for name in built.figures("cpu_ns")}
    sides = [figures(turns, name) for name, turns in races.items()]
    for name, each in zip(races, sides):
        yield agreement(name, *each[:2], 0.10)
    theirs_vary, ours_vary, in_cycles = (
        statistics.median(statistics.stdev(each) / statistics.mean(each) for each in side)
        for side in zip(*sides))
    yield in_cycles < theirs_vary, \
        f"between processes, the median loop varies by {in_cycles:.2%} in cycles and " \
        f"{ours_vary:.2%} in ns, and by {theirs_vary:.2%} with the library (target: less in cycles)"
    real, ours = map(sum, zip(*map(seconds, races.values())))
    yield None, f"stateful loops: {ours:.2f} s against {real:.2f} s"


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
    sys.exit(verdicts.worst([report(part) for part in (even_loops, stateful_loops, listing)]))
