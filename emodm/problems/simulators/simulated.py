"""What the simulators share: one analysis for each design."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from emodm.arrays import Array


class Simulated(Problem):
    """`conditions` are the inputs that differ between instances, in their user's units."""

    conditions: dict[str, Any]

    def analyse(self, x: Array) -> Sequence[float] | None:
        """The objectives and then the constraints of one design, or None if the solver fails."""
        raise NotImplementedError

    def _evaluate(self, X: Array, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        Y = np.full((len(X), self.n_obj + self.n_ieq_constr), np.nan)
        for y, x in zip(Y, X, strict=True):
            if (outputs := self.analyse(x)) is not None:
                y[:] = outputs
        out["F"] = Y[:, : self.n_obj]
        if self.n_ieq_constr:
            out["G"] = Y[:, self.n_obj :]
