"""The survivals of SMS-EMOA and SPEA2, in forms that stay quick where pymoo's own do not."""

from typing import Any

import moocore
import numpy as np
from pymoo.algorithms.moo.sms import LeastHypervolumeContributionSurvival
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.survival import Survival
from scipy.spatial.distance import cdist

from emodm.arrays import Array, Indices

EXACT_OBJECTIVES = 3
"""Above this, exact hypervolume contributions are too slow to compute for every removal."""

VOLUME_SAMPLES, VOLUME_BOX = 10_000, 1.1
"""PlatEMO's sample size for estimated contributions, and its box as a multiple of the front's."""


class HypervolumeSurvival(LeastHypervolumeContributionSurvival):
    """pymoo's survival, with the contributions sampled unless there are two or three objectives."""

    def _do(
        self, problem: Problem, pop: Population, n_survive: int, random_state: Any, **kwargs: Any
    ) -> Population:
        if 1 < problem.n_obj <= EXACT_OBJECTIVES:
            return super()._do(problem, pop, n_survive=n_survive, **kwargs)
        F = pop.get("F")
        rank = moocore.pareto_rank(F)
        last = np.sort(rank)[n_survive - 1]
        safe, contested = np.flatnonzero(rank < last), np.flatnonzero(rank == last)
        kept = _largest_volumes(F[contested], n_survive - len(safe), random_state)
        return pop[np.concatenate([safe, contested[kept]])]


def _largest_volumes(F: Array, n: int, rng: np.random.Generator) -> Indices:
    sides = VOLUME_BOX * np.ptp(F, axis=0)
    samples = F.min(axis=0) + sides * rng.random((VOLUME_SAMPLES, F.shape[1]))
    covers = np.ones((len(F), VOLUME_SAMPLES), dtype=bool)
    for values, drawn in zip(F.T, samples.T.copy(), strict=True):
        covers &= values[:, None] <= drawn
    rows, covered = np.arange(len(F)), covers.sum(axis=0)
    while len(rows) > n:
        least = covers[:, covered == 1].sum(axis=1)[rows].argmin()
        covered -= covers[rows[least]]
        rows = np.delete(rows, least)
    return rows


class StrengthSurvival(Survival):
    """SPEA2's survival on raw objectives. It chooses as pymoo's does, with fewer sorts."""

    def _do(self, problem: Problem, pop: Population, n_survive: int, **kwargs: Any) -> Population:
        F = np.array([member.F for member in pop])
        no_worse = np.logical_and.reduce([values[:, None] <= values for values in F.T])
        dominates = no_worse & ~no_worse.T
        raw = dominates.sum(axis=1) @ dominates
        distances = cdist(F, F)
        np.fill_diagonal(distances, np.inf)
        k = min(int(np.sqrt(len(F))), len(F) - 1)
        fitness = raw + 1 / (np.partition(distances, k, axis=1)[:, k] + 2)
        for member, value in zip(pop, fitness.tolist(), strict=True):
            member.data["SPEA_F"] = value
        front = np.flatnonzero(raw == 0)
        if len(front) <= n_survive:
            return pop[fitness.argsort(kind="stable")[:n_survive]]
        return pop[front[_truncated(distances[np.ix_(front, front)], n_survive)]]


def _truncated(distances: Array, n: int) -> Indices:
    """Keep deleting the row whose sorted distances to the others come first in a dictionary."""
    alive = np.ones(len(distances), dtype=bool)
    nearest = distances.min(axis=1)
    for _ in range(len(distances) - n):
        tied = np.flatnonzero(nearest == nearest.min())
        lists = np.sort(distances[tied], axis=1).tolist()
        gone = tied[lists.index(min(lists))]
        stale = np.flatnonzero(alive & (distances[gone] == nearest))
        alive[gone], distances[:, gone] = False, np.inf
        nearest[stale] = distances[stale].min(axis=1)
        nearest[gone] = np.inf
    return np.flatnonzero(alive)
