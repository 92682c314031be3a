#!/usr/bin/python3
"""Measures the agent in QEMU: a save's time to its table, jobs in a row, and its memory.

`agent.py N` measures only the memory, over N jobs in place of 1,000.
"""

import contextlib
import math
import os
import shutil
import statistics
import subprocess
import sys
import time

from rig import CPU, ROOT, execute, new_folder
from verdicts import Verdicts

sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests/agent")]

import firmware_memory  # noqa: E402
from agent_rig import FINE, FIXED, LONG_WAIT, Owner, booted, follow  # noqa: E402

MOST_SECONDS = 3
SAVES = 5
JOBS = 1000
SMALL_MIB = 164  # All of it is copied to find how much is free.
PAIRS = 50


def edit(source, number):
    """Every save changes the code, so that no compilation is reused."""
    with open(source, "a") as file:
        file.write(f"int edit_{number} = {time.time_ns() % 10**9};\n")


def cold_seconds(source, number):
    edit(source, number)
    return execute(ROOT / "scripts/barecycle", "run", source, "--cold", "-o", new_folder()).seconds


def watched_seconds(owner, agent, source):
    def read_up_to(words):
        if not any(words in line for line in process.stdout):
            sys.exit(f"--watch ended before it said {words!r}")

    with owner.start("run", source, "--watch", "--on", agent.address,
                     stderr=subprocess.STDOUT) as process:
        try:
            for number in range(SAVES):
                read_up_to("Waiting for a save")
                started = time.perf_counter()
                edit(source, number)
                read_up_to("The run's files are in")
                yield time.perf_counter() - started
        finally:
            process.terminate()


def free_after(jobs, spec, owner, agent):
    for _ in range(jobs):
        follow(spec, agent.address, new_folder())
    return firmware_memory.free(owner, agent, SMALL_MIB)


def judge_saving(lines, owner):
    source = shutil.copy(ROOT / "bench/examples/hash.c", owner.folder)
    cold = statistics.median(cold_seconds(source, f"cold_{number}") for number in range(3))
    # The machine is the one that `run --cold` boots, with a network card.
    with booted(owner.make_stick(*FIXED), memory=1024, display=True, plugin=True) as agent:
        saved = statistics.median(watched_seconds(owner, agent, source))
    lines.say(saved < min(MOST_SECONDS, cold / 2),
              f"from saving hash.c to its table: {saved:.2f} s on the agent, {cold:.2f} s with a "
              f"cold boot (target: under {MOST_SECONDS} s, and under half)")


def job_seconds(owner, agent, pause):
    if pause:
        owner.wait_for_unmount(agent.address)
    started = time.perf_counter()
    with owner.start("run", ROOT / "bench/examples/hash.c", "--on", agent.address, *LONG_WAIT,
                     "-o", new_folder()) as process:
        errors = process.communicate()[1]
    if process.returncode != 0:
        sys.exit(errors)
    return time.perf_counter() - started


@contextlib.contextmanager
def starting_on(cpus):
    """Processes that are started meanwhile stay on these processors."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cpus)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def time_pairs(owner, mib, machine_cpus, command_cpus):
    """Each pair is the time of a job after a pause, and of one straight after that."""
    stick = owner.make_stick(*FIXED, "--force")
    with starting_on(machine_cpus), booted(stick, memory=mib, plugin=True) as agent, \
            starting_on(command_cpus):
        job_seconds(owner, agent, pause=False)
        return [[job_seconds(owner, agent, pause) for pause in (True, False)] for _ in range(PAIRS)]


def judge_succession(lines, owner, mib):
    cpus = os.sched_getaffinity(0)
    for place, machine_cpus, command_cpus in (("has a core to itself", {CPU}, cpus - {CPU} or cpus),
                                              ("shares the command's cores", cpus, cpus)):
        pairs = time_pairs(owner, mib, machine_cpus, command_cpus)
        paused, at_once = map(statistics.mean, zip(*pairs))
        error = 2 * statistics.stdev(second - first for first, second in pairs) / math.sqrt(PAIRS)
        lines.say(at_once <= paused,
                  f"a job on an agent with {mib} MiB that {place}: {at_once:.3f} s straight after "
                  f"another, {paused:.3f} s after a pause, a difference of "
                  f"{(at_once - paused) * 1000:+.0f} ± {error * 1000:.0f} ms (target: no longer)")


def judge_memory(lines, owner, jobs):
    # The virtio driver keeps blocks for its last few dozen packets, so its use of memory varies.
    stick = owner.make_stick(*FIXED, "--force")
    with booted(stick, "e1000", memory=SMALL_MIB, cores=1) as agent:
        spec, started = owner.spec(FINE, "--set", "serial=no"), time.perf_counter()
        first, last = (free_after(count, spec, owner, agent) for count in (1, jobs - 1))
    lines.say(last.bytes == first.bytes,
              f"{jobs} jobs in one boot, in {time.perf_counter() - started:.0f} s: free memory "
              f"changed by {last.bytes - first.bytes} bytes after the first (target: 0), and the "
              f"number of wholly free pages by {last.pages - first.pages}", timed=False)


def main(arguments):
    lines, owner = Verdicts(), Owner(new_folder())
    if not arguments:
        judge_saving(lines, owner)
        for mib in 1024, 4096:
            judge_succession(lines, owner, mib)
    judge_memory(lines, owner, int(arguments[0]) if arguments else JOBS)
    return lines.status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
