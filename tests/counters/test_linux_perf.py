"""The Linux port's counters, against a stand-in for perf_event_open (perf_mock.c)."""

import ctypes
import os
import struct
import subprocess

import pytest

from conftest import ROOT, Records

# It chooses its samples, so they come in the pairs that the mock expects. A pair differs by 10
# iterations of 4 operations.
KERNEL = '''BC_BENCH(work, BC_ITERATIONS(10), BC_SAMPLES(5))
    { bc_work(bc, "ops", 4); BC_LOOP { BC_KEEP(1); } }'''
STARTS_A_THREAD = f'''#include "{ROOT}/tests/threads/use_time.h"
    BC_BENCH(work, BC_ITERATIONS(1), BC_SAMPLES(5)) {{ BC_LOOP {{ use_2_ms_in_a_thread(bc); }} }}'''

# Processors for QEMU to imitate, with the design that the record must then name. Its Intel
# processors have no PMU in CPUID.
OTHER_PROCESSORS = {"EPYC-Rome": "Zen 2", "Opteron_G5": "Piledriver",
                    "Skylake-Server": "Skylake", "core2duo": "Core 2"}


@pytest.fixture(params=["host", *(pytest.param(name, marks=pytest.mark.slow)
                                  for name in OTHER_PROCESSORS)])
def processor(request):
    return request.param


@pytest.fixture
def kernel():
    return KERNEL


@pytest.fixture
def count(run, root, tmp_path, processor, kernel):
    """count(events, mode) gives the result, and the requests that Linux would have got."""
    mock, log, folder = tmp_path / "mock.so", tmp_path / "requests", tmp_path / "counted"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", mock,
                    root / "tests/counters/perf_mock.c"], check=True)
    program = run(kernel, "--set", "rounds=1", on="linux").folder / "program.elf"
    program.chmod(0o755)
    folder.mkdir()

    launcher = ["env", f"LD_PRELOAD={mock}"] if processor == "host" else \
        ["qemu-x86_64", "-cpu", f"{processor},check=off", "-E", f"LD_PRELOAD={mock}"]

    def call(events, mode="", profile="no", counters=4):
        subprocess.run(
            [*launcher, program, "--set", f"events={events}", "--set", "rounds=6",
             "--set", "samples=5", "--set", f"profile={profile}", "--run", folder],
            env={**os.environ, "PERF_MOCK": mode, "PERF_MOCK_LOG": log,
                 "PERF_MOCK_COUNTERS": str(counters)},
            check=True)
        record = (folder / "results.jsonl").read_bytes()
        assert processor == "host" or f'"uarch":"{OTHER_PROCESSORS[processor]}"'.encode() in record
        records = Records.parse(record)
        return records.result("work"), log.read_text().splitlines()
    return call


@pytest.mark.parametrize("processor", ["host"])
def test_each_round_times_the_test_loop_although_cycles_are_counted(count):
    result, _ = count("cycles, instructions")
    assert result["metrics"]["cycles"]["source"] == "counted"
    assert len(result["test_loop"]["rounds"]) == len(result["metrics"]["ns"]["rounds"]) == 6


def test_a_group_is_counted_per_operation_without_the_cost_of_reading_it(count):
    result, requests = count("cycles, instructions, r00c4")
    metrics = result["metrics"]
    opened = {"cycles": "type=0 config=0", "instructions": "type=0 config=0x1",
              "r00c4": "type=4 config=0xc4"}
    group = requests[-3:]
    assert [line.split()[0] for line in group] == ["leader", "member", "member"]
    assert [line.split()[3:] for line in group] == \
        [[f"pinned={pinned}", "user_only=1", "inherit=0"] for pinned in (1, 0, 0)]
    for key, request in opened.items():
        place = [" ".join(line.split()[1:3]) for line in group].index(request)
        assert metrics[key]["source"] == "counted"
        assert metrics[key]["rounds"] == [1000 * (place + 1) / 40] * 6
    assert metrics["ipc"]["value"] == \
        pytest.approx(metrics["instructions"]["value"] / metrics["cycles"]["value"])


