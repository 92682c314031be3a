"""What the tests of `run --lab` share."""

import json

from bchost.base import tools

# On a machine without POPCNT, b halts with interrupts off, long before its timeout.
KERNELS = r"""
    #include <cpuid.h>
    BC_BENCH(a) { BC_LOOP { } }
    BC_BENCH(b) {
        unsigned eax, ebx, ecx, edx;
        __cpuid(1, eax, ebx, ecx, edx);
        if (!(ecx & bit_POPCNT))
            __asm__ volatile("cli; hlt");
        BC_LOOP { }
    }
    BC_BENCH(c) { BC_LOOP { } }"""
NOTICE_HANGS = ["--set", "events=instructions", "--set", "steps=1000", "--set", "timeout=1000",
                "--patience", "8"]


def service(port):
    return {"NetworkService": {"address": "127.0.0.1", "port": port, "username": ""}}


def write_lab(owner, **targets):
    (owner.folder / "lab.yaml").write_text(json.dumps({
        "targets": targets, "images": {"ovmf": "/usr/share/ovmf/OVMF.fd"},
        "tools": {"qemu": tools.find("qemu-system-x86_64")}}))
