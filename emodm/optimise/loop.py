"""The one loop that calls a problem, and counts every evaluation against the budget."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from tqdm.auto import tqdm

from emodm.arrays import Array
from emodm.errors import require_count
from emodm.runs.fronts import front_rows, scored_rows, succeeded
from emodm.runs.run import Checkpoint, Run
from emodm.space.codec import Codec

if TYPE_CHECKING:
    from pymoo.core.problem import Problem

logger = logging.getLogger(__name__)

CHECKPOINTS = 50
"""Enough points for a smooth profile of quality against evaluations."""

HOPELESS_ERRORS = 20
"""A problem that has raised this often and never answered is broken, not merely fragile."""


class Sampler(Protocol):
    """Proposes designs on the unit cube and learns from their results. It never evaluates."""

    def ask(self, n: int) -> Array:
        """At most n designs. None at all means that the sampler has finished."""

    def tell(self, U: Array, F: Array, G: Array) -> None:
        """Take results. A row of NaN is a failed evaluation."""


@dataclass(frozen=True)
class Batch:
    """Designs with their results, and the number of evaluations spent once they were in."""

    X: Array
    F: Array
    G: Array
    spent: int


def drive(
    sampler: Sampler,
    problem: Problem,
    evaluations: int,
    batch: int,
    *,
    survive_errors: bool = False,
    progress: bool = True,
) -> Iterator[Batch]:
    """Ask, evaluate and tell until the budget is spent, yielding each batch once it is told.

    With `survive_errors`, an exception from the problem fails the designs of that call. If there
    were several, the culprit is unknown: the sampler is told nothing of them, and later designs
    are evaluated one to a call.
    """
    require_count("evaluations", evaluations)
    require_count("batch", batch)
    codec, spent = Codec.of(problem), 0
    evaluator = _Evaluator(problem, codec, survive_errors)
    with tqdm(total=evaluations, unit="eval", delay=1, disable=None if progress else True) as bar:
        while spent < evaluations and len(U := sampler.ask(min(batch, evaluations - spent))):
            X = codec.decode(U)
            F, G, attributable = evaluator(X)
            if attributable:
                sampler.tell(U, F, G)
            spent += len(U)
            bar.update(len(U))
            yield Batch(X, F, G, spent)
    evaluator.raise_if_never_answered()


def record(batches: Iterable[Batch], codec: Codec, budget: int, **fields: Any) -> Run:
    """Gather every evaluation into a run, with checkpoints of its front along the way."""
    kept, checkpoints, front = [], [], np.empty((0, codec.n_obj))
    for batch in batches:
        kept.append(batch)
        front = np.vstack([front, batch.F[front_rows(batch.F, batch.G)]])
        front = front[front_rows(front)]
        if checkpoint_due(batch, budget):
            checkpoints.append(Checkpoint(batch.spent, front[scored_rows(front)]))
    return Run(
        codec,
        designs=np.vstack([batch.X for batch in kept]),
        objectives=np.vstack([batch.F for batch in kept]),
        constraints=np.vstack([batch.G for batch in kept]),
        step=np.repeat(np.arange(len(kept)), [len(batch.X) for batch in kept]),
        evaluations=kept[-1].spent,
        checkpoints=checkpoints,
        **fields,
    )


def checkpoint_due(batch: Batch, budget: int) -> bool:
    """Whether the batch is the first, or crossed one of the evenly spaced marks of the budget."""
    before = batch.spent - len(batch.X)
    return not before or before * CHECKPOINTS // budget < batch.spent * CHECKPOINTS // budget


class _Evaluator:
    """Calls the problem, turning infinities and (if asked) exceptions into rows of NaN."""

    def __init__(self, problem: Problem, codec: Codec, survive_errors: bool) -> None:
        self._problem, self._codec, self._survive_errors = problem, codec, survive_errors
        runner = type(getattr(problem, "elementwise_runner", None)).__name__
        self._singly = survive_errors and problem.elementwise and runner.startswith("Looped")
        self._errors: list[Exception] = []
        self._answered = False

    def __call__(self, X: Array) -> tuple[Array, Array, bool]:
        F = np.full((len(X), self._codec.n_obj), np.nan)
        G = np.full((len(X), len(self._codec.constraints)), np.nan)
        attributable = True
        for rows in np.arange(len(X)).reshape((-1, 1) if self._singly else (1, -1)):
            try:
                out = self._problem.evaluate(X[rows], return_as_dictionary=True)
            except Exception as error:
                if not self._survive_errors:
                    raise
                self._note(error)
                attributable, self._singly = len(rows) == 1, True
            else:
                self._answered = True
                F[rows], G[rows] = out["F"], out["G"] if G.size else 0.0
        failed = ~succeeded(F, G)
        F[failed], G[failed] = np.nan, np.nan
        return F, G, attributable

    def raise_if_never_answered(self) -> None:
        if self._errors and not self._answered:
            raise self._errors[0]

    def _note(self, error: Exception) -> None:
        if not self._errors:
            logger.warning("an evaluation raised %r; such designs count as failed", error)
        if len(self._errors) < HOPELESS_ERRORS:
            self._errors.append(error)
        else:
            self.raise_if_never_answered()
