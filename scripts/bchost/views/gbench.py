"""Google Benchmark's JSON, for its compare.py and the dashboards that read it."""

import json
from collections.abc import Iterator

from ..results import Case, Json, Run
from . import complexity, describe

CACHE_TYPES = {"data": "Data", "code": "Instruction", "unified": "Unified"}
NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}
ONE_RUN: Json = {"run_type": "iteration", "repetitions": 1, "repetition_index": 0, "threads": 1}


def context(run: Run) -> Json:
    core: Json = next(iter(run.header.get("cores", [])), {})
    return {
        "date": run.header.get("time", ""),
        "executable": f"barecycle build {run.build_id}",
        "num_cpus": run.header.get("cpu_count", 1),
        "mhz_per_cpu": round(run.header.get("clock", {}).get("tsc_hz", 0) / 1e6),
        "caches": [{"type": CACHE_TYPES.get(cache["kind"], cache["kind"]), "level": cache["level"],
                    "size": cache["bytes"]} for cache in core.get("caches", [])],
        "library_build_type": "release",
        "barecycle_run": run.id,
        "barecycle_platform": run.header.get("platform", "unknown"),
        "barecycle_processor": describe.processor(core),
        "barecycle_warnings": "; ".join([describe.EMULATED] * run.emulated
                                        + describe.warnings(run)),
    }


def figures(case: Case) -> Json:
    """One entry per case. compare.py's U test would mistake rounds for independent runs."""
    ns, work, notes = case.value("ns"), case.record.get("work", {}), case.record.get("notes", {})
    entry: Json = {metric.key: metric.value for metric in describe.measured(case)
                   if metric.key != "ns"}
    if ns and ns > 0 and "bytes" in work:
        entry["bytes_per_second"] = (case.value("total_bytes_per_second")
                                     or work["bytes"] / work.get("ops", 1) / ns * 1e9)
    entry |= {name: value for name, value in case.record.get("reported", {}).items()
              if name not in ("name", "run_name", *ONE_RUN)}
    # compare.py passes over two entries of one name unless they have the same unit.
    unit = notes["time_unit"] if notes.get("time_unit") in NANOSECONDS else "ns"
    # A time is a difference of two samples, so noise can put that of an empty loop below zero.
    entry |= {"real_time": max(complexity.own_time(case) or 0, 0) / NANOSECONDS[unit],
              "cpu_time": max(ns or 0, 0) / NANOSECONDS[unit], "time_unit": unit}
    entry |= {"threads": len(case.record["threads"])} if "threads" in case.record else {}
    entry["iterations"] = case.record.get("method", {}).get("iterations", 1)
    if "family" in notes:  # Google Benchmark's iteration is our operation.
        entry["iterations"] *= work.get("ops", 1)
    sources = ", ".join(f"{key} {metric.provenance}" for key, metric in case.metrics.items())
    return entry | {"label": case.record.get("label", sources), "barecycle_sources": sources}


def name_of(case: Case, kernel: str, with_cpu: bool) -> str:
    return "/".join([*[case.job] * (case.job != "main"), kernel,
                     *(f"{key}:{value}" for key, value in case.params.items()),
                     *[f"cpu:{case.cpu}"] * with_cpu])


def _aggregate(name: str, kind: str, unit: str, fields: Json) -> Json:
    return {"name": f"{name}_{kind}", "run_name": name, "run_type": "aggregate", "repetitions": 1,
            "threads": 1, "aggregate_name": kind, "aggregate_unit": unit, **fields}


def _entries(case: Case, name: str) -> Iterator[Json]:
    yield {"name": name, "run_name": name, **ONE_RUN, **figures(case)}
    if "repetitions" in case.record.get("notes", {}):  # Such a suite may report only aggregates.
        yield _aggregate(name, "median", "time", figures(case))


def _complexity_entries(family: list[Case], name: str) -> Iterator[Json]:
    best = complexity.fit(family, complexity.own_time)
    cpu = best and complexity.fit(family, lambda case: case.value("ns"), best.curve)
    if best and cpu:
        unit = figures(family[0])["time_unit"]
        yield _aggregate(name, "BigO", "time", {
            "cpu_coefficient": cpu.coefficient / NANOSECONDS[unit],
            "real_coefficient": best.coefficient / NANOSECONDS[unit], "big_o": best.curve,
            "time_unit": unit})
        yield _aggregate(name, "RMS", "percentage", {"rms": best.error})


def render(run: Run) -> str:
    entries: list[Json] = []
    unmeasured = []
    for cases in run.jobs.values():
        with_cpu = describe.on_several_cpus(cases)
        for case in cases:
            name = name_of(case, case.kernel, with_cpu)
            if case.value("ns") is None:
                # compare.py needs a time in every entry, and would take 0 for a great speed-up.
                unmeasured.append(f"{name}: {case.status}: {case.reason}")
            else:
                entries += _entries(case, name)
        for family in complexity.families(cases):
            name = name_of(family[0], family[0].record["notes"]["family"], with_cpu)
            entries += _complexity_entries(family, name)
    return json.dumps({"context": {**context(run), "barecycle_unmeasured": "; ".join(unmeasured)},
                       "benchmarks": entries}, indent=2) + "\n"
