"""`barecycle run`: from sources to a table, through QEMU or as a Linux process."""

import argparse
import contextlib
import io
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from .. import results
from ..base.errors import BadInput, Unfinished
from ..program import build, sources
from ..results import run_folder
from ..stick import disk
from ..views.table import print_table
from ..vm import boot, qemu

UNATTENDED = ["menu=0", "after=poweroff"]
SCRATCH_STICK = 512 * disk.MIB  # It is sparse, so room costs nothing.
LEAST_MEMORY = 128
QEMU_OPTIONS = ["cores", "memory", "kvm", "icount", "cold", "firmware", "qemu_args", "serial_log",
                "patience"]

Show = Callable[[results.Run], None]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    build.add_source_arguments(parser)
    build.add_plan_arguments(parser)
    add_place_arguments(parser)


def add_place_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--on", choices=["qemu", "linux"], default="qemu",
                        help="where to run (default: qemu)")
    parser.add_argument("-o", "--output", metavar="DIR", type=Path,
                        help="the folder for the run's files (default: a new one in "
                        "~/.local/state/barecycle/results)")
    add = parser.add_argument_group("in QEMU").add_argument
    add("--cores", metavar="N", type=positive, help=f"processors (default: {qemu.Machine.cores})")
    add("--memory", metavar="MIB", type=positive, help=f"memory (default: {qemu.Machine.memory})")
    add("--kvm", action="store_true", default=None, help="use KVM instead of emulation")
    add("--icount", metavar="SHIFT", type=int, choices=range(11),
        help="let every instruction take 2^SHIFT ns, so that times repeat exactly")
    add("--cold", action="store_true", default=None,
        help="boot from power-on instead of from the saved state")
    add("--firmware", metavar=("CODE", "VARS"), nargs=2, type=Path, help="OVMF's two files")
    add("--qemu-args", metavar="ARGS", action="append", help="more arguments for QEMU")
    add("--serial-log", metavar="FILE", type=Path, help="add the serial port's output to FILE")
    add("--patience", metavar="SECONDS", type=positive,
        help="the silence after which the machine is reset (default: 60 + 3 * timeout)")


def run(args: argparse.Namespace, show: Show = print_table) -> int:
    _check_options(args)
    in_qemu = args.on == "qemu"
    with build.build(args, efi=in_qemu, event_data=args.event_data) as built:
        plan = built.checked_plan(args.plan, [*args.settings, *UNATTENDED])
        folder = run_folder.prepare(args.output)
        try:
            if in_qemu:
                _run_in_qemu(args, built, plan, folder)
            else:
                _run_on_linux(built, plan, folder)
        except (Unfinished, KeyboardInterrupt):
            with contextlib.suppress(BadInput):  # The record may not have reached its first line.
                _report(folder, show)
            raise
        finally:
            if not any(folder.iterdir()) and not args.output:
                folder.rmdir()
    return _report(folder, show)


def _check_options(args: argparse.Namespace) -> None:
    for option in QEMU_OPTIONS:
        if args.on != "qemu" and getattr(args, option) is not None:
            raise BadInput(f"--{option.replace('_', '-')} has no meaning with --on {args.on}")
    if args.kvm and args.icount is not None:
        raise BadInput("--icount needs emulation, so it does not go with --kvm")
    if args.memory and args.memory < LEAST_MEMORY:
        raise BadInput(f"--memory is in MiB, and the firmware needs at least {LEAST_MEMORY}")
    if args.serial_log:
        open(args.serial_log, "ab").close()  # Better to fail now than after the run.


def _machine(args: argparse.Namespace) -> qemu.Machine:
    return qemu.Machine(
        cores=args.cores or qemu.Machine.cores, memory=args.memory or qemu.Machine.memory,
        icount=args.icount, kvm=bool(args.kvm),
        firmware=(args.firmware[0], args.firmware[1]) if args.firmware else None,
        hardware=tuple(sources.split_flags("--qemu-args", args.qemu_args or [])))


def _run_in_qemu(args: argparse.Namespace, built: build.Build, plan: Path, folder: Path) -> None:
    cases, timeout = built.extent(plan)
    files = {disk.BOOT_FILE: built.program.efi.read_bytes(), disk.PLAN_FILE: plan.read_bytes()}
    image = built.folder / "stick.img"
    disk.create(image, files, SCRATCH_STICK + disk.size_for(files, cases))
    machine = _machine(args)
    slowdown = 1 if args.icount is None else 10  # The machine's seconds are then longer than ours.
    # A saved state holds neither a real processor's counters nor devices that we do not know.
    cold = args.cold or machine.kvm or bool(machine.hardware)
    serial = io.BytesIO()
    try:
        boot.run_to_end(image, boot.Boots(
            machine, cold, args.patience or (60 + 3 * timeout) * slowdown, serial))
    except Unfinished:
        (folder / "serial.log").write_bytes(serial.getvalue())
        raise
    finally:
        for name, contents in boot.run_files(image).items():
            (folder / name).write_bytes(contents)
        _keep_program(built.program.elf, folder)
        if args.serial_log:
            with open(args.serial_log, "ab") as log:
                log.write(serial.getvalue())


def _run_on_linux(built: build.Build, plan: Path, folder: Path) -> None:
    try:
        status = subprocess.run([built.program.linux, "--plan", plan, "--run", folder]).returncode
    finally:
        _keep_program(built.program.linux, folder)
    if not (folder / "results.jsonl").exists():
        kind = BadInput if status == BadInput.status else Unfinished
        raise kind("the run did not start")


def _keep_program(program: Path, folder: Path) -> None:
    if (folder / "results.jsonl").exists():
        shutil.copyfile(program, folder / "program.elf")


def _report(folder: Path, show: Show) -> int:
    """Prints whatever there is, and gives the exit status that it calls for."""
    status: int = Unfinished.status
    if (folder / "results.jsonl").exists():
        record = results.load(folder)
        show(record)
        status = record.exit_status
    sys.stdout.flush()
    if any(folder.iterdir()):
        print(f"The run's files are in {folder}", file=sys.stderr)
    return status
