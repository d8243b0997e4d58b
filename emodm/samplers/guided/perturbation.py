"""Random steps that explore. They have several shapes, as no one shape suits every problem."""

import numpy as np

from emodm.arrays import Array
from emodm.samplers.guided.geometry import Geometry

CUTS = (1, 4, 8, 16, 16, 32)
"""A smooth step has this many modes."""

FEW = 0.1
"""The share of the variables that a sparse step moves."""

DIFFERENCE = 4.7
"""At a largest size of 0.15, a step between two elites is 0.7 of their difference."""

ODDS = {"smooth": 3.0, "white": 4.0, "sparse": 1.5, "difference": 1.0}
"""White and sparse steps only spoil a smooth problem's designs, so roughness scales their odds."""

LEAST_ROUGH, ROUGH_GAIN = 0.1, 1.5
"""A few of them stay, to check; and all are back at a roughness of 0.6."""

DITHERED = 0.8
"""Where variables have no order, this share of steps has a white one added, to show all slopes."""


def log_uniform(low: float, high: float, n: int, rng: np.random.Generator) -> Array:
    return np.exp(rng.uniform(np.log(low), np.log(high), (n, 1)))


def perturbations(
    geometry: Geometry, elite: Array, n: int, within: tuple[float, float], rng: np.random.Generator
) -> Array:
    """[n, d]. Each row has one shape, and a root mean square log-uniform `within` a range."""
    d, modes = geometry.codec.n_var, geometry.modes
    sizes = log_uniform(*within, n, rng)
    if geometry.subspace:
        return geometry.subspace.steps(n, rng) * sizes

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

    rough = min(1.0, LEAST_ROUGH + ROUGH_GAIN * geometry.roughness)
    shapes, use = (smooth, white, sparse, difference), [modes.covered.any(), rough, rough, 1]
    odds = np.array([ODDS[shape.__name__] for shape in shapes]) * np.array(use)
    kinds, result = rng.choice(len(odds), n, p=odds / odds.sum()), np.zeros((n, d))
    for kind, shape in enumerate(shapes):
        if count := int((kinds == kind).sum()):
            result[kinds == kind] = shape(count)
    dithered = rng.random(n) < DITHERED * rough**2
    result[dithered] += white(int(dithered.sum())) * modes.covered
    return result * sizes
