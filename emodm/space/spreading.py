"""Uniform designs under linear constraints. Projecting uniform ones would pile them on the faces.

This is Gibbs sampling: each variable in turn is drawn anew from the interval that the others leave
it. Each equality has one basic variable, which follows so that the equality still holds.
"""

import numpy as np

from emodm.arrays import Array, Indices
from emodm.space.region import Region

SWEEPS, ENOUGH_DRAWS = 20, 2000
"""Each variable is drawn so many times, or where they are many, less often but at least twice."""

INWARD = 0.1
"""A chain starts this share of the way from a face to the centre, as in a corner it could stick."""


def spread(region: Region, X: Array, rng: np.random.Generator) -> Array:
    """Replace the designs that break a constraint by uniform ones, each on its own scale."""
    X, lattice, rows = X.copy(), region.lattice, ~region.allows(X)
    if not rows.any():
        return X
    Y = region.relaxed(X[rows])
    Y += INWARD * (region.known.mean(axis=0) - Y)
    free, basic, follow = _eliminate(region)
    # With the basic variables' bounds as constraints too, all limits read: use @ y <= limit.
    A, b = region.A[~region.equal], region.b[~region.equal]
    use = np.vstack([A + A[:, basic] @ follow, follow, -follow])
    ends = [b - Y @ A.T, lattice.upper[basic] - Y[:, basic], Y[:, basic] - lattice.lower[basic]]
    slack, start = np.hstack(ends).clip(min=0), Y.copy()
    for _ in range(int(np.clip(ENOUGH_DRAWS // max(len(free), 1), 2, SWEEPS))):
        for j in rng.permutation(free):
            y, rises, falls = Y[:, j], use[:, j] > 0, use[:, j] < 0
            high = y + (slack[:, rises] / use[rises, j]).min(axis=1, initial=np.inf)
            low = y + (slack[:, falls] / use[falls, j]).max(axis=1, initial=-np.inf)
            low, high = np.maximum(low, lattice.lower[j]), np.minimum(high, lattice.upper[j])
            u = rng.random(len(Y))
            drawn = low * (high / low) ** u if lattice.log[j] else low + (high - low) * u
            slack = (slack - np.outer(drawn - y, use[:, j])).clip(min=0)
            Y[:, j] = drawn
    Y[:, basic] += (Y - start) @ follow.T
    # Rounding at random keeps the mean: twenty values of 0.15 are three ones, and not all zeros.
    ranks = lattice.ranks(Y) + lattice.discrete * rng.uniform(-0.5, 0.5, Y.shape)
    X[rows] = region.repaired(lattice.values(ranks).clip(lattice.lower, lattice.upper))
    return X


def _eliminate(region: Region) -> tuple[Indices, Indices, Array]:
    """The free and the basic columns, and how far each basic one moves with a free one, [e, d]."""
    spans = region.lattice.upper - region.lattice.lower
    E, basic = region.A[region.equal] * (spans > 0), []
    # Gauss-Jordan elimination. The widest variable is basic, as it limits the others least.
    sizes, kept = np.abs(E * spans).max(axis=1, initial=0), []
    for i in range(len(E)):
        reach = np.abs(E[i] * spans)
        if reach[j := int(reach.argmax())] > 1e-10 * sizes[i]:
            pivot = E[i] / E[i, j]
            E = E - np.outer(E[:, j], pivot)
            E[i], sizes[i] = pivot, spans[j]
            basic.append(j)
            kept.append(i)
    follow = -E[kept]
    follow[:, basic] = 0
    return np.setdiff1d(np.flatnonzero(spans > 0), basic), np.array(basic, dtype=int), follow
