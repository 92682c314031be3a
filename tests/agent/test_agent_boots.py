"""The ways to boot the agent, what it says when it cannot start, resets, and Secure Boot."""

import ctypes
import json
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import firmware_memory
import pytest
from agent_rig import (FINE, FIXED, READY, RESET, VIRTIO, Owner, booted, booted_by_pxe,
                       firmware_for_http_boot, follow, statuses)
from model.core import Registers, library
from model.guest import Guest
from model.harness import ModelledMachine
from model.session import Session

from bchost import results
from bchost.base import places, tools
from bchost.stick import disk

pytestmark = pytest.mark.slow

TEST_KEY = Path("/usr/share/ovmf/PkKek-1-snakeoil.key")
# A delivery mode and two destination shorthands of the APIC's interrupt command register.
INIT, ONE_CORE, ALL_OTHER_CORES = 5, 0, 3
# How two kinds of block in edk2's pool begin.
OPEN_PROTOCOL_ENTRY = b"podl"
ARP_ENTRY = rb"\x18\0\0\0..\x01\0\0\x08\x06\x04"
# QEMU starts this for each connection, with the connection as its standard input and output.
WEB_SERVER = r"""#!/usr/bin/python3
import pathlib, sys
body = pathlib.Path(__file__).with_name("agent.efi").read_bytes()
while request := sys.stdin.buffer.readline():
    while sys.stdin.buffer.readline().strip():
        pass
    sys.stdout.buffer.write(b"HTTP/1.1 200 OK\r\nContent-Type: application/efi\r\n"
                            b"Content-Length: %d\r\n\r\n" % len(body))
    sys.stdout.buffer.write(body if request.startswith(b"GET") else b"")
    sys.stdout.buffer.flush()
"""


@pytest.fixture
def owner(tmp_path):
    return Owner(tmp_path)


def test_pxe_boot_with_an_e1000_and_dhcp(owner):
    with booted_by_pxe(owner, "e1000", cores=1) as agent:
        assert owner.run(FINE, agent.address, "--set", "network=off").returncode == 0
    assert results.load(owner.out).header["network"] == "off"
    assert disk.names(owner.folder / "blank.img") == ["empty", "empty/file"]


def test_jobs_leave_no_memory_and_no_task_segment_behind(owner, tmp_path_factory):
    free, segments = [], set()
    with booted_by_pxe(owner, VIRTIO, *FIXED, memory=192) as agent:
        specs = [owner.spec(FINE + more, "--set", "cpu=all")
                 for more in ("", "char more[1 << 20] = {1};")]
        for spec in specs * 3:
            follow(spec, agent.address, tmp_path_factory.mktemp("run"))
            free.append(json.loads(owner.hello(agent.address))["free_bytes"])
            registers = agent.vm.qmp("human-monitor-command", **{"command-line": "info registers"})
            segments.add(re.search(r"TR =\w+ (\w+)", registers)[1])
    # Packets that the firmware still holds when it is asked can take a page or two.
    assert max(free) - min(free) <= 16 << 10 and free[0] > 100 << 20
    # The two images lie at different addresses, so their own segments would too.
    assert len(segments) == 1


def test_other_cores_are_woken_after_a_job_only_if_it_used_one_and_then_all_at_once(owner):
    """OVMF needs 10 ms for each INIT, which on a large machine would keep the next job waiting."""
    log = owner.folder / "apic"

    def targets_of_inits(cpu):
        start = log.stat().st_size
        assert owner.run(FINE, agent.address, "--set", f"cpu={cpu}").returncode == 0
        owner.hello(agent.address)
        commands = re.findall(rb"apic_mem_writel 0x300 = (\w+)", log.read_bytes()[start:])
        return [word >> 18 & 3 for word in (int(text, 16) for text in commands)
                if word >> 8 & 7 == INIT]

    with booted(owner.make_stick(*FIXED), cores=4,
                hardware=["-d", "trace:apic_mem_writel", "-D", log]) as agent:
        *of_job, of_agent = targets_of_inits(cpu=1)
        assert set(of_job) == {ONE_CORE} and of_agent == ALL_OTHER_CORES
        assert targets_of_inits(cpu=0) == []


