"""A boot behind the model in which several cores work at once."""

from .session import POLL_SECONDS, Session

PROBE_SECONDS = 1  # A core that reaches no access in this time is waiting for another.


class TeamSession(Session):
    """QEMU has one instruction count for all cores. So a core runs alone while its counters are
    probed, and from the first reading of a sample to the second. Otherwise they all run."""

    _sampling = None
    _has_sampled = False

    def serve(self):
        probing = None
        while b"}" not in self._guest.serial().partition(b'{"type":"end"')[2]:
            alone = probing if self._sampling is None else self._sampling
            stopped = self._guest.resume(alone, POLL_SECONDS if alone is None else PROBE_SECONDS)
            cpu = stopped if alone is None else alone
            registers = self._guest.registers(cpu)
            self._attend(cpu, registers)
            is_probing = cpu != 0 and registers["rip"] in self._sites and not self._has_sampled
            probing = cpu if is_probing else None

    def _rdtsc(self, cpu, registers):
        self._sampling = cpu if self._sampling is None else None
        self._has_sampled = True
        super()._rdtsc(cpu, registers)
