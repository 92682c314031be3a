"""The QEMU plugin's call stacks: inclusive costs against callgrind's, and the time they add."""

import re
import sys

import counts
import rig
import targets
import verdicts

CSV = rig.ROOT / "tests/fixtures/csv.cpp"
LEAST_SHARE = 0.05  # Of the functions that are compared.
PAIRS = 3
CALLS = {"zlib": 4, "sqlite": 10}  # Under callgrind, among which the first must count little.


def inclusive(file, top):
    """The instructions of each function in one call of `top`."""
    report = rig.execute("callgrind_annotate", "--inclusive=yes", "--threshold=100", "--auto=no",
                         "--show=Ir", file).output
    calls = sum(map(int, re.findall(rf"^cfn={top}(?:\(.*)?\ncalls=(\d+)", file.read_text(), re.M)))
    costs = {}
    for cost, name in re.findall(r"^ *([\d,]+) \(.{6}\)  [^:]*:(.*?)(?: \[/.*| \[pr.*)?$", report,
                                 re.M):
        costs.setdefault(name, int(cost.replace(",", "")) / calls)  # The rest are inlined parts.
    return costs


def agreement(lines, name, top, run, command):
    ours, theirs = rig.new_folder() / "ours", rig.new_folder() / "theirs"
    rig.execute(rig.ROOT / "scripts/barecycle", "annotate", run.folder, run.results[0]["kernel"],
                "--format", "callgrind", "-o", ours)
    rig.execute("env", "LD_BIND_NOW=1", counts.NO_REPEATS, "valgrind", "--tool=callgrind",
                "--compress-strings=no", f"--toggle-collect={top}*",
                f"--callgrind-out-file={theirs}", *command)
    ours, theirs = inclusive(ours, top), inclusive(theirs, top)
    whole = next(cost for each, cost in theirs.items() if each.partition("(")[0] == top)
    dear = [each for each, cost in theirs.items() if LEAST_SHARE * whole <= cost <= whole]
    errors = {each: ours[each] / theirs[each] - 1 for each in dear if each in ours}
    worst = max(errors, key=lambda each: abs(errors[each]))
    lines.say(abs(errors[worst]) <= 0.01, (
        f"{name}: inclusive costs of {len(errors)} functions differ from callgrind's by at most "
        f"{errors[worst]:+.2%}, in {worst[:40]} (target: within 1%)"), timed=False)
    if unmatched := [each[:40] for each in dear if each not in ours and theirs[each] < whole]:
        lines.say(None, f"{name}: only callgrind has the names {', '.join(unmatched)}")
    size = (run.folder / "results.jsonl").stat().st_size
    lines.say(None, f"{name}: the record has {size / 1024:.0f} KiB")


def added_time(lines, name, earlier):
    """The earlier release kept no stacks, and had one layout."""
    seconds = {rig.ROOT: [], earlier: []}
    for root in [*seconds] * PAIRS:
        settings = ["--set", "layouts=1"] * (root != earlier)
        run = counts.ours(name, "instructions", *settings, root=root)
        seconds[root].append(run.process.seconds)
    ratio = min(seconds[rig.ROOT]) / min(seconds[earlier])
    lines.say(ratio <= 1.1, f"{name}: a run takes {ratio:.2f} times as long as in release "
                            f"{targets.BASELINE} (target: at most 1.10)")


def main():
    lines, csv = verdicts.Verdicts(), rig.new_folder() / "csv"
    program, _ = counts.compile_for_callgrind()
    for name in "zlib", "sqlite":
        agreement(lines, name, f"work_{name}",
                  counts.ours(name, "instructions", "--env", counts.NO_REPEATS),
                  [program, name, CALLS[name]])
    rig.execute("g++", "-O2", "-g", "-falign-loops=64", CSV, "-o", csv, "-lbenchmark")
    agreement(lines, "csv", "total_by_city", rig.barecycle(CSV, on="qemu"), [csv])
    earlier = targets.baseline()
    for name in "zlib", "sqlite":
        added_time(lines, name, earlier)
    return lines.status


if __name__ == "__main__":
    sys.exit(main())
