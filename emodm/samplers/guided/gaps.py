"""Gaps in the front: directions in which every design so far is dominated.

Dominance alone never looks there again, and so loses whole pieces of a front. Some searches are
therefore held to such a direction, and are evaluated however poor they look.
"""

import numpy as np
from scipy.spatial.distance import cdist
from torch import Tensor

from emodm.arrays import Array
from emodm.samplers.guided.scalarisation import front_of, polar, smooth_polar

TRIED = 60
"""Directions tried. The share of them that are gaps sets the share of the batch that they get."""

NARROWEST = 0.15
"""A direction nearer than this to one of the front's, in shares, is no gap."""

HOLD = 8.0
"""Straying from the direction by 1/8 costs as much as being e times as far from the ideal point."""


def find_gaps(Z: Array, rng: np.random.Generator) -> Array:
    """Random directions that are far from the front's, given how densely it is known."""
    known = polar(front_of(Z))[0]
    spacing = np.median(np.sort(cdist(known, known), axis=1)[:, 1]) if len(known) > 20 else 0.0
    W = rng.dirichlet(np.ones(Z.shape[1]), TRIED)
    return W.compress(cdist(W, known).min(axis=1) > max(NARROWEST, 2 * spacing), axis=0)


def gap_costs(Z: Array, W: Array) -> Array:
    """[directions, rows]."""
    shares, height = polar(Z)
    return np.asarray(np.log(height.T) + HOLD * cdist(W, shares))


def smooth_gap_costs(Z: Tensor, W: Tensor) -> Tensor:
    shares, height = smooth_polar(Z)
    return height.log()[:, 0] + HOLD * ((shares - W).square().sum(1) + 0.01).sqrt()