@pytest.mark.parametrize("many", [12, 200])  # A child does not inherit so long a list.
def test_more_events_than_counters_take_more_groups(count, many):
    events = [f"r{number:02x}c4" for number in range(1, many + 1)]
    result, requests = count(",".join(events))
    assert {result["metrics"][event]["source"] for event in events} == {"counted"}
    assert sum(line.startswith("leader type=4") for line in requests) >= 2 * 6


@pytest.mark.parametrize("counters, largest", [(2, 2), (6, 5)])  # One is left for the watchdog.
def test_linux_and_not_cpuid_says_how_large_a_group_may_be(count, counters, largest):
    _, requests = count(",".join(f"r{number:02x}c4" for number in range(16, 26)), counters=counters)
    groups = "\n".join(requests).split("leader")
    assert max(group.count("type=4") for group in groups) == largest


@pytest.mark.parametrize("mode, reason", [
    ("forbidden", "perf_event_paranoid"),
    ("miscounts", "miscounts a loop of known length"),
    ("no_groups", "perf_event_open: Invalid argument"),
    ("evicted", "did not keep the counters running"),
])
def test_counters_that_fail_give_a_reason_and_no_number(count, processor, mode, reason):
    metrics = count("instructions, r00c4", mode)[0]["metrics"]
    assert "value" not in metrics["r00c4"] and reason in metrics["r00c4"]["reason"]
    if processor == "host":  # QEMU reports a single step as a breakpoint, which ends the stepping.
        instructions = metrics["instructions"]
        assert (instructions["source"], instructions["value"]) == ("stepped", 0.5)
    assert metrics["ticks"]["source"] == ("timed" if processor == "host" else "emulated")


def linux_lets_us_count():
    """Asks for the task's clock in user mode, so that a bad request of the port's is no skip."""
    perf_event_open, software, task_clock, exclude_kernel_and_hypervisor = 298, 1, 1, 0x60
    request = struct.pack("IIQ24xQ16x", software, 64, task_clock, exclude_kernel_and_hypervisor)
    descriptor = ctypes.CDLL(None).syscall(perf_event_open, request, 0, -1, -1, 0)
    if descriptor >= 0:
        os.close(descriptor)
    return descriptor >= 0


needs_perf = pytest.mark.skipif(not linux_lets_us_count(), reason="perf_event_open is refused")


@needs_perf
@pytest.mark.parametrize("processor", ["host"])  # QEMU does not pass perf_event_open on.
def test_linux_itself_reads_our_groups_and_signals_our_overflows(count):
    result, _ = count("cycles, instructions", "software", profile="cycles")
    assert {result["metrics"][key]["source"] for key in ("cycles", "instructions")} == {"counted"}
    profile = result["code"]["profile"]
    assert profile["event"] == "cycles"
    assert sum(dict(profile["samples"]).values()) > 1  # The handler starts the event again.


@needs_perf
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="this machine has one core")
@pytest.mark.parametrize("processor, kernel", [pytest.param("host", STARTS_A_THREAD, id="host")])
def test_linux_adds_a_started_thread_to_the_group(count):
    """In this mode, every event counts a thread's nanoseconds on its core."""
    result, requests = count("cycles, instructions", "software")
    assert requests[-1].endswith("inherit=1")
    for key in ("cycles", "instructions"):
        assert result["metrics"][key]["source"] == "counted"
        assert result["metrics"][key]["value"] > 1.5e6


def test_other_tests_do_not_depend_on_the_hosts_counters(run):
    metrics = run(KERNEL, "--events", "r00c4", on="linux").records.result("work")["metrics"]
    assert "perf_event_paranoid" in metrics["r00c4"]["reason"]
