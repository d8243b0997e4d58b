import numpy as np
import pytest
from pymoo.core.problem import Problem

import emodm


class Counted(Problem):
    """Two bowls in a box of unequal sides, which remembers every design that it is given."""

    def __init__(self, n_var=6, constrained=False):
        upper = np.arange(1.0, n_var + 1)
        super().__init__(n_var=n_var, n_obj=2, n_ieq_constr=int(constrained), xl=-1.0, xu=upper)
        self.seen = []

    def _evaluate(self, X, out, *args, **kwargs):
        self.seen.extend(X.copy())
        out["F"] = np.column_stack([(X**2).sum(axis=1), ((X - 1) ** 2).sum(axis=1)])
        if self.n_ieq_constr:
            out["G"] = 0.5 - X[:, :1]


@pytest.fixture(scope="session")
def counted():
    return Counted


@pytest.fixture(scope="session")
def two_prompts():
    """Forty generations on ZDT1, whose variables end near 0, and on DTLZ2, near 0.5."""
    problems = emodm.get_problem("zdt1", n_var=10), emodm.get_problem("dtlz2", n_var=10, n_obj=3)
    return [emodm.evolve(problem, "nsga2", evaluations=4000) for problem in problems]


@pytest.fixture(scope="session")
def paper_model(two_prompts):
    return emodm.train(two_prompts, settings=emodm.TrainSettings(samplers=("paper",)))
