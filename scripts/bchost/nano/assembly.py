"""Turns each piece of code into bytes.

Each piece is assembled by itself. So its labels may repeat in the copies, and a directive in one
row of a batch cannot affect the next.
"""

import os
import re
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..base import elf, tools
from ..base.errors import BadInput
from ..views.text import warn
from .options import PIECES, Row

MOST_BYTES = 256 << 20  # Of all the copies in one image.
MOST_REPEATS = 1 << 24

# The NOPs of 1 to 9 bytes are those that Intel's manual recommends. Longer ones add prefixes.
NOPS = ["90", "6690", "0f1f00", "0f1f4000", "0f1f440000", "660f1f440000", "0f1f8000000000",
        "0f1f840000000000", "660f1f840000000000",
        *("66" * prefixes + "2e0f1f840000000000" for prefixes in range(1, 7))]

REPEAT = re.compile(r"(\d+)\*\|((?:\|\d+(?![\d*])|[^|])*)\|")
# `|n` is a NOP only at the start of a statement. Elsewhere the bar is the assembler's `or`.
NOP_RUN = re.compile(r"(^|[;:\n])((?:[ \t]*\|\d+)+)")

Code = dict[str, bytes]  # By the keys of PIECES.


def _repeat(found: re.Match[str]) -> str:
    if len(found[1]) > 9 or int(found[1]) > MOST_REPEATS:
        raise BadInput(f"{found[1]}*|...| repeats more often than the limit of {MOST_REPEATS}")
    return f"\n.rept {int(found[1])}\n{found[2]}\n.endr\n"


def _nops(found: re.Match[str]) -> str:
    text = found[1]
    for length in re.findall(r"\d+", found[2]):
        if len(length) > 2 or not 1 <= int(length) <= len(NOPS):
            raise BadInput(f"|{length} is no NOP: they have 1 to {len(NOPS)} bytes")
        text += f".byte {','.join(map(str, bytes.fromhex(NOPS[int(length) - 1])))};"
    return text


def expand(text: str) -> str:
    """Spells out `n*|x|` and `|n`."""
    return NOP_RUN.sub(_nops, REPEAT.sub(_repeat, text))


def _assemble(assembler: str, text: str, out: Path) -> list[str]:
    """Returns the assembler's warnings."""
    done = subprocess.run([assembler, "--64", "-o", out], capture_output=True,
                          input=f".intel_syntax noprefix\n{expand(text)}\n",
                          encoding="utf-8", errors="replace", env={"LC_ALL": "C"})
    said = re.findall(r"(?:Error|Warning|Fatal error): .*", done.stderr)
    if done.returncode != 0:
        raise BadInput("; ".join(list(dict.fromkeys(said))[:5]) or done.stderr.strip())
    return list(dict.fromkeys(said))


def _text_of(path: Path) -> bytes:
    """The assembler takes a misspelt register for a symbol, which would become address 0."""
    text = elf.text(path.read_bytes())
    if text.undefined:
        raise BadInput(f"'{text.undefined[0]}' is neither a register nor a label")
    if text.relocated:
        raise BadInput("the code is copied, so it can refer only to itself, relative to RIP")
    return text.code


def _read_code(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            code = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
    if code.startswith(elf.MAGIC):
        raise BadInput(f"{path} is an ELF file; `objcopy -j .text -O binary` gives its code")
    return code


def _assemble_texts(users: dict[str, tuple[Row, str]], folder: Path) -> dict[str, bytes]:
    """`users` maps each text to the first row and option that have it, for error messages."""
    assembler = tools.find("as")
    objects = [folder / f"{number}.o" for number in range(len(users))]
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    jobs = [pool.submit(_assemble, assembler, text, out) for text, out in zip(users, objects)]
    codes = {}
    try:
        for job, path, (text, (row, option)) in zip(jobs, objects, users.items()):
            for warning in job.result():
                warn(str(row.blame(f"{option}: {warning}")))
            codes[text] = _text_of(path)
    except BadInput as error:
        raise row.blame(f"{option}: {error}") from error
    finally:
        pool.shutdown(cancel_futures=True)
    return codes


def code_of(rows: Sequence[Row], folder: Path) -> list[Code]:
    given = [{piece: getattr(row.options, f"code{piece}") or "" for piece in PIECES}
             for row in rows]
    users: dict[str, tuple[Row, str]] = {}
    codes: dict[str | Path, bytes] = {"": b""}
    for row, pieces in zip(rows, given):
        for piece, source in pieces.items():
            if source in codes:
                continue
            if isinstance(source, str):
                users.setdefault(source, (row, f"-asm{piece}"))
                continue
            try:
                codes[source] = _read_code(source)
            except BadInput as error:
                raise row.blame(error) from error
    codes.update(_assemble_texts(users, folder).items())
    return [{piece: codes[source] for piece, source in pieces.items()} for pieces in given]
