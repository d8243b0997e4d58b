"""What the families share: instances, random fields, and fronts found with exact derivatives."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, ClassVar

import moocore
import numpy as np
from pymoo.core.problem import Problem

from emodm.arrays import Array
from emodm.problems.shapes import simplex_lattice

FRONT_POINTS = {2: 100, 3: 105}
"""By number of objectives: about as many points as a method is scored on."""

TIE_BREAK = 1e-3
"""The weight of the other objectives at an end of the front, so that no end is a flat tail."""


class Family(Problem):
    """One instance of a family. Solvers may use its bounds, `conditions` and `evaluate`."""

    conditions: dict[str, Any]
    objectives: ClassVar[tuple[str, ...]]
    constraints: ClassVar[tuple[str, ...]] = ()
    limits: ClassVar[tuple[float, float]]

    def __init__(self, n_var: int = 30, instance: int = 0) -> None:
        lower, upper = self.limits
        m, c = len(self.objectives), len(self.constraints)
        super().__init__(n_var, m, c, xl=lower, xu=upper, vtype=float)
        self.instance = instance
        self._draw(np.random.default_rng([1, instance]), (np.arange(n_var) + 0.5) / n_var)

    def _draw(self, rng: np.random.Generator, s: Array) -> None:
        """Draw the data and `conditions`; s holds the midpoints of n_var cells on [0, 1]."""
        raise NotImplementedError

    def _values(self, X: Array) -> Array:
        raise NotImplementedError

    def _optima(self) -> Array:
        """Designs on the Pareto set, found with knowledge that a simulator would not give."""
        raise NotImplementedError

    def _evaluate(self, X: Array, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["F"] = self._values(X)

    def _calc_pareto_set(self) -> Array:
        X = self._optima()
        return np.asarray(X[moocore.is_nondominated(self._values(X))])

    def _calc_pareto_front(self) -> Array:
        return _front(type(self), self.n_var, self.instance).copy()  # type: ignore[arg-type]


@lru_cache(maxsize=4096)
def _front(family: type[Family], n_var: int, instance: int) -> Array:
    problem = family(n_var, instance)
    return problem._values(problem.pareto_set())


class SmoothFamily(Family):
    """A family with derivatives, whose optima come from L-BFGS-B on weighted 4-norms."""

    def _jacobian(self, x: Array) -> Array:
        """Exact derivatives, [m, d], at one design."""
        raise NotImplementedError

    def _optima(self) -> Array:
        m = self.n_obj
        X = np.tile((self.xl + self.xu) / 2, (m, 1))
        ideal, span = np.zeros(m), np.ones(m)
        for tie_break in (0.0, TIE_BREAK):
            ends = zip(X, (np.eye(m) + tie_break) / span, strict=True)
            X = np.array([self._descend(x, ideal, w, power=1, steps=600) for x, w in ends])
            F = self._values(X)
            ideal, span = F.min(axis=0), np.ptp(F, axis=0)
            span[span == 0] = 1.0
        found = list(X)
        # The offset keeps the weights finite on the lattice's boundary.
        for weights in 1 / (simplex_lattice(FRONT_POINTS[m], m) + 0.02) / span:
            norms = np.linalg.norm((F - ideal) * weights, ord=4, axis=1)
            start, scale = found[norms.argmin()], norms.min() or 1.0
            found.append(self._descend(start, ideal, weights / scale, power=4, steps=150))
            F = np.vstack([F, self._values(found[-1][None])])
        return np.array(found)

    def _descend(self, x: Array, ideal: Array, weights: Array, power: int, steps: int) -> Array:
        from scipy.optimize import Bounds, minimize

        lower, width = self.limits[0], self.limits[1] - self.limits[0]

        def cost(u: Array) -> tuple[float, Array]:
            x = lower + width * u
            z = (self._values(x[None])[0] - ideal) * weights
            return (z**power).sum(), power * width * z ** (power - 1) * weights @ self._jacobian(x)

        options = {"maxiter": steps, "ftol": 1e-8, "gtol": 0.0}
        best = minimize(cost, (x - lower) / width, jac=True, bounds=Bounds(0, 1), options=options)
        return np.asarray(lower + width * best.x)


def random_field(rng: np.random.Generator, s: Array, modes: int = 6) -> Array:
    """A smooth random function on [0, 1], of unit variance and the same on every mesh."""
    k = np.arange(1, modes + 1)
    amplitudes = rng.normal(size=modes) * np.sqrt(2 / k / np.sum(1 / k))
    phases = rng.uniform(0, 2 * np.pi, modes)
    return np.asarray(np.cos(np.pi * np.outer(s, k) + phases) @ amplitudes)
