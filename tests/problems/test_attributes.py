"""`conditions` and `grid`, on the built-in problems and on users' own."""

from dataclasses import replace

import numpy as np
import pytest
from pymoo.optimize import minimize

import emodm
from emodm.problems.attributes import conditions_of
from emodm.problems.registry import FAMILIES
from emodm.problems.twins import Twin
from emodm.space.codec import Codec
from emodm.space.conditions import per_problem, per_variable


@pytest.mark.parametrize("odd", [{"file": "prices.csv"}, None, ["al", "ti"], [[1], [2, 3]], np.inf])
def test_what_is_no_condition_is_left_out_with_a_warning(odd, caplog):
    problem = emodm.get_problem("zdt1", n_var=3)
    problem.conditions, problem.grid = {"load": 4200, "odd": odd}, np.linspace(0, 1, 3)
    assert emodm.minimize(problem, evaluations=4).conditions == {"load": 4200}
    assert "problem.conditions['odd']" in caplog.text


def test_every_way_to_solve_records_arrays_and_the_grid():
    problem, stated = emodm.get_problem("zdt1", n_var=6), {"price": np.arange(6.0), "load": 2}
    few = {"evaluations": 4, "conditions": stated, "grid": (2, 3)}
    runs = [
        emodm.minimize(problem, **few),
        emodm.minimize(problem.evaluate, bounds=[(0, 1)] * 6, **few),
    ]
    problem.conditions, problem.grid = stated, [2, 3]
    runs += [emodm.minimize(problem, evaluations=4), emodm.evolve(problem, "nsga2", evaluations=8)]
    for run in runs:
        np.testing.assert_equal(run.conditions, stated)
        assert run.X_named[0]["x"].shape == (2, 3)
    result = minimize(problem, emodm.EmoDM(), ("n_eval", 4), seed=0)
    assert result.X.shape[-1] == 6


@pytest.mark.parametrize(
    ("grid", "message"), [((2, 2), "has 4 cells, but there are 6"), ("2x3", "such as")]
)
def test_a_grid_that_does_not_hold_the_variables_is_refused(grid, message):
    with pytest.raises(emodm.EmodmError, match=message):
        emodm.minimize(emodm.get_problem("zdt1", n_var=6), grid=grid)


def test_a_run_goes_on_at_its_own_conditions_or_if_it_recorded_none():
    problem, other = (emodm.get_problem("servo", 4, instance=i) for i in (0, 1))
    run = emodm.minimize(problem, evaluations=2)
    for earlier in run, replace(run, conditions={}):
        assert emodm.minimize(problem, evaluations=1, initial=earlier).evaluations == 3
    with pytest.raises(emodm.EmodmError, match="conditions differ"):
        emodm.minimize(other, evaluations=1, initial=run)


@pytest.mark.parametrize("name", FAMILIES)
def test_a_familys_conditions_have_the_same_names_and_scale_at_every_size(name):
    small, large = (emodm.get_problem(name, d) for d in (60, 600))
    (few, some), (many, same) = (
        [read(Codec.of(p), conditions_of(p)) for read in (per_variable, per_problem)]
        for p in (small, large)
    )
    assert few.keys() == many.keys() != set()
    assert some == same
    for key in few:
        assert np.abs(few[key]).mean() == pytest.approx(np.abs(many[key]).mean(), rel=0.3)


def test_dispatchs_conditions_are_all_that_its_outputs_depend_on():
    problem, x = emodm.get_problem("dispatch", 9, instance=2), np.linspace(0.1, 0.9, 9)
    given = problem.conditions
    made, needed = x * given["capacity_mw"], given["demand_share"] * given["capacity_mw"].sum()
    cost = made * given["cost_eur_per_mwh"] @ (1 + given["cost_curvature"] * x) / needed
    second = given["region"] == 2
    line = made[second].sum() / given["capacity_mw"][second].sum() - given["line2_share"]
    F, G = problem.evaluate(x)
    assert (F[0], G[2]) == pytest.approx((cost, line))


def test_a_scrambled_variable_takes_its_conditions_along_and_leaves_the_grid():
    problem = emodm.get_problem("zdt1", n_var=6)
    problem.conditions, problem.grid = {"place": np.arange(6).reshape(2, 3)}, (2, 3)
    twin, X = Twin(problem, "scrambled", 1), 0.25 + 0.5 * np.eye(7, 6)
    moved = np.abs(twin.original(X[:6]) - twin.original(X[6:])).argmax(axis=1)
    assert twin.conditions["place"].tolist() == moved.tolist() != list(range(6))
    assert Codec.of(twin).variables[0].shape == ()
    assert Codec.of(Twin(problem, "mirrored")).variables[0].shape == (2, 3)
