"""Calling a problem so that an exception fails only its own design, and an outage fails none."""

from __future__ import annotations

import logging
from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from emodm.arrays import Array, Indices, Mask
from emodm.optimise.guarded_runner import guarded
from emodm.runs.failures import HUGE, failed_values
from emodm.simulation.outage import SUSPICIOUS_FAILURES, Outage, Watch
from emodm.space.codec import Codec
from emodm.space.pymoo_variables import as_problem_takes

if TYPE_CHECKING:
    from pymoo.core.problem import Problem

logger = logging.getLogger(__name__)

HOPELESS_ERRORS = 20
"""A problem that has raised this often and never answered is broken, not merely fragile."""

RECENT = 2000
"""A huge value is judged against so many results, which keeps a long run's cost per batch flat."""


@dataclass(frozen=True)
class Batch:
    """Designs with their results, and the number of evaluations spent once they were in.

    A `failed` row keeps a value such as 1e30, as later results may show it to be real.
    """

    X: Array
    F: Array
    G: Array
    failed: Mask
    spent: int


class Evaluator:
    """Evaluates batch after batch. Whatever ends a call, `latest` has the designs that finished."""

    def __init__(self, problem: Problem, codec: Codec, patience: int = SUSPICIOUS_FAILURES) -> None:
        self.codec, self.checks = codec, 0
        """`checks` counts the calls that ran a known good design again. They cost no budget."""
        self._problem, self._patience, self._watch = problem, patience, Watch[int](patience)
        self._own_watch = getattr(problem, "watches_outages", False)
        runner = type(problem.elementwise_runner).__name__
        self._looped = problem.elementwise and runner == "LoopedElementwiseEvaluation"
        self._singly = self._looped
        self._good: Array | None = None
        self._first_error: Exception | None = None
        self._last_error: Exception | None = None
        self._errors, self._answered, self._before = 0, False, 0
        self._width = codec.n_obj + len(codec.constraints)
        self._recent: deque[Array] = deque(maxlen=RECENT)
        self._done: Mask = np.zeros(0, dtype=bool)
        self._start(np.empty((0, codec.n_var)))

    def __call__(self, X: Array) -> Batch:
        self._start(X)
        rows, errors = np.arange(len(X)), self._errors
        # Nothing tells which design of a vectorised call raised, so each is then tried alone.
        if self._singly or not self._evaluate(rows):
            for row in rows[~self._done]:
                self._evaluate(rows[row : row + 1])
            self._singly = self._looped or self._errors > errors
        return self.latest

    @property
    def latest(self) -> Batch:
        done, m = self._done, self.codec.n_obj
        X, Y = self._X if done.all() else self._X[done], self._Y[done]
        if (failed := self._failed[done]).any():
            Y[~np.isfinite(Y).all(axis=1)] = np.nan
        if len(Y) > 1:  # An early design is judged again, now that the later ones are in.
            failed = self._judge(Y)
        return Batch(X, Y[:, :m], Y[:, m:], failed, self._before + len(Y))

    @property
    def unconfirmed(self) -> int:
        """How many of the last designs failed with no sign since that the problem works at all."""
        return len(self._watch.held)

    def finish(self) -> None:
        """Raise if the problem never worked, or if the run's last failures are an outage."""
        if self._first_error is not None and not self._answered:
            raise self._first_error
        if self.unconfirmed >= self._patience / 2:  # Fewer are not worth another call.
            self._check()

    def _start(self, X: Array) -> None:
        self._before += int(self._done.sum())
        self._X, self._done = X, np.zeros(len(X), dtype=bool)
        self._Y, self._failed = np.full((len(X), self._width), np.nan), self._done.copy()

    def _evaluate(self, rows: Indices) -> bool:
        """Make one call. False if it raised, and was for several designs."""
        try:
            Y, errors = self._call(self._X[rows], rows)
        except Exception as error:
            if self._own_watch or isinstance(error, Outage):
                raise
            if len(rows) > 1:
                return False
            Y, errors = self._Y[rows], [error]
        self._Y[rows], self._done[rows] = Y, True
        failed = self._judge(Y)
        self._failed[rows] = failed
        self._recent.extend(Y[:RECENT])
        if not self._own_watch:
            self._watch_over(rows, failed)
        self._answered |= len(errors) < len(rows)
        self._note(errors)
        if self._watch.suspicious:
            self._check()
        return True

    def _call(self, X: Array, rows: Indices | None = None) -> tuple[Array, list[Exception]]:
        """Results side by side, [n, m + c], and what a parallel runner's designs raised."""
        problem = self._problem
        with guarded(problem, problem.elementwise and not self._looped) as runner:
            try:
                out = problem.evaluate(as_problem_takes(problem, X), return_as_dictionary=True)
            except BaseException:
                if rows is not None:
                    self._salvage(rows, runner.finished)
                raise
        Y = np.hstack([out["F"], out["G"]]) if self.codec.constraints else np.array(out["F"])
        Y[list(runner.errors)] = np.nan
        return Y, list(runner.errors.values())

    def _salvage(self, rows: Indices, outputs: dict[int, dict[str, Any]]) -> None:
        """Keep the results that were in when a call was cut short."""
        if self._own_watch and self._problem.finished:
            places, F, G = self._problem.finished
            outputs = {i: {"F": f, "G": g} for i, f, g in zip(places, F, G, strict=True)}
        for place, out in outputs.items():
            values = np.hstack([np.ravel(out.get(key, [])) for key in "FG"])
            if len(values) == self._Y.shape[1] and np.isfinite(values).all():
                self._Y[rows[place]], self._done[rows[place]] = values, True
                self._watch.succeeded()

    def _judge(self, Y: Array) -> Mask:
        if not (np.isfinite(Y) & (np.abs(Y) >= HUGE)).any():
            return np.asarray(~np.isfinite(Y).all(axis=1))
        among = np.vstack([Y, np.reshape(self._recent, (-1, self._width))])
        return np.asarray(failed_values(among)[: len(Y)].any(axis=1))

    def _watch_over(self, rows: Indices, failed: Mask) -> None:
        if not failed.all():
            last = np.flatnonzero(~failed)[-1]
            self._watch.checked(True)
            self._good, self._last_error, rows = self._X[rows[last]], None, rows[last + 1 :]
        for row in rows:
            self._watch.failed(self._before + int(row))

    def _note(self, errors: list[Exception]) -> None:
        if not errors:
            return
        if self._first_error is None:
            self._first_error = errors[0]
            logger.warning("an evaluation raised %r; such designs count as failed", errors[0])
        self._errors, self._last_error = self._errors + len(errors), errors[-1]
        if self._errors >= HOPELESS_ERRORS and not self._answered:
            raise self._first_error

    def _check(self) -> None:
        """Run a known good design again: if that fails too, the designs are not to blame."""
        watch = self._watch
        while self._good is not None and watch.held:
            if watch.down:
                cause = "" if self._last_error is None else f" with {self._last_error!r}"
                raise Outage(
                    f"the problem has stopped working: the last {len(watch.held)} designs failed"
                    f"{cause}, and so does one that had succeeded. These failures do not count"
                ) from self._last_error
            self.checks += 1
            try:
                Y, _ = self._call(self._good[None])
            except Exception:
                watch.checked(False)
            else:
                watch.checked(not self._judge(Y).any())
