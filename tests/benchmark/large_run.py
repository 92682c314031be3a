"""Reading a run of 100,000 results: the time and memory that `show` and `compare` take."""

import json
import sys
import zlib

import rig
import verdicts

CASES, MEASURED = 100_000, 100
SECONDS, MEGABYTES = 5, 300
TRIES = 3  # The median counts.
SOURCE = '#include <barecycle.h>\nBC_BENCH(many, BC_SWEEP("n", "1")) { BC_LOOP { } }\n'
# The targets are for the first. The lines of the second are more than three times as long.
PLANS = {"one round of times": ["--set", "rounds=1", "--events", "none"],
         "the default rounds and events": []}


def line(fields):
    head = json.dumps({key: value for key, value in fields.items() if key != "crc"},
                      separators=(",", ":"))[:-1].encode() + b","
    return head + b'"crc":"%08x"}\n' % zlib.crc32(head)


def enlarged(run):
    """A run's results, repeated under new parameters. Measuring them all would take hours."""
    folder = rig.new_folder()
    with open(folder / "results.jsonl", "wb") as file:
        file.write(line({**run.header, "cases": CASES}))
        for number in range(CASES):
            result = {**run.results[number % MEASURED], "params": {"n": number}}
            begin = {key: result[key] for key in ("run", "job", "kernel", "params", "cpu")}
            file.write(line({"type": "begin", **begin}) + line(result))
        file.write(line({"type": "end", "run": run.header["run"], "cases": CASES, "failures": 0}))
    return folder


def main():
    source, lines = rig.new_folder() / "many.c", verdicts.Verdicts()
    source.write_text(SOURCE)
    for name, plan in PLANS.items():
        old, new = (enlarged(rig.barecycle(source, "--set", f"sweep.n=1..{MEASURED}+1", *plan))
                    for _ in range(2))
        size = (new / "results.jsonl").stat().st_size / 1e6
        for command in ["show", new], ["compare", old, new]:
            tries = [rig.execute(rig.ROOT / "scripts/barecycle", *command) for _ in range(TRIES)]
            done = sorted(tries, key=lambda each: each.seconds)[TRIES // 2]
            assert done.output.count("\nmany n=") >= CASES
            what, peak = f"{command[0]}, {name} ({size:.0f} MB)", done.peak_mib * 2**20 / 1e6
            if not plan:
                lines.say(None, f"{what}: {done.seconds:.1f} s, {peak:.0f} MB")
                continue
            lines.say(done.seconds <= SECONDS,
                      f"{what}: {done.seconds:.1f} s (target: at most {SECONDS} s)")
            lines.say(peak <= MEGABYTES, f"{what}: {peak:.0f} MB (target: at most {MEGABYTES} MB)",
                      timed=False)
    return lines.status


if __name__ == "__main__":
    sys.exit(main())
