"""The image's memory calls do what Linux's do, and finding memory is not counted."""

from pathlib import Path

SOURCE = Path(__file__).with_name("memory_calls.c")


def test_memory_calls_have_their_effects_and_page_faults_add_nothing_to_a_count(run):
    records = run(SOURCE, "--cflags=-D_GNU_SOURCE", "--events", "instructions,stores",
                  plan="rounds = 1\nsamples = 1\nspan = 8\ntimeout = 60\n").records
    assert len(records.statuses) == 11
    assert records.statuses == {name: name.split("_")[0] for name in records.statuses}
    for result in records.results:
        if fault := result.get("fault"):
            assert (fault["kind"], fault["address"]) == ("page fault", result["log"])
    assert "not enough memory" in records.result("skipped_for_touching_too_much")["reason"]
    same, fresh = (records.result("ok_touch", stride=stride)["metrics"] for stride in (0, 2 << 20))
    assert same["instructions"] == fresh["instructions"] and fresh["stores"]["value"] == 1
