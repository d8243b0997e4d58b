"""pymoo's MOEA/D, with its mating and its replacement step done on arrays."""

from typing import Any

import numpy as np
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.core.problem import Problem

from emodm.arrays import Array, Indices
from emodm.evolution.base import ArrayAlgorithm
from emodm.evolution.members import Members
from emodm.evolution.operators import crossover, mutate
from emodm.problems.shapes import simplex_lattice

PBI_PENALTY = 5.0
"""The theta of Zhang and Li, and of pymoo."""


class FastMOEAD(ArrayAlgorithm, MOEAD):
    """The steady-state algorithm: every child sees the replacements of all children before it.

    Subproblems are visited in waves. A wave holds those whose parents no earlier child of the wave
    can replace, so evaluating it at once gives what visiting them one by one would.
    """

    def __init__(self, pop_size: int = 100, **kwargs: Any) -> None:
        MOEAD.__init__(self, np.empty((pop_size, 0)), **kwargs)
        self.spent = 0

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        super()._setup(problem)
        self.ref_dirs = simplex_lattice(self.pop_size, problem.n_obj)
        MOEAD._setup(self, Problem(n_obj=problem.n_obj))  # Constraints are handled in _accept.
        self._reach = [sum(1 << i for i in row) for row in self.neighbors.tolist()]
        self._unit_dirs = self.ref_dirs / np.linalg.norm(self.ref_dirs, axis=1, keepdims=True)
        self._queue: list[list[int]] = []

    def _accept_first(self, batch: Members) -> None:
        super()._accept_first(batch)
        self.ideal = np.fmin.reduce(batch.F)

    def _propose(self) -> Array:
        wave, later, exposed = [], [], 0
        for mating in self._queue or self._matings():
            subproblem, a, b = mating
            if exposed & (1 << a | 1 << b):
                later.append(mating)
            else:
                wave.append(mating)
                exposed |= self._reach[subproblem]
        self._queue, columns = later, np.array(wave).T
        self._wave = columns[0]
        children = crossover(self.members.U.take(columns[1:], axis=0), self.random_state)
        return mutate(children[0], self.random_state)

    def _matings(self) -> list[list[int]]:
        """A generation's subproblems in random order, each with two distinct parents."""
        rng, (n, near) = self.random_state, self.neighbors.shape
        order, local = rng.permutation(n), rng.random(n) < self.selection.prob.value
        pool = np.where(local, near, n)
        first = rng.integers(pool)
        picks = np.array([first, (first + rng.integers(1, pool)) % pool])
        parents = np.where(local, self.neighbors[order, picks % near], picks)
        return np.column_stack([order, *parents]).tolist()  # type: ignore[no-any-return]

    def _accept(self, batch: Members) -> None:
        members = self.members
        for i, near in enumerate(self.neighbors[self._wave]):
            self.ideal = np.fmin(self.ideal, batch.F[i])
            better = self._cost(batch.F[i], near) < self._cost(members.F[near], near)
            theirs, own = members.violation[near], batch.violation[i]
            if len(beaten := near[np.where(theirs == own, better, own < theirs)]):
                members[beaten] = batch[i]

    def _cost(self, F: Array, subproblems: Indices) -> Any:
        """Tchebycheff for two objectives, and penalty-based boundary intersection for more."""
        gap = F - self.ideal
        if len(self.ideal) <= 2:
            return (gap * self.ref_dirs[subproblems]).max(axis=1)
        directions = self._unit_dirs[subproblems]
        along = (gap * directions).sum(axis=1)
        return along + PBI_PENALTY * np.linalg.norm(gap - along[:, None] * directions, axis=1)
