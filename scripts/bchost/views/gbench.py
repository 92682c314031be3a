"""Google Benchmark's JSON, for its compare.py and the dashboards that read it."""

import json

from ..results import Case, Json, Run
from . import describe

CACHE_TYPES = {"data": "Data", "code": "Instruction", "unified": "Unified"}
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
    ns, work = case.value("ns"), case.record.get("work", {})
    entry: Json = {metric.key: metric.value for metric in describe.measured(case)
                   if metric.key != "ns"}
    # A time is a difference of two samples, so noise can put that of an empty loop below zero.
    time = max(ns or 0, 0)
    entry |= {"real_time": time, "cpu_time": time, "time_unit": "ns"}
    if ns and ns > 0 and "bytes" in work:
        entry["bytes_per_second"] = work["bytes"] / work.get("ops", 1) / ns * 1e9
    entry["iterations"] = case.record.get("method", {}).get("iterations", 1)
    entry["label"] = ", ".join(f"{key} {metric.provenance}" for key, metric in case.metrics.items())
    return entry


def name_of(case: Case, with_cpu: bool) -> str:
    return "/".join([*[case.job] * (case.job != "main"), case.kernel,
                     *(f"{key}:{value}" for key, value in case.params.items()),
                     *[f"cpu:{case.cpu}"] * with_cpu])


def render(run: Run) -> str:
    entries, unmeasured = [], []
    for cases in run.jobs.values():
        with_cpu = describe.on_several_cpus(cases)
        for case in cases:
            name = name_of(case, with_cpu)
            if case.value("ns") is None:
                # compare.py needs a time in every entry, and would take 0 for a great speed-up.
                unmeasured.append(f"{name}: {case.status}: {case.reason}")
            else:
                entries.append({"name": name, "run_name": name, **ONE_RUN, **figures(case)})
    return json.dumps({"context": {**context(run), "barecycle_unmeasured": "; ".join(unmeasured)},
                       "benchmarks": entries}, indent=2) + "\n"
