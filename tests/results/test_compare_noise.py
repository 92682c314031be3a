"""A disturbed machine and a large suite do not make compare fail code that did not change."""

import argparse
import random
import statistics

import pytest

from bchost.commands import compare
from bchost.compare import rows
from bchost.compare.sides import Side
from records import CORE, case, counted, method, record, save, stepped

SHARED = {"shared_core": 0.2}


@pytest.fixture
def outcomes(tmp_path):
    """Each side is a list of boots, and each boot a list of cases."""
    def call(old, new, metric=None, new_core=CORE):
        sides = [Side(name, save(tmp_path / name, b"".join(
            record(*cases, run=f"{number:04}-aaaa", cores=[core])
            for number, cases in enumerate(boots))))
            for name, boots, core in (("old", old, CORE), ("new", new, new_core))]
        arguments = argparse.Namespace(metric=metric, fail_above=None, select="*")
        return [row.summary for row in compare.rows_of(*sides, arguments)]
    return call


def boots(*values, key="cycles", spread=0, **fields):
    return [[case("k", {key: counted(value, spread)}, **{"method": method(), **fields})]
            for value in values]


QUIET = boots(100, 100.1, 99.9)
SIBLINGS = [{"cpu": 0, "core": 0}, {"cpu": 1, "core": 0}]


@pytest.mark.parametrize("new, verdict", [
    (boots(122, 122.1, 121.9), "slower"),
    (boots(122, 122.1, 121.9, **SHARED), "inconclusive"),
    (boots(122, 122.1, 121.9, sensors={"throttled": True}), "inconclusive"),
    (boots(122, 122.1, 121.9, threads=SIBLINGS, **SHARED), "slower"),
    (boots(180, 180.1, 179.9, **SHARED), "inconclusive"),
    (boots(210, 210.1, 209.9, **SHARED), "slower"),
    (boots(80, 80.1, 79.9, **SHARED), "faster"),
    (boots(*[122] * 9, **SHARED) + boots(100), "inconclusive"),
    (boots(110, 110.1, **SHARED) + boots(110), "slower"),
    (boots(150, 122, **SHARED) + QUIET, "equivalent"),
    (boots(150, **SHARED) + boots(104, 104.1, 103.9), "slower"),
    (boots(107, method=method(even=False)) + QUIET, "equivalent"),
    (boots(104, 104.1, 103.9, spread=8), "inconclusive")])
def test_a_verdict_allows_for_what_disturbed_the_boots(outcomes, new, verdict):
    assert outcomes(QUIET, new)[0].verdict == verdict
    mirrored = {"slower": "faster", "faster": "slower"}.get(verdict, verdict)
    assert outcomes(new, QUIET)[0].verdict == mirrored


@pytest.mark.parametrize("key, verdict", [("ipc", "inconclusive"), ("loads", "faster")])
def test_disturbance_lowers_a_rate_and_leaves_a_count_alone(outcomes, key, verdict):
    old, new = boots(100, 100.1, 99.9, key=key), boots(82, 82.1, 81.9, key=key, **SHARED)
    assert outcomes(old, new, key)[0].verdict == verdict


def watched(*stretches, **fields):
    """Three boots. A stretch is a number of rounds, their cycles, and the test loop's level."""
    draw = random.Random(str(stretches))

    def boot():
        rounds = [cost * draw.uniform(0.998, 1.002) for count, cost, _ in stretches
                  for _ in range(count)]
        levels = [level for count, _, level in stretches for _ in range(count)]
        ranked = sorted(rounds)
        cycles = {"source": "estimated", "value": statistics.median(rounds), "rounds": rounds,
                  "ci": [ranked[5], ranked[-6]]}
        return [case("k", {"cycles": cycles}, method=method(), test_loop={"rounds": levels},
                     **fields)]
    return [boot() for _ in range(3)]


