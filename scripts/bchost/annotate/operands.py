"""What an instruction reads and writes, from its text in Intel syntax."""

import re
from typing import NamedTuple

from .disassembly import PREFIXES, Instruction

REGISTER = re.compile(r"\b(?:[re]?([a-d])x|([a-d])[lh]|[re]?(si|di|bp|sp)l?|(r\d+)[dwb]?"
                      r"|[xyz](mm\d+)|(k[0-7]))\b")
NARROW = re.compile(r"[a-d][lhx]|(si|di|bp|sp)l?|r\d+[wb]")  # A write keeps the other bits.

# Unless it is in one of these, an instruction reads all its operands and writes the first.
WRITES_NONE = re.compile(r"cmp|test|bt|push|j\w+|call|prefetch\w*|clflush\w*|v?u?comis[sd]|v?ptest"
                         r"|k(or)?test\w|i?div|mul")
OVERWRITES_FIRST = re.compile(
    r"mov(?![hl]\w*p[sd])\w*|lea|pop|set\w+|(pop|lz|tz)cnt|bs[fr]|andn|bextr|bls\w+|bzhi|pdep|pext"
    r"|(ror|sar|sh[lr]|mul)x|k\w+|pshuf(d|[lh]w)|pmov\w+|pabs\w|pextr\w|cvt\w+2(si|p[sd]|dq)"
    r"|(r?sqrt|rcp|round)p[sd]|v(?!fn?m|pdp|pmadd52|pternlog|perm[it]2|p?gather)\w+")
WRITES_TWO = ("xchg", "xadd", "mulx")
IGNORES_EQUAL_SOURCES = re.compile(r"xor|sub|v?(pxor[dq]?|xorp[sd]|psub[bwdq]|pcmp(eq|gt)[bwdq])")

# What the text does not show: (mnemonics, reads, writes). Every row that matches applies.
IMPLICIT = [
    ("mul", "a", "a d"),
    ("i?div", "a d", "a d"),
    ("mulx", "d", ""),
    ("cwd|cdq|cqo", "a", "d"),
    ("cbw|cwde|cdqe|cmpxchg", "a", "a"),
    ("rdtscp?|rdpmc|rdmsr", "", "a d"),
    ("inc|dec|adox", "", "flags"),
    ("adcx|bt[crs]?|[cs][lmt]c|r[co][lr]", "", "carry"),
    (r"add|adc|sub|sbb|and|x?or|neg|cmp|test|s[ah][lr]d?|i?mul|xadd|cmpxchg|bs[fr]|andn|bls\w+"
     r"|bextr|bzhi|(pop|lz|tz)cnt|v?u?comis[sd]|v?ptest|k(or)?test\w", "", "carry flags"),
    ("adcx?|sbb|rc[lr]|cmc|(j|set|cmov)(a|ae|b|be)", "carry", ""),
    ("adox|(j|set|cmov)(n?[eops]|a|be|[gl]e?)", "flags", ""),
]


class Access(NamedTuple):
    """Registers go by a name for all their widths, and memory by the text of its address."""
    addresses: set[str]  # The registers that form an address.
    reads: set[str]
    writes: set[str]


def registers(text: str) -> set[str]:
    return {"".join(groups) for groups in REGISTER.findall(text)}


def is_memory(place: str) -> bool:
    return place.startswith("[")


def places(operand: str, note: str) -> set[str]:
    """`note` is objdump's comment, which has the address that [rip+...] comes to."""
    if "[" not in operand:
        return registers(operand)
    return {f"[{note}]" if "[rip" in operand else operand[operand.index("["):]}


def access(instruction: Instruction) -> Access:
    text, _, note = PREFIXES.sub("", instruction.text).removeprefix("lock ").partition(" # ")
    mnemonic, _, rest = text.partition(" ")
    operands = rest.split(",") if instruction.target is None and mnemonic != "nop" else []
    if mnemonic == "imul" and len(operands) == 1:
        mnemonic = "mul"
    written = 0 if WRITES_NONE.fullmatch(mnemonic) else 1 + (mnemonic in WRITES_TWO)
    overwrites = OVERWRITES_FIRST.fullmatch(mnemonic) or mnemonic == "imul" and len(operands) == 3
    merges = operands and (NARROW.fullmatch(operands[0]) or re.search(r"\{k\d\}$", operands[0]))
    sources = operands[written:] if overwrites and not merges else operands
    if mnemonic == "lea" or IGNORES_EQUAL_SOURCES.fullmatch(mnemonic) and len(set(sources)) == 1:
        sources = []
    found = Access(registers(" ".join(each for each in operands if "[" in each)),
                   {place for each in sources for place in places(each, note)},
                   {place for each in operands[:written]
                    for place in places(each.partition("{")[0], note)})
    for mnemonics, reads, writes in IMPLICIT:
        if re.fullmatch(mnemonics, mnemonic):
            found.reads.update(reads.split())
            found.writes.update(writes.split())
    return found
