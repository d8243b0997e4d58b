"""Quick scores that fail if the sampler gets twice as bad. benchmarks/quality has the rest.

A score is IGD+ on the front's unit box: the geometric mean over the case's seeds. Its limit is
about 1.6 times the usual score, since another CPU's rounding sends a run down another path.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest
from pymoo.core.problem import Problem

import emodm
from emodm.space.codec import Codec, Objective, Variable


class Spoiled(Problem):
    """Servo, whose objectives pass through `spoil`. A run is scored on the true ones."""

    def __init__(self, spoil):
        self.true, self.spoil = emodm.get_problem("servo", 12), spoil
        self.rng, self.span = np.random.default_rng(0), np.ptp(self.true.pareto_front(), axis=0)
        super().__init__(12, 2, xl=self.true.xl, xu=self.true.xu)

    def _evaluate(self, X, out):
        out["F"] = self.spoil(self, X, self.true.evaluate(X))


def noisy(problem, X, F):
    return F + 0.03 * problem.span * problem.rng.normal(size=F.shape)


def failing(problem, X, F):
    """A third of the box fails, and so does one in ten of the other designs."""
    U = (X - problem.xl) / (problem.xu - problem.xl)
    failed = (U[:, 3] + U[:, 8] > 1.2) | (problem.rng.random(len(X)) < 0.1)
    return np.where(failed[:, None], np.nan, F)


class Mixed(Problem):
    """ZDT1's front needs the right material and finish, 13 teeth and a gain of 0.03."""

    codec = Codec(
        (
            Variable("position", 0, 1),
            Variable("material", 0, 4, choices=tuple("abcde")),
            Variable("finish", 0, 3, choices=tuple("wxyz")),
            Variable("teeth", 5, 40, integer=True),
            Variable("gain", 1e-4, 10, log=True),
        ),
        (Objective("f1"), Objective("f2")),
    )

    def __init__(self):
        super().__init__(5, 2, xl=self.codec.lower, xu=self.codec.upper)

    def _evaluate(self, X, out):
        position, material, finish, teeth, gain = X.T
        g = 1 + np.array([0.9, 0.3, 1.2, 0, 0.7])[material.astype(int)]
        g += np.array([0.4, 0, 0.8, 0.2])[finish.astype(int)]
        g += ((teeth - 13) / 15) ** 2 + np.log10(gain / 0.03) ** 2 / 4
        out["F"] = np.c_[position, g - np.sqrt(g * position)]

    def _calc_pareto_front(self):
        return emodm.get_problem("zdt1").pareto_front()


@cache
def model_of(family):
    past = [emodm.get_problem(family, 30, instance=i) for i in range(1, 7)]
    runs = [emodm.evolve(problem, evaluations=4000, stride=4, progress=False) for problem in past]
    return emodm.train(runs, settings=emodm.TrainSettings(samplers=("guided",)), progress=False)


@dataclass(frozen=True)
class Case:
    problem: object
    evaluations: int
    batch: int
    seeds: int
    limit: float
    history: str = ""

    def score(self, seed):
        problem, model = self.problem(), model_of(self.history) if self.history else None
        options = {"evaluations": self.evaluations, "batch": self.batch, "seed": seed}
        run = emodm.minimize(problem, model=model, progress=False, **options)
        true = getattr(problem, "true", problem)
        front = getattr(true, "best_known_front", true.pareto_front)()
        if not len(run.X):
            return 2.0
        F, span = true.evaluate(run.X, return_values_of=["F"]), np.ptp(front, axis=0)
        return emodm.indicators.igd_plus(F / span, front / span)


def named(*arguments, **options):
    return lambda: emodm.get_problem(*arguments, **options)


CASES = {
    "a front in pieces": Case(named("zdt3", 10), 300, 100, 3, 0.003),
    "three objectives": Case(named("dtlz2", 10, twin="scrambled"), 200, 50, 1, 0.06),
    "one design at a time": Case(named("re21"), 20, 1, 2, 0.05),
    "constraints that bind": Case(named("dispatch", 30), 300, 100, 3, 0.046),
    "35 constraints": Case(named("truss"), 150, 30, 3, 0.145),
    "a small feasible region": Case(named("powerflow"), 100, 20, 3, 0.22),
    "integers": Case(named("water"), 200, 50, 2, 0.16),
    "mixed variables": Case(Mixed, 100, 20, 3, 0.0095),
    "500 ordered variables": Case(named("beam", 500), 300, 100, 2, 0.018),
    "200 unordered variables": Case(named("portfolio", 200), 400, 100, 1, 0.6),
    "history": Case(named("servo", 30), 150, 50, 2, 0.028, history="servo"),
    "failures": Case(lambda: Spoiled(failing), 200, 50, 5, 0.029),
    "noise": Case(lambda: Spoiled(noisy), 200, 50, 3, 0.11),
}


@pytest.mark.parametrize("name", CASES)
def test_the_front_is_as_close_as_it_was(name):
    case = CASES[name]
    scores = [case.score(seed) for seed in range(case.seeds)]
    assert np.exp(np.log(scores).mean()) < case.limit, scores