ALONE = watched((20, 100, 1))
WITH_SIBLINGS = [
    # The other thread never paused, so no boot could tell by itself.
    (ALONE, watched((20, 117, 1.07)), "inconclusive"),
    (ALONE, watched((20, 117, 1.07), threads=SIBLINGS), "slower"),
    # It paused in the old boots only, and too briefly for a round.
    (watched((20, 115, 1.14), shared_core=0.14) * 2, watched((2, 115, 1.13), (18, 130, 1.13),
                                                             (2, 145, 1.13)), "inconclusive"),
    # A few quiet rounds speak for their boot, unless they are two or disagree.
    (ALONE, watched((4, 100, 1), (16, 122, 1.15), **SHARED), "equivalent"),
    (ALONE, watched((4, 110, 1), (16, 134, 1.15), **SHARED), "slower"),
    (ALONE, watched((2, 110, 1), (18, 134, 1.15), **SHARED), "inconclusive"),
    (ALONE, watched((2, 96, 1), (2, 112, 1), (16, 134, 1.15), **SHARED), "inconclusive"),
    # The old rounds show whether this kernel minds sharing.
    (watched((15, 100, 1), (5, 100.2, 1.15)), watched((20, 110, 1.15), **SHARED), "slower"),
    (watched((15, 100, 1), (5, 105, 1.15)), watched((20, 120, 1.15), **SHARED), "inconclusive"),
    (watched((15, 100, 1), (5, 100.2, 1.15)),
     watched((20, 110, 1.15), sensors={"throttled": True}), "inconclusive"),
    # So does their spread, if both sides were shared throughout.
    (watched((20, 100, 1.15), **SHARED), watched((20, 110, 1.15), **SHARED), "slower"),
    (watched((15, 100, 1.15), (5, 105, 1.15), **SHARED), watched((20, 110, 1.15), **SHARED),
     "inconclusive"),
    # A narrow core has a higher level, and one round's may be misread.
    (watched((19, 100, 1.5), (1, 100, 1.3)), watched((20, 100, 1.5)), "equivalent"),
    (watched((20, 100, 0.95)), watched((20, 100, 1)), "equivalent")]


@pytest.mark.parametrize("old, new, verdict", WITH_SIBLINGS, ids=range(len(WITH_SIBLINGS)))
def test_the_test_loop_tells_which_rounds_to_believe(outcomes, old, new, verdict):
    assert outcomes(old, new)[0].verdict == verdict
    assert outcomes(new, old)[0].verdict == {"slower": "faster"}.get(verdict, verdict)


def test_levels_of_different_processors_are_not_compared(outcomes):
    narrow = watched((20, 110, 1.5))
    assert outcomes(ALONE, narrow, new_core=CORE | {"uarch": "Jaguar"})[0].verdict == "slower"


def test_rounds_are_not_told_apart_if_some_lack_the_figure(outcomes):
    new = watched((4, 100, 1), (16, 122, 1.15), **SHARED)
    for (each,) in new:
        del each["metrics"]["cycles"]["rounds"][:4]
    assert outcomes(ALONE, new)[0].verdict == "inconclusive"


def test_a_note_says_that_rounds_were_left_out(outcomes):
    remarks = [outcomes(ALONE, new)[0].remarks
               for new in (ALONE, watched((15, 100, 1), (5, 122, 1.15)))]
    assert remarks == [(), ("note: the rounds in which another thread shared the core are left "
                            "out",)]


def test_a_large_suite_rarely_fails_by_luck_and_a_regression_in_it_is_found(outcomes):
    rng = random.Random(1)

    def side(first):
        return [[case(f"k{index}", {"cycles": counted(mean * rng.lognormvariate(0, 0.05))})
                 for index, mean in enumerate([first] + [100] * 39)] for _ in range(5)]

    suites = [outcomes(side(100), side(150)) for _ in range(20)]
    assert sum(any(outcome.status for outcome in suite[1:]) for suite in suites) <= 1
    assert sum(suite[0].verdict == "slower" for suite in suites) >= 19


def test_cases_that_are_shared_out_among_workers_get_the_same_outcomes(tmp_path, monkeypatch):
    draw = random.Random(1)
    sides = [Side(name, save(tmp_path / name, b"".join(record(*(
        case(f"k{number}", {"cycles": counted(draw.gauss(100 + number * slope, 1), 0)},
             method=method()) for number in range(30)), run=f"{boot:04}-aaaa")
        for boot in range(3)))) for name, slope in (("old", 0), ("new", 1))]
    arguments = argparse.Namespace(metric=None, fail_above=0.02, select="*")
    together = compare.rows_of(*sides, arguments)
    monkeypatch.setattr(rows, "BATCH_KEYS", 7)
    assert compare.rows_of(*sides, arguments) == together
    assert together[0].changed is None and together[-1].pair.key[1] == "k29"


def test_parameters_match_in_any_order_and_however_their_line_was_read(outcomes):
    """The first line of each form is decoded at once, and the others only when they are wanted."""
    def side(params):
        return [[case("k", {"instructions": stepped(each["n"])}, params=each, method=method())
                 for each in params]]

    old = [{"n": n, "größe" if n > 4 else "m": 7} for n in range(1, 9)]
    new = [dict(reversed(each.items())) for each in reversed(old)]
    found = outcomes(side(old), side(new), "instructions")
    assert [each.verdict for each in found] == ["equivalent"] * 8
