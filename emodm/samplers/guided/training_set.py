"""The rows that the surrogate is fitted to, and their normalisation."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from emodm.arrays import Array, Indices
from emodm.samplers.guided.allocation import Source
from emodm.samplers.guided.gaps import find_gaps, gap_costs
from emodm.samplers.guided.normalisation import Normalisation
from emodm.samplers.guided.observations import Observations
from emodm.samplers.guided.scalarisation import epsilon_gap, front_of

FITTED_ROWS, LATEST_ROWS = 700, 200
"""The surrogate is fitted to the latest rows and the best others: a batch's time stays flat."""

OUTSIDE = 0.1
"""A result beyond the bounds teaches, but counts as infeasible by this much."""

MOST_CONSTRAINTS = 10
"""More are modelled as this many groups, each by its worst member."""


@dataclass(frozen=True)
class TrainingSet:
    U: Array
    F: Array
    G: Array
    Y: Array
    remoteness: Array  # each row's rank, from 0 to 1, by its distance from the front
    constraint_units: Array
    normalisation: Normalisation
    blind: Array  # the outcomes of the first blind designs
    every_outcome: Array  # of all successful rows, in order
    sources: Indices  # of the same rows


def training_set(
    observations: Observations, sources: Indices, rng: np.random.Generator
) -> TrainingSet:
    """`sources` says where each observation came from."""
    rows = np.flatnonzero(observations.succeeded)
    F, G, sources = observations.F[rows], _grouped(observations.G[rows]), sources[rows]
    outside = np.array(observations.outside)[rows]
    is_blind = sources == Source.BLIND
    blind = np.argsort(~is_blind, kind="stable")[: np.clip(is_blind.sum(), 4, 100)]

    def outcomes(units: Array) -> Array:
        return np.column_stack([F, (G / units).clip(0).sum(axis=1) + OUTSIDE * outside])

    # A constraint's unit is what it varies by while the objectives vary by their spans.
    units = _spread(G[-LATEST_ROWS:])
    normalisation = Normalisation.around(Y := outcomes(units), Y[blind])
    units /= (_spread(F[-LATEST_ROWS:]) / normalisation.span)[np.ptp(F, axis=0) > 0].max(
        initial=0.1
    )
    Y = outcomes(units)

    kept, remoteness = rows_near_front(Y, normalisation, rng)
    U = observations.designs(rows[kept])
    return TrainingSet(
        U, F[kept], G[kept], Y[kept], remoteness, units, normalisation, Y[blind], Y, sources
    )


def _grouped(G: Array) -> Array:
    if G.shape[1] <= MOST_CONSTRAINTS:
        return G
    groups = np.array_split(G / _spread(G[:100]), MOST_CONSTRAINTS, axis=1)
    return np.column_stack([group.max(axis=1) for group in groups])


def _spread(values: Array) -> Array:
    """How much each column varies, ignoring outliers where it can; 1 for a constant."""
    distance = np.abs(values - np.median(values, axis=0))
    typical, mean = np.median(distance, axis=0), distance.mean(axis=0)
    return np.asarray(np.where(typical > 0, typical, np.where(mean > 0, mean, 1.0)))


def rows_near_front(
    Y: Array, normalisation: Normalisation, rng: np.random.Generator
) -> tuple[Indices, Array]:
    """The rows to fit, and the remoteness of each from the front or from a gap in it."""
    Z = normalisation(Y)
    behind = np.abs(epsilon_gap(normalisation.soft(Y), front_of(Z)))
    behind[np.argsort(gap_costs(Z, find_gaps(Z, rng)), axis=1)[:, :5]] *= 0.01
    older = np.argsort(behind[:-LATEST_ROWS], kind="stable")[: FITTED_ROWS - LATEST_ROWS]
    kept = np.r_[np.sort(older), np.arange(len(Y))[-LATEST_ROWS:]]
    return kept, (rankdata(behind[kept], "min") - 1) / len(kept)
