"""A strong, simple peer: a Gaussian process on a few basis directions, searched by NSGA-II.

Z [n, k] holds designs as coordinates in the basis.
"""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from scipy.spatial.distance import cdist

from emodm.arrays import Array
from emodm.evolution.base import ArchivedAlgorithm
from emodm.evolution.genetic import nsga2
from emodm.evolution.history import starting_points
from emodm.evolution.members import Members
from emodm.space.modes import cosines

DIRECTIONS = {"pca": 20, "cosine": 16}
"""Few enough for a Gaussian process to learn from a batch or two."""

FITTED_POINTS = 400
"""The process is fitted to the best designs only, since its cost is cubic in their number."""

SEARCH_EVALUATIONS, SEARCH_POPULATION = 4000, 100
"""What NSGA-II spends on the surrogate for each batch."""

LENGTHS, NOISES = (1, 4, 16), (1e-6, 1e-4, 1e-2)
"""The kernel's squared length, in median squared distances, and its noise, to choose from."""

MARGIN, JITTER = 0.5, 0.3
"""In past deviations: how far beyond the elite to search, and the first batch's random offset."""


class ReducedBasis(ArchivedAlgorithm):
    """`bank` holds past solutions on the unit cube. They give the first batch and the PCA."""

    def __init__(self, bank: Array, basis: Literal["pca", "cosine"], pop_size: int = 100) -> None:
        super().__init__(pop_size)
        d = bank.shape[1]
        if basis == "pca":
            directions = np.linalg.svd(bank - bank.mean(axis=0), full_matrices=False)[2]
            self._basis = directions[: DIRECTIONS[basis]]
        else:
            self._basis = cosines(min(d, DIRECTIONS[basis]), d)
            bank = 0.5 + (bank - 0.5) @ self._basis.T @ self._basis
        self._bank, self._centre = bank, bank.mean(axis=0)
        self._spread = ((bank - self._centre) @ self._basis.T).std(axis=0)

    def _propose_first(self) -> Array:
        start = starting_points(self._bank, self.pop_size, self.random_state)
        return self._designs((start - self._centre) @ self._basis.T)

    def _designs(self, Z: Array) -> Array:
        self._pending = Z
        return np.asarray((self._centre + Z @ self._basis).clip(0, 1))

    def _accept_first(self, batch: Members) -> None:
        self._seen = Members(self._pending, batch.F, batch.G, batch.violation)[:0]
        super()._accept_first(batch)

    def _accept(self, batch: Members) -> None:
        super()._accept(batch)
        self._seen += Members(self._pending, batch.F, batch.G, batch.violation)

    def _propose(self) -> Array:
        rng, n = self.random_state, self.pop_size
        best = self._seen[self._seen.best_first()[:FITTED_POINTS]]
        best = best[np.isfinite(best.violation)]
        if len(best) < 2:
            offsets = rng.normal(size=self._pending.shape) * self._spread
            return self._designs(self._pending + offsets)
        elite = best.U[: max(n, SEARCH_POPULATION)]
        box = elite.min(axis=0) - MARGIN * self._spread, elite.max(axis=0) + MARGIN * self._spread
        search = nsga2(max(n, SEARCH_POPULATION), sampling=elite)
        seed, stop = int(rng.integers(2**31)), ("n_eval", SEARCH_EVALUATIONS)
        found = minimize(_Surrogate(best, *box), search, stop, seed=seed).pop.get("X")
        Z = found[rng.permutation(len(found))[:n]]
        return self._designs(Z + rng.normal(size=Z.shape) * self._spread * self._jitter())

    def _jitter(self) -> float:
        """It falls in equal steps, to nothing in the last batch."""
        share = self.progress / self.spent * self.pop_size
        return JITTER * max(0.0, 1 - (self.progress - share) / max(1 - 2 * share, share))


class _Surrogate(Problem):
    """One kernel regressor for each objective and each constraint."""

    def __init__(self, data: Members, lower: Array, upper: Array) -> None:
        super().__init__(len(lower), data.F.shape[1], data.G.shape[1], xl=lower, xu=upper)
        self._predict = _regressor(data.U, np.hstack([data.F, data.G]))

    def _evaluate(self, Z: Array, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["F"], out["G"] = np.hsplit(self._predict(Z), [self.n_obj])


def _regressor(Z: Array, values: Array) -> Callable[[Array], Array]:
    """For each column, the kernel's length and noise with the least leave-one-out error."""
    mean, deviation = values.mean(axis=0), values.std(axis=0)
    Y = (values - mean) / np.where(deviation > 0, deviation, 1.0)
    squares, fits = cdist(Z, Z, "sqeuclidean"), []
    for length in np.multiply(LENGTHS, np.median(squares) or 1.0):
        spectrum, V = np.linalg.eigh(np.exp(-squares / length))
        for noise in NOISES:
            weights = V @ (V.T @ Y / (spectrum + noise)[:, None])
            left_out = weights / ((V * V) @ (1 / (spectrum + noise)))[:, None]
            fits.append(((left_out**2).mean(axis=0), length, weights))
    chosen = [fits[i][1:] for i in np.argmin([errors for errors, _, _ in fits], axis=0)]

    def predict(queries: Array) -> Array:
        squares = cdist(queries, Z, "sqeuclidean")
        columns = [np.exp(-squares / length) @ w[:, j] for j, (length, w) in enumerate(chosen)]
        return np.asarray(mean + deviation * np.column_stack(columns))

    return predict
