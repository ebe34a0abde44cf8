"""A quick, seeded run of benchmarks/simulate.py. It catches a broken promise, not a bent one."""

import pytest

from benchmarks import simulate
from benchmarks.simulate import World


@pytest.mark.parametrize("world", [World(400), World(1500, 10), World(1500, rare=True)], ids=str)
def test_false_alarms(world):
    assert simulate.false_alarms(world, 20) <= simulate.MOST_FALSE_ALARMS


@pytest.mark.parametrize(("world", "trials"), [(World(10), 200), (World(400, 20), 1000)], ids=str)
def test_coverage(world, trials):
    assert min(simulate.coverage(world, trials).values()) >= simulate.LEAST_COVERAGE


@pytest.mark.parametrize("code", simulate.PLANTED)
def test_a_planted_gap_is_found(code):
    assert simulate.power(World(6000), code, 2) == 1


@pytest.mark.parametrize("world", [World(400), World(1000, 10)], ids=str)
def test_a_steady_model_over_twelve_months(world):
    assert simulate.steady_alarms(world, 2)[0] <= simulate.MOST_FALSE_ALARMS
