"""Finds what each name in Windows code stands for, and which sections the kernels can reach."""

from collections.abc import Collection, Iterable, Sequence

from ..base.errors import BadInput
from . import coff
from .coff import Object, Section, Symbol

POINTER_TO = "__imp_"  # Code compiled with /MD or dllimport calls through such a pointer.
# Debug information, and tables that Windows reads, as when it unwinds the stack for an exception.
FOR_WINDOWS = (".debug", ".pdata", ".xdata", ".gfids", ".giats", ".gljmp", ".gehcont", ".voltbl",
               ".chks64", ".rtc$")


def _is_kept_unasked(section: Section) -> bool:
    return not (section.flags & (coff.INFORMATION | coff.REMOVE)
                or section.name.startswith(FOR_WINDOWS))


class Symbols:
    """Every object file is linked, and those members of libraries that define a needed name."""

    def __init__(self, files: Sequence[coff.File], outside: Collection[str]) -> None:
        """The names in `outside` are defined elsewhere, so they need no default."""
        self.outside = outside
        self.objects: list[Object] = []
        self.defined: dict[str, Symbol] = {}
        self.defaults: dict[str, Symbol] = {}
        self.members = {name: member for file in reversed(files) if file.is_library
                        for member in reversed(file.objects)
                        for name in [*(each.name for each in member.definitions), *member.defaults]}
        self.need([name for file in files if not file.is_library
                   for name in self._add(file.objects[0])])

    def need(self, names: Iterable[str]) -> None:
        queue = list(names)
        for name in queue:
            name = name if name in self.members else name.removeprefix(POINTER_TO)
            member = self.members.get(name)
            if member and name not in self.defined and member not in self.objects:
                queue += self._add(member)

    def _add(self, file: Object) -> list[str]:
        """Returns the names that the file needs."""
        self.objects.append(file)
        for name in file.defaults.keys() - self.outside:
            self.defaults.setdefault(name, file.defaults[name])
        for symbol in file.definitions:
            self.defined[symbol.name] = _choose(self.defined.get(symbol.name, symbol), symbol)
        return [*file.required, *(each.name for each in file.defaults.values()),
                *(each.name for each in file.symbols.values() if not each.section)]

    def named(self, name: str) -> Symbol:
        return self.target(Symbol(name, 0, None, True))

    def target(self, symbol: Symbol) -> Symbol:
        """The definition. If it has no section, it must come from outside the Windows code."""
        seen = set()
        while symbol.external and symbol.name not in seen:
            seen.add(symbol.name)
            known = self.defined if symbol.name in self.defined else self.defaults
            symbol = known.get(symbol.name, symbol)
        return symbol

    def behind_pointer(self, symbol: Symbol) -> tuple[Symbol, bool]:
        """The same for a relocation's symbol, and whether the code expects a pointer to it."""
        found = self.target(symbol)
        if not found.section and found.name.startswith(POINTER_TO):
            return self.named(found.name.removeprefix(POINTER_TO)), True
        return found, False

    def reachable(self, roots: Iterable[Symbol]) -> list[Section]:
        """As with /OPT:REF, an unused COMDAT is left out, and so needs none of its imports."""
        required = [self.named(name) for file in self.objects for name in file.required]
        queue = [each for file in self.objects for each in file.sections
                 if not each.selection and _is_kept_unasked(each)]
        queue += [each.section for each in [*roots, *required] if each.section]
        kept: dict[Section, None] = {}
        for section in queue:
            if section not in kept:
                kept[section] = None
                targets = [self.behind_pointer(symbol)[0] for _, symbol, _ in section.relocations]
                queue += [each.section for each in targets if each.section]
                queue += filter(_is_kept_unasked, section.followers)
        order = {section: number for number, section
                 in enumerate(each for file in self.objects for each in file.sections)}
        return sorted(kept, key=lambda section: (section.name, order.get(section, 0)))


def _choose(old: Symbol, new: Symbol) -> Symbol:
    assert old.section and new.section
    if old is new or old.common != new.common:
        return new if old.common else old
    if min(old.section.selection, new.section.selection) <= coff.ONLY_ONE:
        raise BadInput(f"{new.name} is defined in both {old.section.file.name} "
                       f"and {new.section.file.name}")
    larger = new.section.selection == coff.LARGEST and new.section.size > old.section.size
    return new if larger else old
