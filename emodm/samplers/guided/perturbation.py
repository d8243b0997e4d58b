"""Random steps that explore. They have several shapes, as no one shape suits every problem."""

import numpy as np

from emodm.arrays import Array
from emodm.samplers.guided.geometry import Geometry

DECADE = (0.1, 1.0)
"""A step's size is log-uniform over this range, times the largest."""

CUTS = (1, 4, 8, 16, 16, 32)
"""A smooth step has this many modes."""

FEW = 0.1
"""The share of the variables that a sparse step moves."""

DIFFERENCE, PAST = 4.7, 13.0
"""The lengths of a step between two elites, and of one along past Pareto sets' directions: at a
largest size of 0.15, they are 0.7 of that difference and twice the past deviation."""

ALONG_FRONT = 3
"""So many leading past directions only move along the front, and are cut to the next one's size."""

ODDS = {"smooth": 3.0, "white": 4.0, "sparse": 1.5, "difference": 1.0, "past": 3.0}
"""White and sparse steps only spoil a smooth problem's designs, so roughness scales their odds."""

LEAST_ROUGH, ROUGH_GAIN = 0.1, 1.5
"""A few of them stay, to check; and all are back at a roughness of 0.6."""

DITHERED = 0.8
"""Where variables have no order, this share of steps has a white one added, to show all slopes."""


def log_uniform(low: float, high: float, n: int, rng: np.random.Generator) -> Array:
    return np.exp(rng.uniform(np.log(low), np.log(high), (n, 1)))


def perturbations(
    geometry: Geometry, elite: Array, n: int, size: float, rng: np.random.Generator
) -> Array:
    """[n, d]. Each row has one shape, and a root mean square of up to about `size`."""
    d, modes, axes = geometry.codec.n_var, geometry.modes, geometry.past_axes

    def smooth(k: int) -> Array:
        spectrum = (1.0 + modes.order) ** -rng.random((k, 1))
        spectrum *= modes.order < rng.choice(CUTS, (k, 1))
        spectrum /= np.linalg.norm(spectrum, axis=1, keepdims=True)
        return np.asarray(rng.normal(size=spectrum.shape) * spectrum @ modes.unit_shapes)

    def white(k: int) -> Array:
        return rng.standard_normal((k, d), dtype=np.float32)

    def sparse(k: int) -> Array:
        return np.asarray(white(k) * (rng.random((k, d), dtype=np.float32) < FEW) / FEW**0.5)

    def difference(k: int) -> Array:
        a, b = rng.integers(len(elite), size=(2, k))
        return np.asarray(DIFFERENCE * (elite[a] - elite[b]))

    def past(k: int) -> Array:
        assert axes is not None
        directions, deviations = axes
        capped = deviations.clip(max=deviations[ALONG_FRONT])
        return np.asarray(PAST * rng.normal(size=(k, len(capped))) * capped @ directions)

    rough = min(1.0, LEAST_ROUGH + ROUGH_GAIN * geometry.roughness)
    shapes, use = (smooth, white, sparse, difference, past), [modes.covered.any(), rough, rough, 1]
    odds = np.array([ODDS[shape.__name__] for shape in shapes]) * np.array([*use, bool(axes)])
    kinds, result = rng.choice(len(odds), n, p=odds / odds.sum()), np.zeros((n, d))
    for kind, shape in enumerate(shapes):
        if count := int((kinds == kind).sum()):
            result[kinds == kind] = shape(count)
    dithered = rng.random(n) < DITHERED * rough**2
    result[dithered] += white(int(dithered.sum())) * modes.covered
    return result * (size * log_uniform(*DECADE, n, rng))
