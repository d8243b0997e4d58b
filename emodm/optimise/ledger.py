"""Gathering every evaluation into a run, also when the run is cut short."""

from __future__ import annotations

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from emodm.arrays import Array, Indices
from emodm.optimise.evaluation import Evaluator
from emodm.runs.fronts import front_rows, spread_rows, succeeded
from emodm.runs.run import Checkpoint, Run
from emodm.space.codec import Codec

logger = logging.getLogger(__name__)

CHECKPOINTS = 50
"""Enough points for a smooth profile of quality against evaluations."""

SIFTED_ROWS = 1000
"""The fewest new designs that are worth a search for those to let go."""

FRONT_VALUES = 2**24
"""128 MB of designs. With many objectives, most of a long run is on the front."""


class Ledger:
    """With `front_only`, designs that are off the front are let go, and the run is a summary."""

    def __init__(self, codec: Codec, budget: int, *, front_only: bool = False) -> None:
        self._codec, self._budget, self._front_only = codec, budget, front_only
        self._X: list[Array] = [np.empty((0, codec.n_var))]
        self._F: list[Array] = [np.empty((0, codec.n_obj))]
        self._G: list[Array] = [np.empty((0, len(codec.constraints)))]
        self._count = self._sifted = 0
        self._kept: Indices = np.empty(0, dtype=int)
        """Of the first `_sifted` rows, those whose designs are still held."""

    def __len__(self) -> int:
        return self._count

    def add(self, X: Array, F: Array, G: Array) -> None:
        self._X.append(X)
        self._F.append(F)
        self._G.append(G)
        self._count += len(F)
        if self._front_only and self._count - self._sifted > max(SIFTED_ROWS, len(self._kept)):
            self._sift()

    def designs(self) -> Array:
        """X of the rows that are held."""
        return np.vstack(self._X)

    def outputs(self) -> tuple[Array, Array]:
        """F and G of every row, as they were added."""
        return np.vstack(self._F), np.vstack(self._G)

    def run(self, *, but_last: int = 0, **fields: Any) -> Run:
        """The run so far, less its last rows. Failures are judged only now, against all results."""
        n, sizes = len(self) - but_last, [len(F) for F in self._F[1:]]
        F, G = (Y[:n] for Y in self.outputs())
        sound, step = succeeded(F, G), np.repeat(np.arange(len(sizes)), sizes)[:n]
        F[~sound], G[~sound] = np.nan, np.nan
        checkpoints, front, done = [], np.empty(0, dtype=int), 0
        ends = np.unique(np.minimum(np.cumsum(sizes, dtype=int), n)).tolist()
        for before, end in zip([0, *ends], ends, strict=False):
            if end and (end == n or checkpoint_due(before, end, self._budget)):
                rows = np.append(front, np.arange(done, end))
                front, done = rows[front_rows(F[rows], G[rows], sound[rows])], end
                checkpoints.append(Checkpoint(end, F[front][spread_rows(F[front])]))
        X = self.designs()
        run = Run(self._codec, X[:n], F, G, step, n, checkpoints=checkpoints, **fields)
        if not self._front_only:
            return run
        rows, places, _ = np.intersect1d(self._held(), front, return_indices=True)
        F, G, step = F[rows], G[rows], step[rows]
        return replace(
            run, designs=X[places], objectives=F, constraints=G, step=step, record="summary"
        )

    def cut_short(self, evaluate: Evaluator, known: int = 0, **fields: Any) -> Run:
        """The run with what finished of its last batch, less the failures that may be an outage.

        The first `known` rows came with their results.
        """
        if known + (last := evaluate.latest).spent > len(self):
            self.add(last.X, last.F, last.G)
        return self.run(but_last=evaluate.unconfirmed, **fields)

    def _held(self) -> Indices:
        return np.append(self._kept, np.arange(self._sifted, self._count))

    def _sift(self) -> None:
        """Hold the front's designs alone, or a well-spread part of them if they do not fit."""
        rows = self._held()
        F, G = (Y[rows] for Y in self.outputs())
        best = front_rows(F, G)
        if len(best) * self._codec.n_var > FRONT_VALUES:
            best = best[spread_rows(F[best], SIFTED_ROWS)]
        self._X, self._kept, self._sifted = [self.designs()[best]], rows[best], self._count


def checkpoint_due(before: int, spent: int, budget: int) -> bool:
    """Whether a batch is the first, or crossed one of the evenly spaced marks of the budget."""
    return not before or before * CHECKPOINTS // budget < spent * CHECKPOINTS // budget


def hand_over(error: BaseException, run: Run) -> None:
    """Let whatever ends a run carry the results so far to the caller."""
    error.run = run  # type: ignore[attr-defined]
    if run.evaluations:
        error.add_note(
            f"The results of {run.evaluations} evaluations are in this exception's `run` "
            "(at a prompt, `sys.last_value.run`)."
        )


def warn_of_front(run: Run, *, in_file: bool) -> None:
    """Say so if the front is empty, or if a simulator's code for a failure may be on it."""
    if not len(run.front):
        logger.warning("no design succeeded and was feasible, so the front is empty")
    for name, code in run.suspected_codes:
        advice = f"{code.finding(name)}. If it is a code for a failure, return NaN in its place"
        # A constraint's column is its excess over a limit, which `plausible` does not describe.
        named = in_file and code.column < run.codec.n_obj
        logger.warning("%s", code.notice(name) if named else advice)
