"""Three particle swarms: SMPSO and OMOPSO as in jMetal, and LMOCSO as in PlatEMO."""

from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from emodm.arrays import Array, Indices
from emodm.evolution.base import ArrayAlgorithm
from emodm.evolution.members import Members, crowding
from emodm.evolution.operators import mutate
from emodm.problems.shapes import simplex_lattice


class _LedSwarm(ArrayAlgorithm):
    """Particles drawn to their own bests and to leaders. `members` is the archive of leaders."""

    def _accept_first(self, batch: Members) -> None:
        self.members, self._personal = batch[:0], batch.copy()
        self._velocity = np.zeros_like(batch.U)
        self._accept(batch)

    def _accept(self, batch: Members) -> None:
        self._position = batch.U
        moved = ~self._personal.dominates(batch)
        self._personal[moved] = batch[moved]
        leaders = (self.members + batch).best()
        rows = np.arange(len(leaders))
        while len(rows) > self.pop_size:
            rows = np.delete(rows, crowding(leaders.F[rows]).argmin())
        self.members = leaders[rows]

    def _propose(self) -> Array:
        room = crowding(self.members.F)
        a, b = self.random_state.integers(len(room), size=(2, self.pop_size))
        leaders = self.members.U[np.where(room[a] >= room[b], a, b)]
        r1, r2 = self.random_state.random((2, self.pop_size, 1))
        own, led = r1 * (self._personal.U - self._position), r2 * (leaders - self._position)
        self._velocity = self._accelerated(own, led)
        U = self._position + self._velocity
        self._velocity[(U < 0) | (U > 1)] *= -1
        self._perturb(U.clip(0, 1, out=U))
        return U

    def _accelerated(self, own: Array, led: Array) -> Array:
        raise NotImplementedError

    def _perturb(self, U: Array) -> None:
        raise NotImplementedError


class SMPSO(_LedSwarm):
    """Speed-constrained multi-objective PSO (Nebro et al. 2009)."""

    def _accelerated(self, own: Array, led: Array) -> Array:
        c1, c2 = self.random_state.uniform(1.5, 2.5, (2, self.pop_size, 1))
        phi = np.maximum(c1 + c2, 4)
        # The constriction is negative above 4, on purpose: its absolute value fails on ZDT4.
        chi = np.where(phi > 4, 2 / (2 - phi - np.sqrt(phi**2 - 4 * phi)), 1.0)
        return np.asarray((chi * (0.1 * self._velocity + c1 * own + c2 * led)).clip(-0.5, 0.5))

    def _perturb(self, U: Array) -> None:
        """Every sixth particle mutates."""
        mutate(U[::6], self.random_state)


class OMOPSO(_LedSwarm):
    """Reyes-Sierra and Coello Coello's swarm (2005).

    Its result is the leaders and not the unbounded epsilon-archive, which has no part in the
    search, so that it is scored on as many points as the other algorithms.
    """

    def _accelerated(self, own: Array, led: Array) -> Array:
        inertia = self.random_state.uniform(0.1, 0.5, (self.pop_size, 1))
        c1, c2 = self.random_state.uniform(1.5, 2.0, (2, self.pop_size, 1))
        return np.asarray(inertia * self._velocity + c1 * own + c2 * led)

    def _perturb(self, U: Array) -> None:
        """A third of the swarm mutates ever less, a third by up to 0.25 real units, a third not."""
        rng = self.random_state
        rows, columns = np.nonzero(rng.random(U.shape) < 1 / U.shape[1])
        x, u = U[rows, columns], rng.random(len(rows))
        fading = (rng.integers(2, size=len(x)) - x) * (1 - u ** np.sqrt(1 - self.progress))
        width = np.where(self.codec.fixed, 1.0, self.codec.upper - self.codec.lower)[columns]
        U[rows, columns] = (x + np.choose(rows % 3, [fading, (u - 0.5) / 2 / width, 0])).clip(0, 1)


class LMOCSO(ArrayAlgorithm):
    """The competitive swarm for large-scale problems (Tian, Zheng, Zhang and Jin 2020)."""

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        super()._setup(problem)
        lattice = simplex_lattice(self.pop_size, problem.n_obj).clip(1e-6)
        self._vectors = lattice / np.linalg.norm(lattice, axis=1, keepdims=True)
        cosines = self._vectors @ self._vectors.T - 2 * np.eye(len(lattice))
        self._gaps = np.arccos(cosines.max(axis=1).clip(max=1 - 1e-12))
        self.pop_size = len(lattice)

    def _accept_first(self, batch: Members) -> None:
        self.members, self._velocity = batch[:0], batch.U[:0]
        self._new_velocity: Array = np.zeros_like(batch.U)
        self._accept(batch)

    def _propose(self) -> Array:
        rng, U, Z = self.random_state, self.members.U, self.members.scaled()
        shifted = np.linalg.norm((Z - Z[:, None]).clip(0), axis=2)
        np.fill_diagonal(shifted, np.inf)
        fitness = shifted.min(axis=1)
        a, b = np.resize(rng.permutation(len(U)), (2, max(1, len(U) // 2)))
        winner, loser = np.where(fitness[a] >= fitness[b], [a, b], [b, a])
        r1, r2 = rng.random((2, len(a), 1))
        velocity = r1 * self._velocity[loser] + r2 * (U[winner] - U[loser])
        moved = U[loser] + velocity + r1 * (velocity - self._velocity[loser])
        self._new_velocity = np.vstack([velocity, self._velocity[winner]])
        return mutate(np.vstack([moved.clip(0, 1), U[winner]]), rng)

    def _accept(self, batch: Members) -> None:
        pool = self.members + batch
        rows = pool.best_rows()
        rows = rows[self._nearest_per_vector(np.nan_to_num(pool.F[rows]))]
        self.members = pool[rows]
        self._velocity = np.vstack([self._velocity, self._new_velocity])[rows]

    def _nearest_per_vector(self, F: Array) -> Indices:
        """For each reference vector, its point with the least angle-penalised distance."""
        F = F - F.min(axis=0)
        length = np.linalg.norm(F, axis=1)
        cosines = F @ self._vectors.T / np.where(length > 0, length, 1.0)[:, None]
        vector, angle = cosines.argmax(axis=1), np.arccos(cosines.max(axis=1).clip(max=1))
        penalty = F.shape[1] * self.progress**2 * angle / self._gaps[vector]
        order = np.argsort((1 + penalty) * length)
        return np.asarray(order[np.unique(vector[order], return_index=True)[1]])
