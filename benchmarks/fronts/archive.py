"""The best designs found for one problem, and two searches that need only its outputs."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from pymoo.core.problem import Problem
from scipy.optimize import minimize

from emodm.arrays import Array
from emodm.runs.fronts import front_rows, spread_rows

MARGIN = 2e-4
"""Solvers aim this far inside each constraint, since they end slightly to either side of it."""

TIE_BREAK = 0.01
"""The weight of the other objectives at an end of the front."""


class Archive:
    """The feasible, non-dominated designs among all that the simulator itself has evaluated."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.rng = problem, np.random.default_rng(0)
        self.X, self.F = np.empty((0, problem.n_var)), np.empty((0, problem.n_obj))

    def add(self, X: Array) -> Array:
        """Evaluate the designs, and return their objectives and constraints side by side."""
        X = np.clip(np.atleast_2d(X), self.problem.xl, self.problem.xu)
        X = np.rint(X) if self.problem.vtype is int else X
        F, G = self.problem.evaluate(X, return_values_of=["F", "G"])
        new = front_rows(F, G)
        X, pooled = np.vstack([self.X, X[new]]), np.vstack([self.F, F[new]])
        kept = front_rows(pooled)
        self.X, self.F = X[kept], pooled[kept]
        return np.hstack([F, G])

    @property
    def scaled(self) -> Array:
        return (self.F - self.F.min(axis=0)) / (np.ptp(self.F, axis=0) + 1e-12)


def sqp(archive: Archive, x: Array, offset: Array, iterations: int, step: float) -> None:
    """SLSQP, by finite differences, on the largest of the scaled objectives less their offsets."""
    problem, low, span = archive.problem, archive.F.min(axis=0), np.ptp(archive.F, axis=0) + 1e-12
    d, m, width = problem.n_var, problem.n_obj, problem.xu - problem.xl
    shift = np.r_[offset, np.full(problem.n_ieq_constr, -MARGIN)]
    is_objective = 1.0 * (np.arange(len(shift)) < m)

    def outputs(U: Array) -> Array:
        Y = archive.add(problem.xl + U * width)
        Y[:, :m] = (Y[:, :m] - low) / span
        return np.nan_to_num(Y - shift, nan=10.0)

    @lru_cache(4)
    def value(u: tuple[float, ...]) -> Array:
        return outputs(np.array(u))[0]

    @lru_cache(4)
    def jacobian(u: tuple[float, ...]) -> Array:
        steps = np.where(np.array(u) > 0.5, -step, step)
        return (outputs(u + np.diag(steps)) - value(u)).T / steps

    u = (x - problem.xl) / width
    minimize(
        lambda z: z[d] + TIE_BREAK * value(tuple(z[:d]))[:m].sum(),
        np.r_[u, value(tuple(u))[:m].max()],
        jac=lambda z: np.r_[TIE_BREAK * jacobian(tuple(z[:d]))[:m].sum(axis=0), 1.0],
        method="SLSQP",
        bounds=[(0, 1)] * d + [(None, None)],
        constraints={
            "type": "ineq",
            "fun": lambda z: z[d] * is_objective - value(tuple(z[:d])),
            "jac": lambda z: np.c_[-jacobian(tuple(z[:d])), is_objective],
        },
        options={"maxiter": iterations, "ftol": 1e-4},
    )


def sweep(archive: Archive, starts: Array, targets: int, iterations: int, step: float) -> None:
    """Push out each end of the front from each start, and then well-spread points between."""
    for x in starts:
        for offset in 10 * (1 - np.eye(archive.problem.n_obj)):
            sqp(archive, x, offset, 2 * iterations, step)
    done = np.empty((0, archive.problem.n_obj))
    for _ in range(targets):
        Z, low, span = archive.scaled, archive.F.min(axis=0), np.ptp(archive.F, axis=0)
        gaps = np.linalg.norm(Z[:, None] - (done - low) / span, axis=2).min(axis=1, initial=9)
        target = archive.F[gaps.argmax()]
        sqp(archive, archive.X[gaps.argmax()], Z[gaps.argmax()], iterations, step)
        done = np.vstack([done, target])
        blend(archive, 20)


def neighbours(archive: Archive, n: int) -> tuple[Array, Array]:
    """n pairs of designs that are near each other on the front, spread evenly along it."""
    rows = spread_rows(archive.F, 60)
    Z, first = archive.scaled[rows], archive.rng.integers(len(rows), size=n)
    nearest = np.linalg.norm(Z[first, None] - Z, axis=2).argsort(axis=1)
    second = nearest[np.arange(n), archive.rng.integers(min(8, len(rows)), size=n)]
    return archive.X[rows[first]], archive.X[rows[second]]


def blend(archive: Archive, n: int) -> None:
    """Fill the gaps with designs on the lines through neighbours."""
    A, B = neighbours(archive, n)
    archive.add(A + archive.rng.uniform(-0.2, 1, (n, 1)) * (B - A))


def local_search(
    archive: Archive, evaluations: int, mutate: Callable[[Array], Array], batch: int = 100
) -> None:
    """Pareto local search: mutate designs of the front, or splice them with their neighbours."""
    rng, columns = archive.rng, np.arange(archive.problem.n_var)
    for _ in range(evaluations // batch):
        A, B = neighbours(archive, batch)
        anywhere = rng.random(batch) < 0.5
        A[anywhere] = archive.X[rng.integers(len(archive.X), size=anywhere.sum())]
        cuts = np.sort(rng.integers(len(columns) + 1, size=(2, batch, 1)), axis=0)
        spliced = np.where((cuts[0] <= columns) & (columns < cuts[1]), B, A)
        mutated = (rng.random(batch) < 0.7) | (spliced == A).all(axis=1)
        archive.add(np.where(mutated[:, None], mutate(A), spliced))
