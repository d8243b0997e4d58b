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
from emodm.optimise.loop import HOPELESS_ERRORS, Sampler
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

    def discover(self, sampler: Sampler, budget: int, batch: int) -> Array:
        """Try the sampler's designs until one gives objectives, and return all that were asked.

        The answers are kept for when these designs are evaluated, so that no call is spent twice.
        """
        codec, asked = Codec.of(self), np.empty((0, self.n_var))
        while len(asked) < budget and len(U := sampler.ask(min(batch, budget - len(asked)))):
            asked = np.vstack([asked, U])
            for x in codec.decode(U):
                self._answers.append(answer := self._call(x))
                if not isinstance(answer, Exception) and np.isfinite(answer).all():
                    self.n_obj = len(answer)
                    return asked
                errors = [answer for answer in self._answers if isinstance(answer, Exception)]
                if len(errors) >= HOPELESS_ERRORS:
                    raise errors[0]
        for answer in self._answers:
            if isinstance(answer, Exception):
                raise answer
        raise EmodmError(f"{self.name()} gave no finite objectives in {len(asked)} calls")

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


class Resumed:
    """A sampler that first hands out again what `discover` asked of its forerunner."""

    def __init__(self, asked: Array, sampler: Sampler) -> None:
        self._asked, self._sampler = asked, sampler

    def ask(self, n: int) -> Array:
        U, self._asked = self._asked[:n], self._asked[n:]
        return U if len(U) else self._sampler.ask(n)

    def tell(self, U: Array, F: Array, G: Array) -> None:
        self._sampler.tell(U, F, G)


def _lower_and_upper(bounds: ArrayLike | None) -> tuple[Array, Array]:
    """Read a (lower, upper) pair per variable, as scipy does, or all lowers and then all uppers."""
    try:
        table = np.array(bounds, dtype=float, ndmin=2)
    except (TypeError, ValueError):
        table = np.empty((0, 0))
    if table.ndim != 2 or 2 not in table.shape or not table.size:
        raise EmodmError(
            "a function needs bounds: one (lower, upper) pair for each variable, "
            "such as bounds=[(0, 1), (-5, 5)]"
        )
    # Two rows of two are pairs, unless that reading would leave no variable free.
    pairs = table.shape[1] == 2 and (len(table) != 2 or (table[:, 0] != table[:, 1]).any())
    lower, upper = table.T if pairs else table
    return lower, upper
