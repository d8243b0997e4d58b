"""Any pymoo algorithm as a sampler, so that the one evaluation loop drives and counts it."""

from copy import copy, deepcopy
from typing import Any, NoReturn

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.individual import Individual
from pymoo.core.problem import Problem
from pymoo.termination.max_eval import MaximumFunctionCallTermination

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.evolution.base import ArrayAlgorithm
from emodm.evolution.members import Members
from emodm.space.codec import Codec

UNKNOWN_WORST = 1e30
"""What a failure scores while no evaluation has yet succeeded."""


class AlgorithmSampler:
    """Hands out one of the algorithm's own batches at a time, cut to what was asked for.

    The designs that were cut count as failed, so the algorithm always gets a whole batch back.
    With `unit_cube` the algorithm searches the cube, and otherwise the problem's own box.
    """

    def __init__(
        self, algorithm: Algorithm, problem: Problem, budget: int, seed: int, *, unit_cube: bool
    ) -> None:
        self._codec, self._waiting = Codec.of(problem), np.empty((0, problem.n_var))
        algorithm, self._started = deepcopy(algorithm), False
        blind = copy(problem)
        blind.evaluate = _refuse_to_evaluate
        if isinstance(algorithm, ArrayAlgorithm):
            self._search: ArrayAlgorithm | _Individuals = algorithm
        else:
            self._search = _Individuals(algorithm, None if unit_cube else self._codec)
            if unit_cube:
                blind = Problem(problem.n_var, problem.n_obj, problem.n_ieq_constr, xl=0, xu=1)
        try:
            algorithm.setup(blind, termination=MaximumFunctionCallTermination(budget), seed=seed)
        except AssertionError as error:
            raise EmodmError(f"{type(algorithm).__name__} refuses the problem: {error}") from error

    def ask(self, n: int) -> Array:
        if len(self._waiting):  # The last batch raised, and its results never came.
            widths = self._codec.n_obj, len(self._codec.constraints)
            self.tell(self._waiting[:0], *(np.empty((0, width)) for width in widths))
        self._waiting = self._search.propose()
        return self._waiting[:n]

    def tell(self, U: Array, F: Array, G: Array) -> None:
        if cut := len(self._waiting) - len(U):
            F, G = (np.vstack([A, np.full((cut, A.shape[1]), np.nan)]) for A in (F, G))
        self._search.accept(Members.of(self._waiting, F, G))
        self._waiting, self._started = U[:0], True

    def population(self, *, designs: bool = True) -> Members | None:
        """The algorithm's population or archive, without failures. None if that leaves nothing."""
        if not self._started:
            return None
        search = self._search
        members = search.held(designs) if isinstance(search, _Individuals) else search.members
        alive = np.isfinite(members.violation)
        if not alive.any():
            return None
        return members if alive.all() else members[alive]


class _Individuals:
    """Speaks arrays for an algorithm that holds pymoo's individuals.

    Such algorithms know no NaN, so a failure is told as worse than everything seen so far.
    """

    def __init__(self, algorithm: Algorithm, codec: Codec | None) -> None:
        self._algorithm, self._codec = algorithm, codec
        self._extremes: Array | None = None

    def propose(self) -> Array:
        self._asked = self._algorithm.ask()
        asked = [self._asked] if isinstance(self._asked, Individual) else self._asked
        self._pending: list[Individual] = [] if asked is None else list(asked)
        return self._points(self._pending)

    def accept(self, batch: Members) -> None:
        failed, m = np.isinf(batch.violation), batch.F.shape[1]
        values = np.hstack([batch.F, batch.G])
        seen = values[~failed]
        if self._extremes is not None:
            seen = np.vstack([self._extremes, seen])
        if len(seen):
            self._extremes = np.array([np.min(seen, axis=0), np.max(seen, axis=0)])
        if failed.any():
            values[failed] = self._worse_than_seen(m)
        violations = np.maximum(values[:, m:], 0).sum(axis=1, keepdims=True)
        for i, member in enumerate(self._pending):
            member.F, member.G, member.CV = values[i, :m], values[i, m:], violations[i]
            member.data["failed"] = failed[i]
            member.evaluated.update("FGH")
        self._algorithm.evaluator.n_eval += len(batch)
        self._algorithm.tell(infills=self._asked)

    def held(self, designs: bool) -> Members:
        """The population, and any optimum that the algorithm keeps outside it."""
        kept, optima = self._algorithm.pop.tolist(), self._algorithm.opt
        known = {member.F.tobytes() for member in kept}
        if optima is not None:
            kept += [member for member in optima if member.F.tobytes() not in known]
        F, G = np.array([member.F for member in kept]), np.array([member.G for member in kept])
        F[[member.data.get("failed", False) for member in kept]] = np.nan
        return Members.of(self._points(kept) if designs else F[:, :0], F, G)

    def _points(self, individuals: list[Individual]) -> Array:
        X = np.array([member.X for member in individuals], dtype=float)
        X = X.reshape(len(individuals), self._algorithm.problem.n_var)
        return X if self._codec is None else self._codec.encode(X)

    def _worse_than_seen(self, m: int) -> Array | float:
        if self._extremes is None:
            return UNKNOWN_WORST
        low, high = self._extremes
        worse: Array = high + np.where(high > low, high - low, np.abs(high) + 1)
        worse[m:] = np.abs(worse[m:]) + np.abs(low[m:]) + 1
        return worse


def _refuse_to_evaluate(*args: Any, **kwargs: Any) -> NoReturn:
    raise EmodmError(
        "the algorithm evaluates designs by itself, so its budget cannot be kept; "
        "it must hand every design out through ask()"
    )
