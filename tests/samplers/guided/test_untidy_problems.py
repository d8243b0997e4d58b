import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import emodm
from emodm.space.codec import Codec, Objective, Variable


def distinct(X):
    return len(np.unique(X, axis=0)) == len(X)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    d=st.sampled_from([1, 2, 7, 9, 45]),
    m=st.sampled_from([1, 2, 3, 10]),
    budget=st.integers(1, 30),
    batch=st.sampled_from([3, 7, 1000]),
    seed=st.integers(0, 100),
)
def test_any_shape_of_run_spends_its_budget_on_distinct_designs(d, m, budget, batch, seed):
    seen = []

    def objectives(x):
        seen.append(x)
        return [np.abs(x - j / m).sum() for j in range(m)]

    emodm.minimize(objectives, bounds=[(0, 1)] * d, evaluations=budget, batch=batch, seed=seed)
    assert len(seen) == budget
    assert distinct(np.array(seen))
    assert 0 <= np.min(seen) <= np.max(seen) <= 1


def test_designs_asked_one_at_a_time_reach_the_front(bowls):
    problem = bowls(d=3)
    assert problem.gap(emodm.minimize(problem, evaluations=40, batch=1).X) < 0.03


def test_twenty_thousand_variables_improve_on_the_opening():
    problem = emodm.get_problem("zdt1", n_var=20_000)
    run = emodm.minimize(problem, evaluations=60, batch=30)
    front = problem.pareto_front()
    assert emodm.indicators.igd(run.F, front) < emodm.indicators.igd(run.objectives[:30], front)


@pytest.mark.parametrize("units", [(1e-25, 1e25), (1e150, 1e-150)])
def test_the_units_of_objectives_do_not_matter(bowls, units):
    problem = bowls(spoil=lambda X, F: (F + 1e6 * (units[0] > 1)) * units)
    assert problem.gap(emodm.minimize(problem, evaluations=100, batch=25).X) < 0.02


def test_a_constant_objective_leaves_the_others_to_be_solved(bowls):
    problem = bowls(m=3, spoil=lambda X, F: F * [1, 1, 0] + 5)
    run = emodm.minimize(problem, evaluations=100, batch=25)
    assert bowls().gap(run.X) < 0.02


def test_wholly_constant_objectives_still_get_distinct_designs(bowls):
    problem = bowls(spoil=lambda X, F: 0 * F)
    emodm.minimize(problem, evaluations=60, batch=20)
    assert len(problem.seen) == 60
    assert distinct(problem.seen)


@pytest.mark.parametrize("penalty", [1e300, 1e6])
def test_huge_penalty_values_do_not_set_the_scale(bowls, penalty):
    problem = bowls(spoil=lambda X, F: np.where(X[:, :1] > 0.85, penalty + X[:, :1], F))
    assert problem.gap(emodm.minimize(problem, evaluations=150, batch=25).X) < 0.03


def test_noise_is_averaged_out(bowls):
    rng = np.random.default_rng(0)
    problem = bowls(d=6, spoil=lambda X, F: F + 0.03 * rng.normal(size=F.shape))
    emodm.minimize(problem, evaluations=200, batch=50)
    hull = problem.centres[0] + np.linspace(0, 1, 200)[:, None] * np.diff(problem.centres, axis=0)
    astray = np.linalg.norm(problem.seen[:, None] - hull, axis=2).min(axis=1)
    assert np.median(astray[-50:]) < 0.25 * np.median(astray[:50])


@pytest.mark.parametrize("failure", [np.nan, np.inf, "raise"])
def test_the_region_where_evaluations_fail_is_avoided(bowls, failure):
    def spoil(X, F):
        bad = X[:, 0] < 0.4  # It holds the better half of one objective's approach.
        if failure == "raise" and bad.any():
            raise RuntimeError("the mesh is broken")
        return F if failure == "raise" else np.where(bad[:, None], failure, F)

    problem = bowls(spoil=spoil)
    problem.centres[:, 0] = 0.1, 0.7
    run = emodm.minimize(problem, evaluations=160, batch=20)
    assert run.evaluations == len(np.unique(problem.seen, axis=0)) == 160
    assert run.X[:, 0].min() == pytest.approx(0.42, abs=0.04)
    assert run.failed[-40:].mean() < 0.25  # Half of the Pareto set lies in that region.


def test_a_feasible_region_that_no_blind_design_hits_is_found(bowls):
    problem = bowls(
        d=6, constraints=lambda X: np.linalg.norm(X - 0.85, axis=1, keepdims=True) - 0.1
    )
    run = emodm.minimize(problem, evaluations=160, batch=20)
    assert (run.constraints[:20] > 0).all()
    assert len(run.X) >= 5
    # The nearest feasible design to a centre lies on the straight line to it.
    least = (np.linalg.norm(problem.centres - 0.85, axis=1) - 0.1) ** 2
    np.testing.assert_allclose(run.F.min(axis=0), least, rtol=0.05)


def test_many_constraints_are_all_kept(bowls):
    problem = bowls(d=14, constraints=lambda X: X - 0.5)
    run = emodm.minimize(problem, evaluations=120, batch=40)
    assert len(run.X) >= 5
    # The best design for an objective is its centre, cut off at the limits.
    least = problem.truth(problem.centres.clip(max=0.5)).diagonal()
    assert (run.F.min(axis=0) < least + 0.15).all()


def test_fixed_variables_stay_fixed(bowls):
    lower, upper = np.zeros(12), np.ones(12)
    lower[[0, 5]] = upper[[0, 5]] = 0.25
    problem = bowls(d=12, xl=lower, xu=upper)
    emodm.minimize(problem, evaluations=90, batch=30)
    assert (problem.seen[:, [0, 5]] == 0.25).all()
    assert distinct(problem.seen)


def test_a_small_grid_is_used_up_without_a_repeat(bowls):
    problem = bowls(d=3, xu=3, vtype=int)
    run = emodm.minimize(problem, evaluations=100, batch=10)
    assert run.evaluations == len(problem.seen) == 4**3
    assert distinct(problem.seen)


def test_the_best_choice_and_whole_number_are_found(bowls):
    def spoil(X, F):
        extra = np.array([3, 1, 0, 2, 4])[X[:, 1].astype(int)] + (X[:, 2] - 13) ** 2 / 20
        return np.column_stack([X[:, 0] + extra, 1 - X[:, 0] + extra])

    problem = bowls(d=3, spoil=spoil, xu=np.array([1, 4, 30]))
    variables = (
        Variable("share", 0, 1),
        Variable("material", 0, 4, choices=tuple("abcde")),
        Variable("ribs", 0, 30, integer=True),
    )
    problem.codec = Codec(variables, (Objective("f"), Objective("g")), named=True)
    run = emodm.minimize(problem, evaluations=120, batch=20)
    assert np.median(run.X[:, 1:], axis=0).tolist() == [2, 13]
    assert distinct(problem.seen)
