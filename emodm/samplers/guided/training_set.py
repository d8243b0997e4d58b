"""The rows that the surrogate is fitted to, and their normalisation."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from emodm.arrays import Array, Indices
from emodm.samplers.guided.allocation import Source, history_is_useless
from emodm.samplers.guided.normalisation import Normalisation
from emodm.samplers.guided.observations import Observations
from emodm.samplers.guided.scalarisation import epsilon_gap, front_of

FITTED_ROWS, LATEST_ROWS = 700, 200
"""The surrogate is fitted to the latest rows and the best others: a batch's time stays flat."""

BLIND_ROWS = (4, 100)
"""The first so many blind results give the objectives a first scale. Others make up the least."""

LEAST_VARIED = 0.1
"""Of the front's span. Rows that crowd closer still must not shrink the constraints' units."""

PENALTY_GAP = 1e4
"""Values beyond a gap of this many times the range below it are a penalty, such as 1e6."""

DRAWS_PER_BLIND, REMOTE = 5, (0.75, 0.3)
"""Among so many draws of a history, blind designs are not fitted beyond the first remoteness. Nor
are a useless history's draws beyond the second."""

OUTSIDE = 0.1
"""The result of a design that is not allowed teaches, but counts as infeasible by this much."""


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
    misled: bool  # whether the history's draws were of no use


def training_set(observations: Observations, sources: Indices) -> TrainingSet:
    """`sources` says where each observation came from."""
    rows = np.flatnonzero(observations.succeeded)
    F, G, sources = _capped(observations.F[rows]), observations.G[rows], sources[rows]
    outside = np.array(observations.outside)[rows]
    is_blind = sources == Source.BLIND
    blind = np.argsort(~is_blind, kind="stable")[: np.clip(is_blind.sum(), *BLIND_ROWS)]

    def outcomes(units: Array) -> Array:
        return np.column_stack([F, (G / units).clip(0).sum(axis=1) + OUTSIDE * outside])

    # A constraint's unit is what it varies by while the objectives vary by their spans.
    units = _spread(G[-LATEST_ROWS:])
    normalisation = Normalisation.around(Y := outcomes(units), Y[blind])
    varied = (_spread(F[-LATEST_ROWS:]) / normalisation.span)[np.ptp(F, axis=0) > 0]
    units /= varied.max(initial=LEAST_VARIED)
    Y = outcomes(units)

    kept, remoteness = rows_near_front(Y, normalisation)
    # In an initial design with a history, the losers would only blur the surrogate.
    is_draw = sources == Source.FIRST_DRAW
    misled = history_is_useless(normalisation.soft(Y), sources)
    few_blind = is_draw.sum() >= DRAWS_PER_BLIND * max(is_blind.sum(), BLIND_ROWS[0])
    losers = is_draw if misled else is_blind & few_blind
    near = ~(losers[kept] & (remoteness > REMOTE[misled]))
    kept, remoteness = kept[near], remoteness[near]
    U = observations.designs(rows[kept])
    return TrainingSet(
        U, F[kept], G[kept], Y[kept], remoteness, units, normalisation, Y[blind], Y, sources, misled
    )


def _capped(F: Array) -> Array:
    """A penalty says that a design is bad. Its size would only swamp the others' differences."""
    for column in F.T:
        values = np.unique(column)
        below, gaps = values[:-1] - values[0], np.diff(values)
        far = np.flatnonzero(gaps / PENALTY_GAP > below)
        if len(far := far[far >= max(2, len(values) // 3)]):
            column.clip(max=values[far[0]] + below[far[0]], out=column)
    return F


def _spread(values: Array) -> Array:
    """How much each column varies, ignoring outliers where it can; 1 for a constant."""
    distance = np.abs(values - np.median(values, axis=0))
    typical, mean = np.median(distance, axis=0), distance.mean(axis=0)
    return np.asarray(np.where(typical > 0, typical, np.where(mean > 0, mean, 1.0)))


def rows_near_front(Y: Array, normalisation: Normalisation) -> tuple[Indices, Array]:
    """The rows to fit, and the remoteness of each from the front."""
    Z = normalisation.soft(Y)
    behind = np.abs(epsilon_gap(Z, front_of(Z[Y[:, -1] == Y[:, -1].min()])))
    older = np.argsort(behind[:-LATEST_ROWS], kind="stable")[: FITTED_ROWS - LATEST_ROWS]
    kept = np.r_[np.sort(older), np.arange(len(Y))[-LATEST_ROWS:]]
    return kept, (rankdata(behind[kept], "min") - 1) / len(kept)
