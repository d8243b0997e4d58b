"""A pymoo runner in which an exception fails one design, while the others go on in parallel."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from emodm.errors import EmodmError

Outputs = dict[str, Any]


class GuardedRunner:
    """Wraps a runner for one call. Both dictionaries are by a design's place in that call.

    `finished` fills while the call lasts, if the runner's workers are threads of this process.
    """

    def __init__(self, runner: Callable[..., Any], shapes: Outputs) -> None:
        self.errors: dict[int, Exception] = {}
        self.finished: dict[int, Outputs] = {}
        self._runner, self._blank = runner, shapes

    def __call__(self, evaluate: Callable[[Any], Outputs], X: Any) -> list[Outputs]:
        answers = list(self._runner(_Guarded(evaluate, X, self.finished), X))
        self.errors = {i: a for i, a in enumerate(answers) if isinstance(a, Exception)}
        # pymoo stacks the answers, so a failure needs the keys and shapes of the others.
        model = next((a for a in answers if not isinstance(a, Exception)), self._blank)
        blank = {key: _blank(value) for key, value in model.items()}
        return [blank if i in self.errors else answer for i, answer in enumerate(answers)]


@contextmanager
def guarded(problem: Any, parallel: bool) -> Iterator[GuardedRunner]:
    """Give a `parallel` problem a guarded runner for the while."""
    own = problem.elementwise_runner
    runner = GuardedRunner(own, {"F": np.zeros(problem.n_obj)})
    if parallel:
        problem.elementwise_runner = runner
    try:
        yield runner
    finally:
        problem.elementwise_runner = own


class _Guarded:
    """What a worker calls. Another process gets a copy, without the batch and the results."""

    def __init__(self, evaluate: Callable[[Any], Outputs], X: Any, finished: dict[int, Outputs]):
        self._evaluate, self._finished = evaluate, finished
        self._places = {_key(x): place for place, x in enumerate(X)}

    def __getstate__(self) -> dict[str, Any]:
        return {"_evaluate": self._evaluate, "_finished": {}, "_places": {}}

    def __call__(self, x: Any) -> Outputs | Exception:
        place = self._places.get(_key(x))
        try:
            answer = self._evaluate(x)
        except Exception as error:
            return _portable(error)
        if place is not None:
            self._finished[place] = answer
        return answer


def _key(x: Any) -> object:
    return x.tobytes() if isinstance(x, np.ndarray) else id(x)


def _portable(error: Exception) -> Exception:
    """A process pool hangs on an exception that cannot be built again from its `args`."""
    try:
        copy.copy(error)
    except TypeError:
        return EmodmError(repr(error))
    return error


def _blank(value: Any) -> Any:
    return np.full(np.shape(value), np.nan) if np.asarray(value).dtype.kind in "fiu" else value
