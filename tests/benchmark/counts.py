"""The QEMU plugin against callgrind: the same counts, and how fast each gets them."""

import statistics
import sys

import rig
import verdicts

SOURCE = rig.ROOT / "tests/benchmark/counts.cpp"
# Few and many calls, for a rate.
WORKLOADS = {"zlib": (1, 9), "snappy": (1, 49), "json": (1, 17), "sort": (1, 49),
             "sqlite": (1, 17)}
LIBRARIES = ["-l:libz.a", "-l:libsnappy.a", "-l:libsqlite3.a", "-lm"]
TURNS = 3
COUNTS, MISSES = "instructions,loads,stores", "instructions,l1d-misses,llc-misses"
CACHES = ["--cache-sim=yes", "--D1=32768,8,64", "--LL=8388608,16,64"]  # The plugin's defaults.
# callgrind counts each repeat of `rep movsb` as an instruction, so glibc is kept from using it.
NO_REPEATS = "GLIBC_TUNABLES=" + ":".join(
    f"glibc.cpu.x86_rep_{name}_threshold={1 << 40}" for name in ("movsb", "stosb"))


def callgrind(program, name, calls, *options):
    """Gives the seconds, and the totals of one call."""
    out = rig.new_folder() / "out"
    process = rig.execute("env", NO_REPEATS, "valgrind", "--tool=callgrind", *options,
                          f"--toggle-collect=work_{name}", f"--callgrind-out-file={out}",
                          program, name, calls)
    lines = dict(line.split(": ", 1) for line in out.read_text().splitlines()
                 if line.startswith(("events: ", "totals: ")))
    return process.seconds, {event: int(total) / calls for event, total in
                             zip(lines["events"].split(), lines["totals"].split())}


def ours(name, events, *settings, root=rig.ROOT):
    return rig.barecycle(SOURCE, f"--libs={' '.join(LIBRARIES)}", "--select", name,
                         "--events", events, *settings, on="qemu", root=root)


def whole_program(program, name, calls, events):
    """The seconds of its one counted pass."""
    run = rig.barecycle("--events", events, "--env", NO_REPEATS, "--", program, name, calls,
                        on="qemu")
    return run.results[0]["seconds"]


def speed(lines, program, name):
    """Both tools count the same executable, by turns. What more calls add to its time is free of
    their start-up."""
    for events, options, target in (COUNTS, [], 2.5), (MISSES, CACHES, 4):
        turns = [[seconds for calls in WORKLOADS[name]
                  for seconds in (whole_program(program, name, calls, events),
                                  callgrind(program, name, calls, *options)[0])]
                 for _ in range(TURNS)]
        ratio = statistics.median((their_many - their_few) / (our_many - our_few)
                                  for our_few, their_few, our_many, their_many in turns)
        lines.say(ratio >= target, f"{name}, {'with' if options else 'without'} cache models: "
                                   f"{ratio:.1f} times callgrind's speed (target: {target})")


def agreement(lines, program, name):
    seconds, theirs = callgrind(program, name, 3, *CACHES)
    counts, misses = (ours(name, events, "--env", NO_REPEATS) for events in (COUNTS, MISSES))
    instructions = counts.figures("instructions")[name]
    lines.say(abs(instructions / theirs["Ir"] - 1) <= 0.01, (
        f"{name}: {instructions:,.0f} instructions, {instructions / theirs['Ir'] - 1:+.2%} "
        "against callgrind (target: within 1%)"), timed=False)
    for event, run, other in (("loads", counts, theirs["Dr"]), ("stores", counts, theirs["Dw"]),
                              ("l1d-misses", misses, theirs["D1mr"] + theirs["D1mw"])):
        lines.say(None, f"{name}: {run.figures(event)[name]:,.0f} {event}; "
                  f"callgrind has {other:,.0f}")
    seconds += compile_for_callgrind()[1]
    lines.say(misses.process.seconds < seconds, (
        f"{name}, from source to table with cache models: {misses.process.seconds:.1f} s "
        f"(target: below the {seconds:.1f} s of compiling and three calls under callgrind)"))


def compile_for_callgrind():
    program = rig.new_folder() / "counts"
    return program, rig.execute("g++", "-O2", "-g", "-falign-loops=64", "-DFOR_CALLGRIND", SOURCE,
                                "-o", program, *LIBRARIES).seconds


def main():
    program, _ = compile_for_callgrind()
    lines = verdicts.Verdicts()
    for name in WORKLOADS:
        agreement(lines, program, name)
        speed(lines, program, name)
    return lines.status


if __name__ == "__main__":
    sys.exit(main())
