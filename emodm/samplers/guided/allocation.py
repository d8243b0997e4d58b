"""The sources of designs compete for places in the batch, by how much their last ones gained."""

from enum import IntEnum

import numpy as np

from emodm.arrays import Array, Indices, Mask
from emodm.samplers.guided.scalarisation import chebyshev, references


class Source(IntEnum):
    """Those of the opening are negative. The others compete."""

    FIRST_DRAW = -2
    BLIND = -1
    GUIDED = 0
    HISTORY = 1
    CROSS = 2
    MUTATE = 3
    RELOCATE = 4
    SIMPLIFY = 5
    DIFFER = 6
    RESCALE = 7


COMPETING = max(Source) + 1

WINDOW = 200
"""Sources are judged on this many latest results."""

FAVOUR = 10.0
"""Most guided designs explore, and what they teach the surrogate is not counted as their gain."""

BLURRED = 0.03
"""A posterior that errs by this share of the front's span earns no favour; a better one, more."""

LEAST_GUIDED = 0.35
"""Luck in one batch must not starve the surrogate of the designs that it learns from."""


def shares(
    Z: Array, sources: Indices, trust: float | None, error: float, rng: np.random.Generator
) -> Array:
    """Each source's share of the next batch, given every result and where it came from.

    `trust` is that in the history's conditioning, or None with no history. `error` is the
    posterior's.
    """
    judged = (np.arange(len(Z)) >= len(Z) - WINDOW) & (sources >= 0)
    rates: Array = np.ones(COMPETING)
    if Z.max(axis=1).min() > 1:  # Nothing is feasible, and lesser violations may be a dead end.
        rates[Source.GUIDED] = COMPETING - 2
    else:
        rates = _rates(Z, sources, judged, rng)
        rates[Source.GUIDED] *= np.clip(BLURRED / max(error, 1e-9), 1.0, FAVOUR)
    rates[Source.HISTORY] *= trust is not None
    rates /= rates.sum()
    # Right after the probes, the network's expectation gets the places that it is trusted with.
    reserved = np.zeros(COMPETING)
    reserved[Source.HISTORY] = (trust or 0.0) ** 2 * (not judged.any())
    if (short := LEAST_GUIDED - rates[Source.GUIDED] - reserved[Source.HISTORY]) > 0:
        reserved[Source.GUIDED] = short / (1 - rates[Source.GUIDED])
    return np.asarray(reserved + rates * (1 - reserved.sum()))


def _rates(Z: Array, sources: Indices, judged: Mask, rng: np.random.Generator) -> Array:
    """Gain per design: over all directions, the judged winner's lead over the older rows."""
    credit: Array = np.zeros(COMPETING)
    if judged.any() and not judged.all():
        cost = chebyshev(Z, references(200, Z.shape[1], rng))
        gain = (cost[:, ~judged].min(axis=1, keepdims=True) - cost[:, judged]).clip(0)
        np.add.at(credit, sources[judged][gain.argmax(axis=1)], gain.max(axis=1))
    if not credit.any():
        return np.array([3.0, 0.0] + [1.0] * (COMPETING - 2))
    # A little credit and a few trials for free keep every source in the race.
    trials = np.bincount(sources[judged], minlength=COMPETING)
    return np.asarray((credit + 0.01 * credit.sum()) / (trials + 10))
