import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize

from emodm.problems.registry import FAMILIES, get_problem


@pytest.mark.parametrize("name", ["beam", "servo", "battery", "battery_week", "portfolio"])
def test_derivatives_match_finite_differences(name):
    problem = get_problem(name, 12, instance=2)
    x = np.random.default_rng(0).uniform(problem.xl, problem.xu)
    expected = approx_fprime(x, problem.evaluate, 1e-7)
    np.testing.assert_allclose(problem._jacobian(x), expected, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("n_var", [3, 40])
def test_no_feasible_design_near_the_pareto_set_beats_the_front(name, n_var):
    problem, rng = get_problem(name, n_var, instance=5), np.random.default_rng(0)
    X, front = np.repeat(problem.pareto_set(), 20, axis=0), problem.pareto_front()
    sizes = (problem.xu - problem.xl) * 10 ** rng.uniform(-3, 0, (len(X), 1))
    X += sizes * rng.normal(size=X.shape) * (rng.random(X.shape) < 0.2)
    F, G = problem.evaluate(X.clip(problem.xl, problem.xu), return_values_of=["F", "G"])
    lead = (front[:, None] - F[(G <= 0).all(axis=1)]) / np.ptp(front, axis=0).clip(1e-3)
    assert lead.min(axis=2).max() < 2e-3


def test_dispatchs_optima_are_feasible_and_match_a_general_solver():
    problem = get_problem("dispatch", 12, instance=1)
    F, G = problem.evaluate(problem.pareto_set())
    margins = {"type": "ineq", "fun": lambda x: -problem.evaluate(x)[1]}
    best = minimize(
        lambda x: problem.evaluate(x)[0] @ [1, 0.1],
        np.full(12, 0.5),
        bounds=[(0, 1)] * 12,
        constraints=margins,
    )
    assert (G <= 0).all()
    assert (F @ [1, 0.1]).min() == pytest.approx(best.fun, rel=1e-4)


def test_each_milling_speed_has_several_valleys():
    problem = get_problem("milling", 10)
    X = np.full((2000, 10), 10.0)
    X[:, 4] = np.linspace(4, 16, 2000)
    slope = np.sign(np.diff(problem.evaluate(X)[:, 1]))
    assert (np.diff(slope) > 0).sum() >= 3


def test_a_cached_front_cannot_be_spoiled_by_its_user():
    get_problem("battery", 10).pareto_front()[:] = 0
    assert get_problem("battery", 10).pareto_front().min() > 0


def test_the_weeks_prices_are_rough_and_an_idle_battery_pays_them_for_the_load():
    problem, other = (get_problem("battery_week", instance=i) for i in (0, 1))
    price, load = (problem.conditions[name] for name in ("price_eur_per_mwh", "load_mw"))
    assert np.corrcoef(price[1:], price[:-1])[0, 1] < 0.5
    assert np.corrcoef(price, other.conditions["price_eur_per_mwh"])[0, 1] < 0.5
    assert problem.evaluate(np.zeros(168))[0] == pytest.approx(price @ load)
