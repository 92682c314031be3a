"""An agent in QEMU, which can reach nothing and is reached only through a port on 127.0.0.1."""

import contextlib
import os
import select
import socket
import struct
import subprocess
import threading
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from bchost import results
from bchost.agent import keys, wire
from bchost.agent.address import Address
from bchost.agent.job import Endpoint, Job, JobSpec
from bchost.stick import disk
from bchost.vm import qemu

COMMAND = Path(__file__).resolve().parents[2] / "scripts" / "barecycle"
FETCHED = COMMAND.parents[1] / "build/tests/fetched"  # By fetch.sh.
READY = "Ready for: barecycle run --on"
FIXED = ["--address", "10.0.2.15/24"]  # It is quicker than DHCP.
VIRTIO = "virtio-net-pci,romfile="
QUICK = ["--set", "rounds=1", "--set", "samples=2", "--events", "none"]
LONG_WAIT = ["--wait", "120"]
UNMOUNTED_SECONDS = 1.5  # The agent keeps its stick mounted for one second after a job.
FINE = "BC_BENCH(fine) { BC_LOOP { } }"
RESET = '__asm__ volatile("outb %%al, %%dx" :: "a"(6), "d"(0xcf9));'
GLOBAL_VARIABLE = uuid.UUID("8be4df61-93ca-11d2-aa0d-00e098032b8c").bytes_le


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def network(port, card=VIRTIO, options="", guest=""):
    return ["-netdev", f"user,id=n,restrict=on,hostfwd=tcp:127.0.0.1:{port}-{guest}:7470{options}",
            "-device", f"{card},netdev=n"]


def statuses(folder):
    return [(case.kernel, case.status) for case in results.load(folder).cases]


class Owner:
    """A user, with keys and a working folder of their own."""

    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.env = {**os.environ, "XDG_CONFIG_HOME": str(folder / "config"),
                    "XDG_STATE_HOME": str(folder / "state")}
        self.keys = keys.Keys(*(folder / "config/barecycle" / name
                                for name in ("owner.pem", "agent.pem")))

    def start(self, *arguments, **options):
        return subprocess.Popen([COMMAND, *map(str, arguments)], cwd=self.folder, env=self.env,
                                text=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                **{"stderr": subprocess.PIPE, **options})

    def call(self, *arguments):
        done = subprocess.run([COMMAND, *map(str, arguments)], cwd=self.folder, env=self.env,
                              text=True, stdin=subprocess.DEVNULL, capture_output=True, timeout=400)
        print(done.stdout, done.stderr)
        return done

    def make_stick(self, *arguments):
        assert self.call("agent", "-o", "agent.img", *arguments).returncode == 0
        return self.folder / "agent.img"

    def serve(self, *arguments):
        """Writes the agent into the folder `served`, and gives a blank stick."""
        assert self.call("agent", "--efi", "served/agent.efi", *arguments).returncode == 0
        disk.create(self.folder / "blank.img", {"empty/file": b""})
        return self.folder / "blank.img"

    def source(self, text, name="kernels.c"):
        (self.folder / name).write_text(f"#include <barecycle.h>\n#line 1\n{text}\n")
        return name

    def run(self, text, address, *arguments):
        """Gives the ended process. The run's files are in `out`."""
        return self.call("run", self.source(text), "--on", address, "-o", "out", *QUICK, *LONG_WAIT,
                         *arguments)

    @property
    def out(self):
        return self.folder / "out"

    def spec(self, text, *arguments):
        """A job for tests that drive bchost.agent.job themselves."""
        done = self.call("image", self.source(text), "--dir", "files", *QUICK, *arguments)
        assert done.returncode == 0
        image, plan = ((self.folder / "files" / name).read_bytes()
                       for name in (disk.BOOT_FILE, disk.PLAN_FILE))
        return JobSpec(image, plan, wire.context(self.keys), patience=120, wait=120)

    def hello(self, address):
        """What an idle agent says about itself."""
        for _ in range(50):
            with contextlib.suppress(OSError), \
                    wire.connect(address, wire.context(self.keys)) as connection:
                return connection.receive(60)[1]
            time.sleep(0.2)
        raise AssertionError("the agent does not answer")

    def wait_for_unmount(self, address):
        """Returns once the last job has returned its memory, and the agent has left its stick."""
        self.hello(address)
        time.sleep(UNMOUNTED_SECONDS)


