"""Turns the listing that pmu/tools/list_libpfm.c prints into tables."""

from collections import defaultdict

from .catalog import (ATOM, BIG, CORE_TYPE, Encoding, Event, Numbering, Processors, Table,
                      canonical, processors_named)

INTEL, AMD = "GenuineIntel-6-", "AuthenticAMD-"
ALDER_LAKE = INTEL + "(97|9A|B7|BA|BF)"

# Which processors each of libpfm4's tables is for. A table that it lacks is passed over.
PROCESSORS = {
    "core": [INTEL + "(0F|16|17|1D)"],
    "nhm": [INTEL + "1[AEF]"],
    "nhm_ex": [INTEL + "2E"],
    "wsm": [INTEL + "25"],
    "wsm_dp": [INTEL + "2[CF]"],
    "snb": [INTEL + "2A"],
    "snb_ep": [INTEL + "2D"],
    "ivb": [INTEL + "3A"],
    "ivb_ep": [INTEL + "3E"],
    "hsw": [INTEL + "(3C|45|46)"],
    "hsw_ep": [INTEL + "3F"],
    "bdw": [INTEL + "(3D|47)"],
    "bdw_ep": [INTEL + "(4F|56)"],
    "skl": [INTEL + "([4589]E|A5|A6)"],
    "skx": [INTEL + "55-[0-4]"],
    "clx": [INTEL + "55-[5-9A-F]"],
    "icl": [INTEL + "(7D|7E|8C|8D|A7)"],
    "icx": [INTEL + "6[AC]"],
    "spr": [INTEL + "(8F|CF)"],
    "gnr": [INTEL + "A[DE]"],
    "adl_glc": [ALDER_LAKE],
    "adl_grt": [ALDER_LAKE, INTEL + "BE"],
    "atom": [INTEL + "(1C|26|27|35|36)"],
    "slm": [INTEL + "(37|4A|4C|4D|5A)"],
    "glm": [INTEL + "5[CF]"],
    "tmt": [INTEL + "(86|96|9C)"],
    "knl": [INTEL + "57"],
    "knm": [INTEL + "85"],
    "amd64_fam10h_barcelona": [AMD + "16-[0-3]"],
    "amd64_fam10h_shanghai": [AMD + "16-[4-6]"],
    "amd64_fam10h_istanbul": [AMD + "16-[89A]"],
    "amd64_fam11h_turion": [AMD + "17-.*"],
    "amd64_fam12h_llano": [AMD + "18-.*"],
    "amd64_fam14h_bobcat": [AMD + "20-.*"],
    "amd64_fam15h_interlagos": [AMD + "21-.*"],
    "amd64_fam16h": [AMD + "22-.*"],
    "amd64_fam17h_zen1": [AMD + "23-[0-25].", "HygonGenuine-24-[0-3]"],
    "amd64_fam17h_zen2": [AMD + "23-[346-9A-F]."],
    "amd64_fam19h_zen3": [AMD + "25-[02-5]."],
    "amd64_fam19h_zen4": [AMD + "25-[16-9A]."],
    "amd64_fam1ah_zen5": [AMD + "26-([0-2467].|D[0-7])"],
}
CORE_TYPES = {"adl_glc": BIG, "adl_grt": ATOM}

DRIVER_BITS = 0x530000  # The ring, interrupt and enable bits, which pmu/ sets itself.

# libpfm4 gives event 0 to more than the fixed counters: on Ice Lake its TOPDOWN.BACKEND_BOUND_SLOTS
# would count cycles. So all its events with code 0 are dropped, and these replace them.
FIXED_EVENTS = [
    Event("INST_RETIRED.ANY", Encoding(0, fixed=0), "Instructions retired"),
    Event("CPU_CLK_UNHALTED.THREAD", Encoding(0, fixed=1), "Core cycles"),
    Event("CPU_CLK_UNHALTED.CORE", Encoding(0, fixed=1), "Core cycles"),
    Event("CPU_CLK_UNHALTED.REF_TSC", Encoding(0, fixed=2), "Reference cycles"),
    Event("UNHALTED_REFERENCE_CYCLES", Encoding(0, fixed=2), "Reference cycles"),
]

