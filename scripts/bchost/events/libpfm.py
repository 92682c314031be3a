"""Turns the listing that pmu/tools/list_libpfm.c prints into tables."""

from collections import defaultdict

from .catalog import (ATOM, BIG, CORE_TYPE, Encoding, Event, Processors, Table, canonical,
                      processors_named)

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

DRIVER_BITS = 0x530000  # The rings, the interrupt and the enable.

# libpfm4 gives event 0 to more than the fixed counters: on Ice Lake its TOPDOWN.BACKEND_BOUND_SLOTS
# would count cycles. So none of its events 0 is believed, and these stand in for them.
FIXED_EVENTS = [
    Event("INST_RETIRED.ANY", Encoding(0, fixed=0), "Instructions retired"),
    Event("CPU_CLK_UNHALTED.THREAD", Encoding(0, fixed=1), "Core cycles"),
    Event("CPU_CLK_UNHALTED.CORE", Encoding(0, fixed=1), "Core cycles"),
    Event("CPU_CLK_UNHALTED.REF_TSC", Encoding(0, fixed=2), "Reference cycles"),
    Event("UNHALTED_REFERENCE_CYCLES", Encoding(0, fixed=2), "Reference cycles"),
]


def _processors(table: str) -> list[Processors]:
    core_id = CORE_TYPES.get(table, 0)
    return [found._replace(core_mask=CORE_TYPE if core_id else 0, core_id=core_id)
            for found in map(processors_named, PROCESSORS[table]) if found]


def read(listing: str) -> list[Table]:
    events: dict[str, dict[str, Event]] = defaultdict(dict)
    for line in listing.splitlines():
        table, name, select, value, about = line.split("\t")
        encoding = Encoding(int(select, 16) & ~DRIVER_BITS,
                            None if value == "-" else int(value, 16))
        if table.startswith("amd") or encoding.config & 0xff:
            events[table][canonical(name)] = Event(canonical(name), encoding, about)
    for table in events:
        if not table.startswith("amd"):
            events[table].update({event.name: event for event in FIXED_EVENTS})
    return [Table(table, _processors(table), list(events[table].values()))
            for table in PROCESSORS if table in events]
