"""The sources of designs compete for places in the batch, by how much their last ones gained."""

from enum import IntEnum

import numpy as np

from emodm.arrays import Array, Indices
from emodm.samplers.guided.scalarisation import chebyshev, references


class Source(IntEnum):
    """Those of the initial design are negative. The others compete."""

    FIRST_DRAW = -2
    BLIND = -1
    GUIDED = 0
    HISTORY = 1
    VARIATION = 2


UNTRIED = np.array([1.0, 0.0, 0.1])
"""The sources' rates before any has gained."""

WINDOW, DIRECTIONS = 200, 200
"""Sources are judged on this many latest results, and from this many reference points."""

FREE_CREDIT, FREE_TRIALS = 0.01, 10
"""A share of all credit and a few trials, for every source, keep each in the race."""

FAVOUR, BLURRED = 10.0, 0.1
"""What guided designs teach the surrogate is not counted as their gain. So they count for up to the
first number, by how far its error is below the second, in spans of the front."""

LEAST_GUIDED = 0.75
"""Luck in one batch must not starve the surrogate of the designs that it learns from."""


def allocate(
    n: int, Z: Array, sources: Indices, trust: float | None, error: float, rng: np.random.Generator
) -> Indices:
    """How many of n places each source gets, given every result and where it came from.

    `trust` is that in the history's task weights, or None with no history. `error` is the
    surrogate's.
    """
    judged = (np.arange(len(Z)) >= len(Z) - WINDOW) & (sources >= 0)
    rates, credit = UNTRIED.copy(), np.zeros(len(UNTRIED))
    if judged.any() and not judged.all():
        # From each reference point, the best judged row gains its lead over the older rows.
        cost = chebyshev(Z, references(DIRECTIONS, Z.shape[1], rng))
        gain = (cost[:, ~judged].min(axis=1, keepdims=True) - cost[:, judged]).clip(0)
        np.add.at(credit, sources[judged][gain.argmax(axis=1)], gain.max(axis=1))
    if credit.any():
        trials = np.bincount(sources[judged], minlength=len(rates))
        rates = (credit + FREE_CREDIT * credit.sum()) / (trials + FREE_TRIALS)
        rates[Source.GUIDED] *= np.clip(BLURRED / max(error, 1e-9), 1.0, FAVOUR)
    rates[Source.HISTORY] *= trust is not None
    rates /= rates.sum()
    # Right after the probes, the history's expectation gets the places that it is trusted with.
    reserved = np.zeros(len(rates))
    reserved[Source.HISTORY] = (trust or 0.0) ** 2 * (not judged.any())
    if (short := LEAST_GUIDED - rates[Source.GUIDED] - reserved[Source.HISTORY]) > 0:
        reserved[Source.GUIDED] = short / (1 - rates[Source.GUIDED])
    return rng.multinomial(n, reserved + rates * (1 - reserved.sum()))
