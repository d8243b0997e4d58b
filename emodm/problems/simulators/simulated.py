"""What the simulators share: one analysis for each design."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from emodm.arrays import Array

FRONTS = Path(__file__).with_name("fronts.npz")
"""Written by `python benchmarks/fronts`."""


class Simulated(Problem):
    """`conditions` are the simulator's inputs that no optimiser sets, in their user's units."""

    conditions: dict[str, Any]
    label = ""
    """Such as "truss-large-201". `get_problem` sets it."""

    def best_known_front(self) -> Array | None:
        """Objectives of the best designs found for this instance, if any are stored."""
        with np.load(FRONTS) as fronts:
            return fronts[self.label].astype(float) if self.label in fronts else None

    def analyse(self, x: Array) -> Sequence[float] | None:
        """The objectives and then the constraints of one design, or None if the solver fails."""
        raise NotImplementedError

    def analyse_all(self, X: Array) -> Iterable[Sequence[float] | None]:
        """A simulator that is quicker on many designs at once writes this instead."""
        return map(self.analyse, X)

    def _evaluate(self, X: Array, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        Y = np.full((len(X), self.n_obj + self.n_ieq_constr), np.nan)
        for y, outputs in zip(Y, self.analyse_all(X), strict=True):
            if outputs is not None:
                y[:] = outputs
        out["F"] = Y[:, : self.n_obj]
        if self.n_ieq_constr:
            out["G"] = Y[:, self.n_obj :]
