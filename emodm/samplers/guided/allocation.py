"""The sources of designs compete for places in the batch, by how much their last ones gained."""

from enum import IntEnum

import numpy as np

from emodm.arrays import Array, Indices
from emodm.samplers.guided.scalarisation import chebyshev, references


class Source(IntEnum):
    """Those of the initial design are negative. The others compete."""

    FIRST_DRAW = -2
    BLIND = -1
    DIRECT = 0
    SUBSPACE = 1
    DRAW = 2
    CROSSOVER = 3
    MUTATION = 4
    RELOCATION = 5
    FLATTENING = 6
    SATURATION = 7


UNTRIED_MOVE, FREE_TRIALS = 0.03, 3
"""Every source starts with so many trials: a move's gained this share of a search's."""

MEMORY, DIRECTIONS = 0.3, 200
"""A gain fades over this share of the results so far, and is seen from so many reference points."""

LEAST_MOVE, LEAST_SEARCH, MOST_MOVES = 0.012, 0.06, 0.25
"""Shares of the batch. The least keep each source in the race. What the searches teach the
surrogate is not counted as their gain, so the moves are held to the most."""

FEWEST_BLIND, USELESS = 3, 0.4
"""A history is set aside if so many blind designs or more hold this share of the first front."""


def allocate(n: int, Z: Array, sources: Indices, odds: Array, rng: np.random.Generator) -> Indices:
    """How many of n places each source gets, given every normalised result and its source.

    `odds` are those of the sources before the moves, while none is tried. One at 0 is absent.
    """
    untried = np.r_[odds / odds.max(), [UNTRIED_MOVE] * (max(Source) + 1 - len(odds))]
    # A result gains what it takes off the best cost so far, averaged over the reference points.
    cost = chebyshev(Z, references(DIRECTIONS, Z.shape[1], rng))
    gain = np.r_[0.0, -np.diff(np.minimum.accumulate(cost, axis=1)).mean(axis=0)]
    judged = np.flatnonzero(sources >= 0)
    weight = np.exp((judged - len(Z)) / (MEMORY * len(Z)))
    credit, trials = (
        np.bincount(sources[judged], each, len(untried)) for each in (weight * gain[judged], weight)
    )
    credit = credit * trials.sum() / credit.sum() if credit.any() else untried * trials
    rates = (credit + FREE_TRIALS * untried) / (trials + FREE_TRIALS)

    moves = (rates[len(odds) :] / rates.sum()).clip(LEAST_MOVE)
    moves *= min(1.0, MOST_MOVES / moves.sum())
    shares = (rates[: len(odds)] / rates[: len(odds)].sum()).clip(LEAST_SEARCH) * (odds > 0)
    return rng.multinomial(n, np.r_[(1 - moves.sum()) * shares / shares.sum(), moves])


def history_is_useless(Z: Array, sources: Indices) -> bool:
    """Whether, in the initial design, the blind designs did at least as well as its draws."""
    # Results from before the first draw, or after the first guided design, are the user's own.
    first = (np.cumsum(sources == Source.FIRST_DRAW) > 0) & (np.cumsum(sources >= 0) == 0)
    blind = sources[first] == Source.BLIND
    if min(blind.sum(), (~blind).sum()) < FEWEST_BLIND:
        return False
    W = references(DIRECTIONS, Z.shape[1], np.random.default_rng(0))
    return bool(blind[chebyshev(Z[first], W).argmin(axis=1)].mean() >= max(blind.mean(), USELESS))
