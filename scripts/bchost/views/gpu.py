"""A GPU's figures in words. The machine's own screen says the same (bench/engine/views/gpu.c)."""

from ..results import Json

PHRASES = {"actual_mhz": ("at {:.0f} MHz", 1), "lowest_mhz": ("at least {:.0f} MHz", 1),
           "highest_mhz": ("at most {:.0f} MHz", 1), "asleep": ("asleep {:.0f}% of the time", 100),
           "watts": ("{:.2f} W", 1), "bytes_per_second": ("memory requests {:.0f} MB/s", 1e-6),
           "celsius": ("{:.0f} C", 1), "timer_mhz": ("timer at {:.1f} MHz", 1)}


def words(gpu: Json) -> str:
    if "reason" in gpu:
        return f"not read: {gpu['reason']}"
    figures = [phrase.format(gpu[key] * scale) for key, (phrase, scale) in PHRASES.items()
               if key in gpu]
    absences = [f"{key} absent: {reason}" for key, reason in gpu.get("absent", {}).items()]
    return (f"{gpu.get('design')}, only scanning out: "
            + "; ".join(filter(None, [", ".join(figures), *absences])))
