"""Behind the PMU model, each thread counts on its own core, and every core is left as found."""

import pytest
from model import harness
from model.harness import ModelledMachine
from model.team import TeamSession

pytestmark = pytest.mark.slow

SOURCE = """
BC_BENCH(uneven, BC_THREADS("2"), BC_ITERATIONS(10))
{
    if (bc_thread(bc) == 0)
        BC_LOOP { __asm__ volatile("nop"); }
    else
        BC_LOOP { __asm__ volatile(".rept 7; nop; .endr"); }
}

static void fail_if_counted(struct bc *bc)
{
    static int samples;

    if (bc_thread(bc) == 1 && ++samples > 3)
        __builtin_trap();
}

BC_BENCH(goes_wrong, BC_THREADS("2"), BC_ITERATIONS(10))
{
    BC_SAMPLE { fail_if_counted(bc); BC_TIMED { } }
}
"""
PLAN = "rounds = 1\nsamples = 1\nsteps = 0\nevents = cycles, instructions\nprefetch = off\n"


@pytest.fixture(autouse=True)
def cores_run_together(monkeypatch):
    monkeypatch.setattr(harness, "Session", TeamSession)


@pytest.mark.parametrize("profile, cpu", [("skylake", 0), ("zen4", 1)])
def test_each_thread_has_its_own_counts(run, profile, cpu):
    machine = ModelledMachine(profile)
    with machine:
        records = run(SOURCE, plan=f"{PLAN}cpu = {cpu}", env=machine.env).records
    result = records.result("uneven")

    assert [(thread["cpu"], thread["metrics"]["instructions"]["value"],
             thread["metrics"]["cycles"]["value"]) for thread in result["threads"]] == [
        (cpu, 3, 9), (1 - cpu, 9, 27)]
    assert result["metrics"]["instructions"]["source"] == "counted"
    assert result["metrics"]["instructions"]["value"] == 6
    assert records.result("goes_wrong")["reason"] == "thread 1: invalid opcode"
    prefetch_control = 0x1a4 if profile == "skylake" else 0xc0000108
    assert {access.cpu for access in machine.accesses
            if (access.instruction, access.index) == ("wrmsr", prefetch_control)} == {0, 1}
    assert machine.complaints() == []


def test_cores_of_two_kinds_count_nothing_rather_than_the_wrong_event(run):
    machine = ModelledMachine("alderlake-p", "alderlake-e")
    with machine:
        records = run(SOURCE, plan=PLAN + "select = uneven", env=machine.env).records
    result = records.result("uneven")

    assert [thread["kind"] for thread in result["threads"]] == ["performance", "efficiency"]
    assert "cores with different counters" in result["metrics"]["instructions"]["reason"]
    assert machine.complaints() == []
