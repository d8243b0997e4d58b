"""A plain function with bounds, as a problem."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pymoo.core.problem import ElementwiseProblem

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.optimise.evaluation import HOPELESS_ERRORS
from emodm.optimise.loop import Sampler
from emodm.space.codec import Codec


class FunctionProblem(ElementwiseProblem):
    """Calls `function(x)` on one design at a time. `discover` finds its number of objectives."""

    def __init__(
        self, function: Callable[[Array], ArrayLike | None], bounds: ArrayLike | None
    ) -> None:
        lower, upper = _lower_and_upper(bounds)
        super().__init__(n_var=len(lower), n_obj=2, xl=lower, xu=upper)
        self._function = function
        self._answers: deque[Array | Exception] = deque()

    def name(self) -> str:
        return getattr(self._function, "__name__", "function")

    def discover(
        self, first: Array, sampler: Sampler, codec: Codec, budget: int, batch: int
    ) -> Array:
        """Try the `first` designs and then the sampler's until one gives objectives.

        Returns all that were given or asked for. The answers are kept for when these designs are
        evaluated, so that no call is spent twice.
        """
        X, errors = first, list[Exception]()
        while (tried := len(self._answers)) < budget and len(errors) < HOPELESS_ERRORS:
            if tried == len(X):
                if not len(U := sampler.ask(min(batch, budget - tried))):
                    break
                X = np.vstack([X, codec.decode(U)])
            self._answers.append(answer := self._call(X[tried]))
            if isinstance(answer, Exception):
                errors.append(answer)
            elif np.isfinite(answer).all():
                self.n_obj = len(answer)
                return X
        if errors:
            raise errors[0]
        raise EmodmError(f"{self.name()} gave no finite objectives in {tried} calls")

    def _evaluate(self, x: Array, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        answer = self._answers.popleft() if self._answers else self._call(x)
        if isinstance(answer, Exception):
            raise answer
        if not np.isfinite(answer).all():
            answer = np.full(self.n_obj, np.nan)
        elif len(answer) != self.n_obj:
            raise EmodmError(f"{self.name()} gave {self.n_obj} objectives, and then {len(answer)}")
        out["F"] = answer

    def _call(self, x: Array) -> Array | Exception:
        try:
            answer = self._function(x.copy())
        except Exception as error:
            return error
        with suppress(TypeError, ValueError):
            if answer is not None and len(objectives := np.array(answer, dtype=float).ravel()):
                return objectives
        return EmodmError(f"{self.name()} must return a number per objective, not {answer!r}")


def _lower_and_upper(bounds: ArrayLike | None) -> tuple[Array, Array]:
    try:
        table = np.array(bounds, dtype=float)
    except (TypeError, ValueError):
        table = np.empty(0)
    # Two lower bounds and two upper ones also look like pairs, and often like empty ranges.
    if table.shape[1:] != (2,) or (table[:, 0] == table[:, 1]).all():
        raise EmodmError(
            "a function needs bounds: one (lower, upper) pair for each variable, such as "
            "bounds=[(0, 1), (-5, 5)]; from two arrays, pass list(zip(lower, upper))"
        )
    return table[:, 0], table[:, 1]
