"""Running barecycle and its peers, and taking their time and memory."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SCRATCH = tempfile.TemporaryDirectory(prefix="barecycle-benchmark-")
CPU = max(os.sched_getaffinity(0))  # Every tool is measured on this one.
RESULTS = []  # Of all runs in the present part, whose warnings tell of noise.

# Where this is set, Python compiles the whole command at each start, which no installed copy does.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@dataclass
class Process:
    """A command that has ended."""

    output: str
    seconds: float
    peak_mib: float


@dataclass
class Run:
    """A run of barecycle."""

    process: Process
    folder: Path

    def __post_init__(self):
        lines = (self.folder / "results.jsonl").read_text().splitlines()
        self.header, *records = map(json.loads, lines)
        self.results = [record for record in records if record["type"] == "result"]
        RESULTS.extend(self.results)

    def figures(self, metric):
        """By kernel. A figure that is absent ends the benchmark with its reason."""
        for result in self.results:
            if "value" not in result.get("metrics", {}).get(metric, {}):
                sys.exit(f"{result['kernel']} has no {metric}: {result}")
        return {result["kernel"]: result["metrics"][metric]["value"] for result in self.results}


def new_folder():
    return Path(tempfile.mkdtemp(dir=SCRATCH.name))


def execute(*command):
    """GNU time gives the peak, which for a child of Python would be at least Python's own."""
    peak = new_folder() / "peak"
    started = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", "-o", peak, *map(str, command)], cwd=ROOT,
                          text=True, capture_output=True, stdin=subprocess.DEVNULL)
    seconds = time.perf_counter() - started
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return Process(done.stdout, seconds, int(peak.read_text()) / 1024)


def barecycle(*arguments, on="linux", root=ROOT):
    """The whole command: compiling, linking, running and printing the table."""
    folder = new_folder()
    pinned = ["--set", f"cpu={CPU}"] if on == "linux" else []
    return Run(execute(root / "scripts/barecycle", "run", "--on", on, "-o", folder, *pinned,
                       *arguments), folder)


def again(run, *settings):
    """The program of an earlier run by itself, as Google Benchmark's is run: already built."""
    folder, program = new_folder(), run.folder / "program.elf"
    program.chmod(0o755)
    words = [word for setting in (f"cpu={CPU}", *settings) for word in ("--set", setting)]
    return Run(execute(program, *words, "--run", folder), folder)


def google_benchmark(kernels):
    """Gives the process, and the nanoseconds per instruction of each kernel."""
    process = execute("taskset", "-c", CPU, ROOT / "build/benchmark/peer",
                      f"--benchmark_filter=^({'|'.join(kernels)})$", "--benchmark_format=json")
    rows = json.loads(process.output)["benchmarks"]
    return process, {row["name"]: row["cpu_time"] / 64 for row in rows}


def likwid_gbs(size, cpus):
    """Read bandwidth with a thread on each core, and vectors as wide as those of memory_read."""
    flags = Path("/proc/cpuinfo").read_text().split()
    test = "load_avx512" if "avx512f" in flags else "load_avx" if "avx" in flags else "load_sse"
    output = execute("taskset", "-c", ",".join(map(str, cpus)), "likwid-bench", "-t", test,
                     "-w", f"N:{size}B:{len(cpus)}").output
    return float(re.search(r"^MByte/s:\s*(\S+)", output, re.M)[1]) / 1000
