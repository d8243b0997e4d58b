import numpy as np
import pytest
from pymoo.core.problem import Problem

import emodm


class Targets(Problem):
    """Each variable wants to lie between two functions of its own price, in no order.

    The price is per variable, so it shrinks as they grow in number.
    """

    def __init__(self, d, instance):
        super().__init__(n_var=d, n_obj=2, n_ieq_constr=1, xl=0, xu=1)
        logs = np.random.default_rng(instance).normal(size=d)
        self.conditions = {"price": 700 * np.exp(logs) / d}
        self.ends = 0.4 + 0.1 * np.array([logs, 1.5 - logs])

    def _evaluate(self, X, out):
        out["F"] = np.square(X[:, None] - self.ends).mean(axis=2)
        out["G"] = X.mean(axis=1, keepdims=True) - 0.9

    def _calc_pareto_set(self):
        return self.ends[0] + np.linspace(0, 1, 30)[:, None] * (self.ends[1] - self.ends[0])

    def gap(self, F):
        front = self.evaluate(self.pareto_set())[0]
        return emodm.indicators.igd_plus(F / front.max(), front / front.max())


@pytest.fixture(scope="session")
def targets():
    return Targets


@pytest.fixture(scope="session")
def targets_model():
    """Learned at 20 variables from another solver's results: some poor, and then the optima."""
    runs = []
    for instance in range(4):
        problem, rng = Targets(20, instance), np.random.default_rng(instance)
        best = problem.pareto_set()
        poor = rng.choice(best, 90) + rng.normal(size=(90, 20)) * rng.uniform(0.1, 0.3, (90, 1))
        X = np.vstack([poor, best]).clip(0, 1)
        runs.append(emodm.import_run((X, *problem.evaluate(X)), problem))
    return emodm.train(runs, settings={"prior": {"steps": 400}})
