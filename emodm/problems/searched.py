"""Reference fronts for small, cheap problems that have no formula for theirs."""

from functools import cache

import moocore
import numpy as np
from pymoo.core.problem import Problem

from emodm.arrays import Array, Indices, unit_box

ROUNDS, TRIALS = 120, 2500
"""300,000 evaluations in all, which take under a second."""

CELLS = {2: 500, 3: 28, 4: 12}
"""Cells per objective in the grid that thins a front to about a thousand points."""


@cache
def searched_front(kind: type[Problem]) -> Array:
    """Refine an archive of feasible non-dominated designs, by a search with a fixed seed."""
    problem, rng = kind(), np.random.default_rng(0)
    d, width = problem.n_var, problem.xu - problem.xl
    X, F = np.empty((0, d)), np.empty((0, problem.n_obj))
    # Values crowd toward both bounds, where small feasible regions and the ends of fronts lie.
    trials = problem.xl + width * rng.beta(0.2, 0.2, (20 * TRIALS, d))
    for _ in range(ROUNDS):
        out = problem.evaluate(trials, return_values_of=["F", "G"], return_as_dictionary=True)
        usable = (out["F"] <= getattr(problem, "front_limit", np.finfo(float).max)).all(axis=1)
        usable &= (out["G"] <= 0).all(axis=1)
        X, F = np.vstack([X, trials[usable]]), np.vstack([F, out["F"][usable]])
        rows = _thinned(F)
        X, F = X[rows], F[rows]
        ends = rng.choice(F.argmin(axis=0), TRIALS // 10)
        base = X[np.concatenate([ends, rng.integers(len(X), size=TRIALS - len(ends))])]
        a, b = X[rng.integers(len(X), size=(2, TRIALS))]
        noise = width * rng.normal(size=base.shape) * (rng.random(base.shape) < 0.5)
        step = np.where(rng.random((TRIALS, 1)) < 0.5, a - b, noise)
        trials = (base + step * 10 ** rng.uniform(-4, 0, (TRIALS, 1))).clip(problem.xl, problem.xu)
    F.flags.writeable = False
    return F


def _thinned(F: Array) -> Indices:
    """Non-dominated rows: the best in each objective, and the lowest in each cell of a grid."""
    rows = np.flatnonzero(moocore.is_nondominated(F))
    Z, cells = unit_box(F[rows]), CELLS[F.shape[1]]
    order = Z.sum(axis=1).argsort(kind="stable")
    cell = (Z[order] * cells).astype(int) @ (cells + 1) ** np.arange(F.shape[1])
    lowest = order[np.unique(cell, return_index=True)[1]]
    return np.asarray(rows[np.union1d(lowest, Z.argmin(axis=0))])