def count_blocks(owner, agent, *starts):
    """Some leaks are too small to show soon in the free pages, so their blocks are counted."""
    memory = firmware_memory.snapshot(owner, agent, 192)
    return [firmware_memory.count_blocks(memory, start) for start in starts]


def test_the_runs_on_the_stick_take_no_memory(owner, tmp_path_factory):
    stick, free = owner.make_stick(*FIXED), []
    with booted(stick, "e1000", memory=192, cores=1) as agent:
        spec = owner.spec(FINE)
        for _ in range(3):
            follow(spec, agent.address, tmp_path_factory.mktemp("run"))
            free.append(firmware_memory.free(owner, agent, 192))
        told = json.loads(owner.hello(agent.address))["free_bytes"]
    assert [each.bytes for each in free] == [free[0].bytes] * 3
    # GetMemoryMap does not report as free the few pages that are set aside for runtime types.
    assert told <= free[-1].pages * firmware_memory.PAGE <= told + 2 * disk.MIB
    assert [run.complete for run in results.load_all(stick)[0]] == [True] * 3


@pytest.mark.parametrize("before, after", [(Owner.hello, Owner.hello),
                                           (Owner.hello, Owner.wait_for_unmount),
                                           (Owner.wait_for_unmount, Owner.hello)])
def test_a_stick_that_is_pulled_between_jobs_is_named_and_the_jobs_go_on(owner, before, after):
    stick = owner.make_stick(*FIXED)
    with booted(stick, cores=1) as agent:
        assert owner.run(FINE, agent.address).returncode == 0
        before(owner, agent.address)
        agent.vm.qmp("device_del", id="usb-stick")
        after(owner, agent.address)
        assert owner.run(FINE, agent.address).returncode == 0
        agent.expect("Results are no longer kept on the stick: ")
        agent.expect("pulled out")
    assert [run.complete for run in results.load_all(stick)[0]] == [True]


def test_connections_and_idling_after_a_pxe_boot_leave_nothing_in_the_firmware(owner):
    with booted_by_pxe(owner, VIRTIO, *FIXED, memory=192, cores=1) as agent:
        before = count_blocks(owner, agent, OPEN_PROTOCOL_ENTRY, ARP_ENTRY)
        for _ in range(3):
            time.sleep(1)
            owner.hello(agent.address)
        assert count_blocks(owner, agent, OPEN_PROTOCOL_ENTRY, ARP_ENTRY) == before
    assert before[0] > 0


def test_http_boot(owner):
    blank_stick = owner.serve(*FIXED)
    server = owner.folder / "served/serve"
    server.write_text(WEB_SERVER)
    server.chmod(0o755)
    firmware = firmware_for_http_boot(owner.folder, b"http://10.0.2.100/agent.efi")
    with booted(blank_stick, f"{VIRTIO},bootindex=1", f",guestfwd=tcp:10.0.2.100:80-cmd:{server}",
                firmware=firmware, cores=1) as agent:
        assert owner.run(FINE, agent.address).returncode == 0


@pytest.mark.parametrize("machine, words", [
    ({"card": None}, ["There is no network card", "Onboard LAN"]),
    ({"card": "e1000,romfile="}, ["no driver for the network card", "Network Stack"]),
    ({"hardware": ["-fw_cfg", "opt/org.tianocore/IPv4Support,string=no"]}, ["has no TCP", "IPv4"]),
    ({"hardware": ["-cpu", "max,-rdrand"]}, ["no good random numbers"])])
def test_an_agent_that_cannot_start_says_why(owner, machine, words):
    with booted(owner.make_stick(), until="The agent cannot start", cores=1, **machine) as agent:
        assert all(word.encode() in agent.vm.serial for word in words)


def test_the_agent_of_the_downloads_checks_the_machine_and_opens_no_port(tmp_path):
    disk.create(tmp_path / "stick", {disk.BOOT_FILE: (places.parts() / "agent.efi").read_bytes()})
    with booted(tmp_path / "stick", until="The agent cannot start", cores=1) as agent:
        assert b"all that the agent needs, but this copy has no keys" in agent.vm.serial
        assert READY.encode() not in agent.vm.serial


