"""pymoo algorithms that keep their state in arrays on the unit cube.

pymoo holds an object per design, which costs more than most test problems do. These algorithms
run under `pymoo.optimize.minimize` like any other, and `evolve` drives them without the objects.
"""

from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.population import Population
from pymoo.core.problem import Problem

from emodm.arrays import Array
from emodm.evolution.members import Members
from emodm.runs.fronts import SCORED_POINTS, spread_rows
from emodm.space.codec import Codec

ARCHIVE_FACTOR = 10
"""An archive of everything good is thinned once it holds this many populations."""


class ArrayAlgorithm(Algorithm):
    """Subclasses write `_propose` and `_accept`, and keep `members`: their present result."""

    members: Members
    random_state: np.random.Generator

    def __init__(self, pop_size: int = 100, **kwargs: Any) -> None:
        Algorithm.__init__(self, **kwargs)
        self.pop_size, self.spent = pop_size, 0

    def propose(self) -> Array:
        return self._propose() if self.spent else self._propose_first()

    def accept(self, batch: Members) -> None:
        """Take the results of exactly what was last proposed."""
        accept = self._accept if self.spent else self._accept_first
        self.spent += len(batch)
        accept(batch)

    @property
    def budget(self) -> int | None:
        """The evaluations in all, if the termination counts those."""
        most = getattr(self.termination, "n_max_evals", None)
        return int(most) if most and np.isfinite(most) else None

    @property
    def progress(self) -> float:
        """The share of the budget that is spent."""
        return min(1.0, self.spent / self.budget if self.budget else float(self.termination.perc))

    def _propose_first(self) -> Array:
        U = self.random_state.random((self.pop_size, self.problem.n_var))
        return self.codec.spread(U, self.random_state)

    def _accept_first(self, batch: Members) -> None:
        self.members = batch.copy()

    def _propose(self) -> Array:
        raise NotImplementedError

    def _accept(self, batch: Members) -> None:
        raise NotImplementedError

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        self.codec = Codec.of(problem)

    def _infill(self) -> Population:
        self._proposed = self.propose()
        return Population.new(X=self.codec.decode(self._proposed))

    def _advance(self, infills: Population, **kwargs: Any) -> None:
        self.accept(Members.of(self._proposed, *infills.get("F", "G")))
        kept = self.members
        self.pop = Population.new(
            X=self.codec.decode(kept.U), F=kept.F, G=kept.G, CV=kept.violation[:, None]
        )

    _initialize_infill, _initialize_advance = _infill, _advance


class ArchivedAlgorithm(ArrayAlgorithm):
    """For methods with no population: the result is a well-spread part of the best seen."""

    def _accept_first(self, batch: Members) -> None:
        self._archive = batch[:0]
        self._accept(batch)

    def _accept(self, batch: Members) -> None:
        best = (self._archive + batch.best()).best()
        kept = max(self.pop_size, SCORED_POINTS)  # A small batch is no reason for a thin front.
        self._archive = best[spread_rows(best.F, ARCHIVE_FACTOR * kept)]
        self.members = best[spread_rows(best.F, kept)]
