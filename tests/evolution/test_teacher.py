import moocore
import numpy as np
import pytest
from pymoo.problems.many.dtlz import ScaledProblem

from emodm.optimise.evolve import evolve
from emodm.problems.registry import get_problem
from emodm.space.initial_design import opening


def distance(problem, algorithm="decomposed", evaluations=10_000):
    front = problem.pareto_front()
    span = np.ptp(front, axis=0)
    F = evolve(problem, algorithm, evaluations=evaluations, keep="final").F
    return moocore.igd_plus(F / span, ref=front / span)


@pytest.mark.parametrize("name", ["beam", "servo", "battery", "portfolio", "milling"])
def test_it_gets_three_times_closer_than_nsga2(name):
    problem = get_problem(name, 100, instance=7)
    assert 3 * distance(problem) < distance(problem, "nsga2")


@pytest.mark.parametrize("twin", [None, "mirrored"])
def test_it_finds_every_piece_of_lsmop9(twin):
    F = evolve(get_problem("lsmop9", 100, twin=twin), evaluations=30_000, keep="final").F
    assert len(np.unique(F[:, :2] > 0.5, axis=0)) == 4
    ripple = (F[:, :2] * (1 + np.sin(3 * np.pi * F[:, :2]))).sum(axis=1)
    assert np.median(F[:, 2] - (6 - ripple)) < 0.3


def test_the_units_of_the_objectives_change_no_design():
    problem = get_problem("battery", 20)
    plain, scaled = (
        evolve(p, evaluations=3000) for p in (problem, ScaledProblem(problem, 2.0**20))
    )
    np.testing.assert_allclose(plain.X, scaled.X)


def test_its_first_step_is_the_opening_that_the_model_reads():
    run = evolve(get_problem("lsmop1", 50), evaluations=2000, seed=3)
    expected = run.codec.decode(opening(run.codec, 0, 100, np.random.default_rng(3)))
    np.testing.assert_array_equal(run.designs[run.step == 0], expected)