# libpfm4 4.13 and Intel's own files disagree on these names. Each key lists libpfm4's tables, and
# each value has Intel's encodings. None removes a name whose encoding varies within one table.
CORRECTIONS: dict[str, dict[str, Encoding | None]] = {
    "nhm nhm_ex": {"MACRO_INSTS.FUSIONS_DECODED": Encoding(0x01a6)},
    "wsm wsm_dp": {"MEM_UNCORE_RETIRED.REMOTE_DRAM": None},
    "ivb ivb_ep": {"MOVE_ELIMINATION.INT_ELIMINATED": Encoding(0x0158),
                   "MOVE_ELIMINATION.INT_NOT_ELIMINATED": Encoding(0x0458)},
    "ivb_ep": {"MEM_LOAD_UOPS_LLC_MISS_RETIRED.LOCAL_DRAM": Encoding(0x03d3)},
    "hsw hsw_ep bdw bdw_ep": {"L2_RQSTS.DEMAND_DATA_RD_HIT": Encoding(0xc124),
                              "L2_RQSTS.RFO_HIT": Encoding(0xc224),
                              "L2_RQSTS.CODE_RD_HIT": Encoding(0xc424),
                              "L2_RQSTS.L2_PF_HIT": Encoding(0xd024),
                              "L2_RQSTS.L2_PF_MISS": Encoding(0x3024)},
    "skl skx clx": {"UOPS_RETIRED.STALL_CYCLES": Encoding(0x18002c2)},
    "icl icx": {"MEM_LOAD_MISC_RETIRED.UC": Encoding(0x04d4)},
    "icl icx spr": {"TOPDOWN.SLOTS": Encoding(0, fixed=3),
                    "TOPDOWN.BACKEND_BOUND_SLOTS": Encoding(0x02a4)},
    "glm": {"CPU_CLK_UNHALTED.CORE_P": Encoding(0x003c), "CPU_CLK_UNHALTED.REF": Encoding(0x013c)},
    "spr": {"ARITH.IDIV_ACTIVE": Encoding(0x10008b0),
            "ARITH.INT_DIVIDER_ACTIVE": Encoding(0x10008b0),
            "EXE": None,
            "EXE.AMX_BUSY": Encoding(0x02b7),
            "INT_MISC.UNKNOWN_BRANCH_CYCLES": Encoding(0x40ad, 7),
            "MEM_TRANS_RETIRED.STORE_SAMPLE": Encoding(0x02cd),
            "TOPDOWN.BAD_SPEC_SLOTS": Encoding(0x04a4),
            "TOPDOWN.BR_MISPREDICT_SLOTS": Encoding(0x08a4),
            "TOPDOWN.MEMORY_BOUND_SLOTS": Encoding(0x10a4),
            "UOPS_RETIRED.MS": Encoding(0x04c2, 8)},
}


def _correct(table: str, events: dict[str, Event]) -> None:
    for tables, corrections in CORRECTIONS.items():
        for name, encoding in corrections.items() if table in tables.split() else ():
            wrong = events.pop(name, None)
            if wrong and encoding:
                events[name] = wrong._replace(encoding=encoding)


def _processors(table: str, numbering: Numbering) -> list[Processors]:
    core_id = CORE_TYPES.get(table, 0)
    rows = (processors_named(pattern, numbering) for pattern in PROCESSORS[table])
    return [found._replace(core_mask=CORE_TYPE if core_id else 0, core_id=core_id)
            for found in rows if found]


def _table(name: str, events: dict[str, Event], numbering: Numbering) -> Table:
    _correct(name, events)
    if not name.startswith("amd"):
        events = {key: event for key, event in events.items()
                  if event.encoding.config & 0xff or event.encoding.fixed is not None}
        events.update({event.name: event for event in FIXED_EVENTS})
    return Table(name, _processors(name, numbering), list(events.values()))


def read(listing: str, numbering: Numbering) -> list[Table]:
    events: dict[str, dict[str, Event]] = defaultdict(dict)
    for line in listing.splitlines():
        table, name, select, value, about = line.split("\t")
        encoding = Encoding(int(select, 16) & ~DRIVER_BITS,
                            None if value == "-" else int(value, 16))
        events[table][canonical(name)] = Event(canonical(name), encoding, about)
    return [_table(name, events[name], numbering) for name in PROCESSORS if name in events]
