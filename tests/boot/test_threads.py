"""Kernels on several cores: BC_THREADS, threads that a kernel starts, and what may go wrong."""

import os
from pathlib import Path

import pytest

SOURCES = Path(__file__).resolve().parent.parent / "threads"
TOGETHER, ORDINARY = SOURCES / "together.c", SOURCES / "ordinary.cpp"
SLOW = pytest.mark.slow
LINUX = pytest.param("linux", 2, marks=pytest.mark.skipif(
    len(os.sched_getaffinity(0)) < 2, reason="this machine has one core"))
MACHINES = [LINUX, ("qemu", 2), pytest.param("qemu", 4, marks=SLOW),
            pytest.param("qemu", 16, marks=SLOW)]



def measure(run, source, on, cores, plan):
    options = ["--cores", cores] if on == "qemu" else []
    return run(source, *options, on=on, plan=f"rounds = 1\nsamples = 3\ntimeout = 60\n{plan}")


@pytest.mark.parametrize("on, cores", MACHINES)
def test_a_body_runs_on_each_core_and_any_thread_may_fail(run, on, cores):
    last = cores - 1
    records = measure(run, TOGETHER, on, cores, f"""
        sweep.threads = {cores}
        [faults]
        select = bad_address, bad_check, bad_stack, bad_return, bad_barrier, bad_everywhere
        [hangs]
        select = bad_spin, bad_halt, bad_first_halts
        timeout = {0.5 + cores / 8}
        [good]
        select = add, apart
        [too many]
        select = too_many
        sweep.threads = 600
        [afterwards]
        select = last_alone
        cpu = {"all" if on == "qemu" else "auto"}
        """).records
    reasons = {result["kernel"]: (result["status"], result.get("reason"))
               for result in records.results}

    assert reasons["bad_address"] == ("fault", f"thread {last}: page fault at address 0x10")
    assert reasons["bad_check"][1].startswith(f"thread {last}: check failed")
    assert reasons["bad_stack"][1].startswith(f"thread {last}: stack overflow")
    assert reasons["bad_return"][1].startswith(f"thread {last}: the kernel has no timed loop")
    assert "the threads lost step" in reasons["bad_barrier"][1]
    assert reasons["bad_everywhere"][1].endswith("invalid opcode")
    hangs = {"bad_spin": last} | ({"bad_halt": last, "bad_first_halts": 0} if on == "qemu" else {})
    for kernel, thread in hangs.items():
        assert reasons[kernel][0] == "timeout"
        assert reasons[kernel][1].startswith(f"thread {thread} was still running after")
    assert reasons["too_many"][0] == "skipped"
    assert reasons["too_many"][1].startswith("it needs 600 cores, and there are only")

    assert reasons["apart"] == reasons["add"] == ("ok", None)
    add = records.result("add")
    times = [thread["metrics"]["ns"]["value"] for thread in add["threads"]]
    assert len({thread["cpu"] for thread in add["threads"]}) == cores
    assert add["metrics"]["ns"]["value"] == pytest.approx(sum(times) / cores, rel=1e-4, abs=1e-3)
    if max(times) > 0:
        total = add["metrics"]["total_ops_per_second"]["value"]
        assert total == pytest.approx(cores * 1e9 / max(times), rel=1e-4)
        assert add["metrics"]["total_bytes_per_second"]["value"] == pytest.approx(8 * total, 1e-4)
    assert add["started_apart_ns"] >= 0
    assert 3 <= add["metrics"]["instructions"]["value"] < 12
    assert add["metrics"]["instructions"]["uniform"] is False

    # The firmware can start each core again, and one core alone is counted exactly as ever.
    alone = [result for result in records.results if result["kernel"] == "last_alone"]
    assert len(alone) == (cores if on == "qemu" else 1)
    for result in alone:
        assert result["metrics"]["instructions"]["value"] == 3 and "threads" not in result


@pytest.mark.parametrize("on, cores", MACHINES)
def test_ordinary_threads_get_cores_of_their_own(run, on, cores):
    records = measure(run, ORDINARY, on, cores, f"""
        cpu = 0
        helpers = 1..{cores - 1}
        [faults]
        select = bad_too_many, bad_fault
        [hangs]
        select = bad_hang, bad_deadlock
        timeout = 1
        [good]
        select = contended, locks, queue, exceptions, c11, greedy
        """).records
    refusal = f"each needs a core and only {cores} are available (cpu 0-{cores - 1})"

    assert [result["status"] for result in records.results if result["job"] == "good"] == ["ok"] * 6
    contended = records.result("contended")
    assert [thread["cpu"] for thread in contended["own_threads"]] == [1]
    assert contended["metrics"]["instructions"]["uniform"] is False
    assert 3 <= contended["metrics"]["instructions"]["value"] < 12

    greedy = records.result("greedy")
    assert greedy["reported"]["started"] == cores - 1
    assert on == "linux" or greedy["reported"]["concurrency"] == cores
    assert any(refusal in warning for warning in greedy["warnings"])
    assert any("still running when the kernel returned" in line for line in greedy["warnings"])
    assert refusal in records.result("bad_too_many")["reason"]
    assert records.result("bad_fault")["reason"] == "thread 1: page fault at address 0x10"
    assert records.result("bad_hang")["reason"] == "thread 1 was still running after 1 s"
    assert records.result("bad_deadlock")["reason"] == (
        "deadlock: no thread is left to wake threads 0-1" if on == "qemu"
        else "thread 1 was still running after 1 s")
