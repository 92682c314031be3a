"""A comma in a sweep may separate two values or thousands."""


def test_a_list_that_could_be_one_number_still_runs_and_is_questioned(run):
    done = run('BC_BENCH(k, BC_SWEEP("n", "1")) { BC_LOOP { } }', "--set", "sweep.n=16,384",
               "--set", "rounds=1", on="linux")
    assert [result["params"]["n"] for result in done.records.results] == [16, 384]
    assert done.returncode == 0 and "write 16384 without" in " ".join(done.stdout.split())