def test_a_reset_costs_one_case(owner):
    stick = owner.make_stick(*FIXED)
    with booted(stick, cores=1) as agent:
        done = owner.run(f"""
            BC_BENCH(a) {{ BC_LOOP {{ }} }}
            BC_BENCH(b) {{ BC_LOOP {{ {RESET} }} }}
            BC_BENCH(c) {{ BC_LOOP {{ }} }}""", agent.address, "--set", "timeout=1")
    assert statuses(owner.out) == [("a", "ok"), ("b", "crashed"), ("c", "ok")]
    assert done.returncode == 1 and "the machine was reset" in done.stderr
    assert "silent for 18 seconds" in done.stderr
    (kept,), _ = results.load_all(stick)
    assert kept.lines == results.load(owner.out).lines and kept.boots == 2


def test_secure_boot_runs_a_signed_job_and_refuses_an_unsigned_one(owner):
    sign = ["--sign", owner.folder / "key", TEST_KEY.with_suffix(".pem")]
    tools.call("openssl", "rsa", "-in", TEST_KEY, "-passin", "pass:snakeoil", "-out", sign[1])
    with booted(owner.make_stick(*FIXED, *sign), cores=1, firmware=(
            Path("/usr/share/OVMF/OVMF_CODE_4M.secboot.fd"),
            Path("/usr/share/OVMF/OVMF_VARS_4M.snakeoil.fd")), hardware=(
            "-machine", "smm=on", "-global",
            "driver=cfi.pflash01,property=secure,value=on")) as agent:
        unsigned = owner.run(FINE, agent.address)
        assert unsigned.returncode == 2 and "Secure Boot refuses" in unsigned.stderr
        assert owner.run(FINE, agent.address, *sign).returncode == 0


def without_speedstep(core):
    """Such a core can change its frequency only by turning HWP on, which lasts until a reset."""
    eax, ebx, ecx, edx = core.cpuid(1, 0)
    library().model_set_cpuid(core._model, ctypes.c_uint32(1), ctypes.c_uint32(0),
                              Registers(eax, ebx, ecx & ~(1 << 7), edx))


def test_counts_behind_the_model_and_a_control_that_outlasts_its_job(owner):
    machine, folder = ModelledMachine("skylake"), owner.folder
    without_speedstep(machine.cores[0])
    debugging = ["-icount", "shift=6,sleep=on", "-set", f"chardev.serial.logfile={folder}/serial",
                 "-d", "trace:apic_*write*", "-D", folder / "apic",
                 "-chardev", f"socket,id=gdb,path={folder}/gdb,server=on,wait=off",
                 "-gdb", "chardev:gdb", "-qmp", f"unix:{folder}/qmp,server=on,wait=off"]
    with booted(owner.make_stick(*FIXED), hardware=debugging, cores=1) as agent:
        with socket.socket(socket.AF_UNIX) as stub, socket.socket(socket.AF_UNIX) as monitor, \
                ThreadPoolExecutor(1) as thread:
            stub.connect(f"{folder}/gdb")
            monitor.connect(f"{folder}/qmp")
            stub.recv(100)  # The stub stops the machine for its new client, and says so.
            guest = Guest(stub, monitor, folder)
            job = thread.submit(owner.run, 'BC_ASM(adds, 100, "", "add rax, rbx; add rcx, rbx");',
                                agent.address, "--set", "events=cycles,instructions",
                                "--set", "frequency=max", "--patience", "120")
            Session(guest, machine.cores[:1], machine.accesses, most_interrupts=0).serve()
            guest.ask("D")
            assert job.result().returncode == 0
        (case,) = results.load(owner.out).cases
        assert [(case.metrics[key].source, case.value(key)) for key in ("instructions", "cycles")
                ] == [("counted", 2), ("counted", 6)]
        assert machine.cores[0].complaints() == ["0x770: 0 became 0x1"]  # HWP stays on.
        later = owner.run(FINE, agent.address)
    assert "an earlier job set frequency = max" in " ".join(later.stdout.split())
