"""What the Bayesian peers share: a Sobol opening, and a record of every design that succeeded."""

import warnings

import numpy as np
from scipy.stats import qmc

from emodm.arrays import Array
from emodm.device import computing
from emodm.evolution.base import ArchivedAlgorithm
from emodm.evolution.members import Members

LEAST_FITTED = 3
"""Until so many designs have succeeded, the search stays blind."""


class BayesianSearch(ArchivedAlgorithm):
    """Opens with 2(d + 1) designs, as BoTorch's tutorials do, or a quarter of a smaller budget.

    Subclasses write `_acquire`, which chooses a batch from what has been `seen`.
    """

    seen: Members

    def _acquire(self, n: int) -> Array:
        raise NotImplementedError

    def _propose_first(self) -> Array:
        d, n = self.problem.n_var, self.pop_size
        wanted = min(2 * d + 2, self.budget // 4) if self.budget else 2 * d + 2
        rows = max(n, wanted // n * n)
        if d > qmc.Sobol.MAXDIM:
            U = self.random_state.random((rows, d))
        else:
            with warnings.catch_warnings(action="ignore"):  # Sobol prefers powers of two.
                U = qmc.Sobol(d, seed=self.random_state).random(rows)
        self._opening = self.codec.spread(U, self.random_state)
        return self._opening[:n]

    def _propose(self) -> Array:
        if self.spent < len(self._opening):
            return self._opening[self.spent : self.spent + self.pop_size]
        if len(self.seen) < LEAST_FITTED:
            return super()._propose_first()
        left = self.budget - self.spent if self.budget else 0
        with computing():
            return self._acquire(left if 0 < left < self.pop_size else self.pop_size)

    def _accept_first(self, batch: Members) -> None:
        self.seen = batch[:0]
        super()._accept_first(batch)

    def _accept(self, batch: Members) -> None:
        super()._accept(batch)
        self.seen += batch[np.isfinite(batch.violation)]
