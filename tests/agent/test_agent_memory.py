"""Under an agent, an image takes memory from the firmware only as its kernels need it."""

import json

import firmware_memory
import pytest
from agent_rig import FINE, FIXED, Owner, booted
from bchost import results
from conftest import Records

MIB = 1 << 20
MACHINE_MIB = 768

# Each of these needs more than all before it, so the memory grows at each, and then need not.
GROWING = r"""
#include <stdio.h>
#include <stdlib.h>
#include <sys/sysinfo.h>
static char *touched(size_t bytes) {
    volatile char *block = malloc(bytes);
    for (size_t at = 0; at < bytes; at += 1 << 20) block[at] = 7;
    return (char *)block;
}
static char *early;
static int starts;
__attribute__((constructor)) static void start(void) { early = touched(20 << 20); starts++; }
BC_BENCH(a_constructed) {
    struct sysinfo system;
    sysinfo(&system);
    BC_CHECK(starts == 1 && early[19 << 20] == 7 && system.totalram > 500 << 20);
    BC_LOOP { }
}
BC_BENCH(b_heap, BC_SWEEP("try", "1,2")) { printf("%p", touched(90 << 20)); BC_LOOP { } }
BC_BENCH(c_block, BC_SWEEP("try", "1,2")) { printf("%p", bc_alloc(bc, 260 << 20, 0)); BC_LOOP { } }
BC_BENCH(d_too_much) { bc_alloc(bc, 900 << 20, 0); BC_LOOP { } }
"""


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    return Owner(tmp_path_factory.mktemp("owner"))


@pytest.fixture(scope="module")
def agent(owner):
    with booted(owner.make_stick(*FIXED), memory=MACHINE_MIB) as machine:
        yield machine


def free_bytes(owner, agent):
    owner.wait_for_unmount(agent.address)
    return json.loads(owner.hello(agent.address))["free_bytes"]


def test_a_small_job_leaves_most_memory_untouched(owner, agent):
    """QEMU gets a page from Linux when it is first written, as OVMF does with what it gets back."""
    assert owner.run(FINE, agent.address).returncode == 0
    assert free_bytes(owner, agent) > 600 * MIB
    with open(f"/proc/{agent.vm.process.pid}/statm") as sizes:
        assert int(sizes.read().split()[1]) * 4096 < MACHINE_MIB * MIB * 2 // 3


@pytest.mark.slow
def test_results_are_the_same_whether_or_not_the_memory_had_to_grow(owner, agent):
    # A first job changes what the firmware itself holds, and what the agent keeps for the next.
    owner.run(GROWING, agent.address, "--set", "timeout=60")
    before = free_bytes(owner, agent)
    owner.run(GROWING, agent.address, "--set", "timeout=60")
    records = Records.parse((owner.out / "results.jsonl").read_bytes())
    assert [each["status"] for each in records.results] == ["ok"] * 5 + ["skipped"]
    for kernel in "b_heap", "c_block":
        first, second = (records.result(kernel, **{"try": number}) for number in (1, 2))
        assert first["log"] == second["log"] and first.get("pages") == second.get("pages")
    assert records.result("c_block", **{"try": 1})["pages"] == "2M"
    assert abs(free_bytes(owner, agent) - before) < MIB


@pytest.mark.slow
def test_a_job_takes_over_the_first_memory_of_the_one_before(owner):
    """Giving it back would keep the next job waiting while OVMF overwrites it."""
    with booted(owner.make_stick(*FIXED, "--force"), memory=256, cores=1) as agent:
        addresses = set()
        for _ in range(3):
            assert owner.run(FINE, agent.address).returncode == 0
            addresses.add(int(results.load(owner.out).header["memory"]["address"], 16))
        owner.hello(agent.address)  # It answers once the last job has returned its memory.
        ranges = firmware_memory.memory_map(firmware_memory.snapshot(owner, agent, 256))
    [address] = addresses
    assert min(first for first, last, kind in ranges
               if kind == firmware_memory.CONVENTIONAL and last > address) == address + 32 * MIB


@pytest.mark.slow
def test_memory_that_a_job_had_to_add_is_taken_over_too(owner):
    source = '#include <stdlib.h>\n#include <string.h>\nBC_BENCH(k) { ' \
        'BC_KEEP(memset(malloc(24 << 20), 1, 24 << 20)); BC_LOOP { } }'
    with booted(owner.make_stick(*FIXED, "--force"), memory=1024, cores=1) as agent:
        free = []
        for text in FINE, source, source:
            assert owner.run(text, agent.address).returncode == 0
            free.append(free_bytes(owner, agent))
    assert free[0] - free[1] >= 31 * MIB and abs(free[1] - free[2]) < MIB
