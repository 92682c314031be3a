"""`run --watch`, on each kind of platform."""

import contextlib
import signal
import subprocess
import threading

import pytest
from agent_rig import FIXED, PATIENT, QUICK, Owner, booted

SOURCE = '#include "body.h"\nBC_BENCH(k) { BC_LOOP { __asm__ volatile(BODY); } }'


def until_it_waits(process):
    said = ""
    while "Waiting for a save" not in said:
        line = process.stdout.readline()
        assert line, said
        said += line
    return said


@pytest.mark.parametrize("on", ["linux", *(pytest.param(on, marks=pytest.mark.slow)
                                           for on in ("qemu", "agent"))])
def test_each_save_of_a_header_gives_a_run_and_its_change(tmp_path, on):
    owner, header = Owner(tmp_path), tmp_path / "body.h"
    header.write_text("#error not yet\n")
    with contextlib.ExitStack() as stack:
        where = ["--on", on]
        if on == "agent":
            agent = stack.enter_context(booted(owner.make_stick(*FIXED), cores=1))
            where = ["--on", agent.address, *PATIENT]
        process = stack.enter_context(owner.start(
            "run", owner.source(SOURCE), "--watch", *where, "-o", "out", *QUICK,
            "--events", "instructions", "--set", "steps=1000", stderr=subprocess.STDOUT,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)))
        limit = threading.Timer(300, process.kill)
        limit.start()
        stack.callback(limit.cancel)
        stack.callback(process.kill)
        assert "did not compile" in until_it_waits(process)

        header.write_text('#define BODY "nop"\n')
        first = until_it_waits(process)
        assert "1 ok" in first and "change" not in first

        (tmp_path / "draft").write_text('#define BODY "nop; nop; nop; nop; nop"\n')
        (tmp_path / "draft").rename(header)  # Many editors save like this.
        second = until_it_waits(process)
        assert "The change from the run before" in second
        assert "+133.3%" in second or on == "linux"  # There the change is one of time.
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert (owner.out / "earlier/0001/results.jsonl").exists()
