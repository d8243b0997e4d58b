"""Problems as some trials show them: with noise, failures, one constraint or unordered choices."""

from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from emodm.arrays import Array
from emodm.space.codec import Codec, Objective, Variable

CHOICES, EVERY = "abcdef", 4


class Noisy(Problem):
    """Adds normal noise, whose deviation is a share of the true front's range."""

    def __init__(self, problem: Problem, share: float, seed: int) -> None:
        super().__init__(problem.n_var, problem.n_obj, xl=problem.xl, xu=problem.xu)
        self._problem, self._rng = problem, np.random.default_rng([seed, 1])
        self._deviation = share * np.ptp(problem.pareto_front(), axis=0)

    def _evaluate(self, X: Array, out: dict[str, Any]) -> None:
        F = self._problem.evaluate(X)
        out["F"] = F + self._deviation * self._rng.normal(size=F.shape)


class Failing(Problem):
    """Fails in the best tenth of the last objective, to which a surrogate keeps leading."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.n_var, problem.n_obj, xl=problem.xl, xu=problem.xu)
        last = problem.pareto_front()[:, -1]
        self._problem, self._least = problem, last.min() + 0.1 * np.ptp(last)

    def _evaluate(self, X: Array, out: dict[str, Any]) -> None:
        F = self._problem.evaluate(X)
        out["F"] = np.where(F[:, -1:] < self._least, np.nan, F)


class Folded(Problem):
    """Has one constraint: the largest."""

    def __init__(self, problem: Problem) -> None:
        d, m = problem.n_var, problem.n_obj
        super().__init__(d, m, 1, xl=problem.xl, xu=problem.xu, vtype=problem.vtype)
        self._problem = problem

    def _evaluate(self, X: Array, out: dict[str, Any]) -> None:
        out["F"], G = self._problem.evaluate(X)
        out["G"] = G.max(axis=1, keepdims=True)


class Catalogued(Problem):
    """Every fourth variable is a choice among six values, listed by size or at random.

    The probes follow from the variables' names, so these differ by seed. Otherwise every run with
    the listed order would share one set of probes, and its luck.
    """

    def __init__(self, problem: Problem, shuffled: bool, seed: int) -> None:
        self._problem, columns = problem, np.arange(problem.n_var)
        self._chosen, self._free = columns[::EVERY], columns[columns % EVERY > 0]
        self._values = np.linspace(problem.xl, problem.xu, len(CHOICES)).T[self._chosen]
        if shuffled:
            self._values = np.random.default_rng(seed).permuted(self._values, axis=1)
        bounds = (tuple(bound[self._free].tolist()) for bound in (problem.xl, problem.xu))
        last, integer = len(CHOICES) - 1, problem.vtype is int
        self.codec = Codec(
            (
                *(Variable(f"c{i}_{seed}", 0, last, choices=tuple(CHOICES)) for i in self._chosen),
                Variable(f"x_{seed}", *bounds, size=len(self._free), integer=integer),
            ),
            tuple(Objective(f"f{i}") for i in range(problem.n_obj)),
            tuple(f"g{i}" for i in range(problem.n_ieq_constr)),
        )
        d, m, c = problem.n_var, problem.n_obj, problem.n_ieq_constr
        super().__init__(d, m, c, xl=self.codec.lower, xu=self.codec.upper)

    def _evaluate(self, X: Array, out: dict[str, Any]) -> None:
        original, k = np.empty_like(X), len(self._chosen)
        original[:, self._chosen] = self._values[np.arange(k), X[:, :k].astype(int)]
        original[:, self._free] = X[:, k:]
        out["F"], out["G"] = self._problem.evaluate(original)


def with_shuffled_conditions(problem: Problem, seed: int, kept: bool) -> Problem:
    """Its arrays of conditions no longer say anything about it or, unless `kept`, are gone."""
    rng, conditions = np.random.default_rng(seed), problem.conditions.items()
    problem.conditions = {k: rng.permutation(v) if np.ndim(v) else v for k, v in conditions if kept}
    return problem
