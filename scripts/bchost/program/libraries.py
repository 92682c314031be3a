"""What the user's libraries and compiler flags mean for a link, beyond being passed on."""

import mmap
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

# Flags that a build gives to the link too. Link-time optimisation generates its code there, and the
# floating-point flags add a constructor.
FLOATING_POINT = r"-Ofast|-f(no-)?(fast-math|unsafe-math-optimizations)|-m(no-)?daz-ftz|-mpc\d+"
AT_LINK_TIME = re.compile(rf"{FLOATING_POINT}|-O\w*|-f(no-)?lto(=.*|-.*)?|-m(arch|tune)=.*|"
                          r"-falign-.*|-g\d?|-fopenmp(=.*)?")
SHARED = re.compile(r".*\.so(\.\d+)*")
ARCHIVE_HEADERS = 68  # The magic, and the header of the first member.

Word = str | Path


def link_time_flags(flags: Sequence[str]) -> list[str]:
    return list(filter(AT_LINK_TIME.fullmatch, flags))


def _values(option: str, words: Sequence[str]) -> list[str]:
    """The values of an option that may be written as `-Ldir` or as `-L dir`."""
    return [word[len(option):] or after for word, after in zip(words, [*words[1:], ""])
            if word.startswith(option)]


def _choices(words: Sequence[str]) -> Iterator[list[Path]]:
    """For each library, the paths at which it may be: its own, or those in the -L folders."""
    yield from ([Path(word)] for word in words if not word.startswith("-"))
    for name in _values("-l", words):
        names = [name[1:]] if name.startswith(":") else [f"lib{name}.a", f"lib{name}.so"]
        yield [Path(folder, file) for file in names for folder in _values("-L", words)]


def possible_files(words: Sequence[str]) -> list[Path]:
    """Those that are missing count too, since a build may be about to make them."""
    return [path for choice in _choices(words) for path in choice if not os.path.isdir(path)]


def files(inputs: Sequence[Word]) -> Iterator[Path]:
    """The files that are named, and those that -l finds in the -L folders, archives first."""
    for choice in _choices(list(map(str, inputs))):
        yield from [path for path in choice if os.path.isfile(path)][:1]


def _index(archive: Path) -> bytes:
    """An archive's first member, which lists the names that it defines."""
    with open(archive, "rb") as file:
        start = re.fullmatch(rb"!<(?:arch|thin)>\n/(?: |SYM64/).*?(\d+) *`\n",
                             file.read(ARCHIVE_HEADERS), re.S)
        return file.read(int(start[1])) if start else b""


def kernel_flags(inputs: Sequence[Word]) -> list[str]:
    """Asks for the kernels in archives. Nothing refers to a kernel, so the linker would skip it."""
    return [f"-u{os.fsdecode(name)}" for path in files(inputs) if path.suffix == ".a"
            for name in re.findall(rb'"?bc_kernel_[^\0]+', _index(path))]


def search_flags(inputs: Sequence[Word]) -> list[str]:
    """Lets the Linux program find its shared libraries where the linker found them."""
    folders = [path.parent for path in files(inputs) if SHARED.fullmatch(path.name)]
    folders += [folder for folder in map(Path, _values("-L", list(map(str, inputs))))
                if any(folder.glob("*.so"))]
    return [word for folder in dict.fromkeys(folders)
            for word in ("-Xlinker", f"-rpath={folder.absolute()}")]


def mentions(path: Path, symbol: bytes) -> bool:
    """Searching the bytes also covers archives and the objects that -flto makes."""
    if path.stat().st_size == 0:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(symbol) >= 0