def follow(spec, address, folder, note=lambda line: None):
    """Runs a job in this process."""
    Job(spec, Endpoint(address, print, note), folder).run()


@dataclass
class Agent:
    vm: qemu.Vm
    address: Address

    def expect(self, text, start=0):
        assert self.vm.wait_for(text.encode(), 180, start), \
            f"no {text!r} in {bytes(self.vm.serial[-2000:])!r} {self.vm.messages()}"


@contextlib.contextmanager
def booted(stick, card=VIRTIO, options="", hardware=(), until=READY, **machine):
    """A reset boots the machine again, as it does a real one."""
    port = free_port()
    hardware = (*(network(port, card, options) if card else []), *map(str, hardware))
    machine = qemu.Machine(hardware=hardware, **{"memory": 256, "display": False, "plugin": False,
                                                 **machine})
    with qemu.start(machine, stick, ["-action", "reboot=reset"]) as vm:
        agent = Agent(vm, Address("127.0.0.1", port))
        agent.expect(until)
        yield agent


def booted_by_pxe(owner, card, *arguments, **machine):
    """The machine's stick is blank, so the agent can only have come from the network."""
    served = f",tftp={owner.folder}/served,bootfile=agent.efi"
    return booted(owner.serve(*arguments), f"{card},bootindex=1", served, **machine)


def _variables_with(values):
    """OVMF's empty store of variables, with some in it (edk2's VariableFormat.h)."""
    store = bytearray(qemu.Machine().firmware_files()[1].read_bytes())
    at = struct.unpack_from("<H", store, 48)[0] + 28
    for name, data in values.items():
        wide = f"{name}\0".encode("utf-16-le")
        entry = struct.pack("<HBxI28xII16s", 0x55aa, 0x3f, 7, len(wide), len(data),
                            GLOBAL_VARIABLE) + wide + data
        store[at:at + len(entry)] = entry
        at += len(entry) + -len(entry) % 4
    return store


def firmware_for_http_boot(folder, url=b""):
    """OVMF's two files, set to boot from a URL. Without one, it asks the DHCP server for it."""
    path = struct.pack("<BBH", 3, 24, 4 + len(url)) + url + b"\x7f\xff\x04\x00"
    option = struct.pack("<IH", 1, len(path)) + "agent\0".encode("utf-16-le") + path
    (folder / "variables").write_bytes(_variables_with({"Boot0100": option, "BootNext": b"\0\1"}))
    return qemu.Machine().firmware_files()[0], folder / "variables"


class Relay:
    """Stands between clients and an agent. It keeps what the clients send, and cuts the n-th
    connection once `cuts[n]` bytes have passed in both directions together."""

    def __init__(self, agent_address, cuts=()):
        self._target, self.cuts = agent_address, list(cuts)
        self._server = socket.create_server(("127.0.0.1", 0))
        self.address = Address(*self._server.getsockname())
        self.sent = []
        threading.Thread(target=self._serve, daemon=True).start()

    def close(self):
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()

    def _serve(self):
        with contextlib.suppress(OSError):
            while True:
                near = self._server.accept()[0]
                left = self.cuts.pop(0) if self.cuts else 1 << 40
                self.sent.append(bytearray())
                with contextlib.suppress(OSError), near, \
                        socket.create_connection(self._target) as far:
                    while left > 0:
                        source = select.select([near, far], [], [])[0][0]
                        if not (data := source.recv(min(left, 1 << 16))):
                            break
                        (far if source is near else near).sendall(data)
                        self.sent[-1] += data if source is near else b""
                        left -= len(data)
