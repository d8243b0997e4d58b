"""Random steps that explore. They have several shapes, as no one shape suits every problem."""

import numpy as np

from emodm.arrays import Array
from emodm.samplers.guided.geometry import Geometry

AMPLITUDE = 0.15
"""The root mean square of dense noise at level 1, on the unit cube."""

CUTS = (1, 4, 8, 16, 16, 32)
"""Smooth noise has this many modes."""


def log_uniform(low: float, high: float, n: int, rng: np.random.Generator) -> Array:
    return np.exp(rng.uniform(np.log(low), np.log(high), (n, 1)))


def perturbations(
    geometry: Geometry, elite: Array, n: int, level: float, rng: np.random.Generator
) -> Array:
    """[n, d]. Each row has one shape, and a size between a tenth of `level` and all of it."""
    d, modes, axes = geometry.codec.n_var, geometry.modes, geometry.past_axes

    def smooth(k: int) -> Array:
        spectrum = (1.0 + modes.order) ** -rng.random((k, 1))
        spectrum *= modes.order < rng.choice(CUTS, (k, 1))
        spectrum *= AMPLITUDE / np.linalg.norm(spectrum, axis=1, keepdims=True)
        return np.asarray(rng.normal(size=spectrum.shape) * spectrum @ modes.unit_shapes)

    def white(k: int) -> Array:
        return AMPLITUDE * rng.standard_normal((k, d), dtype=np.float32)

    def sparse(k: int) -> Array:
        return white(k) * (rng.random((k, d), dtype=np.float32) < 0.1) * 3

    def attended(k: int) -> Array:
        moves = np.zeros((k, d))
        moves[np.arange(k), rng.choice(d, k, p=geometry.attention)] = 0.7 * rng.normal(size=k)
        return moves

    def difference(k: int) -> Array:
        a, b = rng.integers(len(elite), size=(2, k))
        return np.asarray(0.7 * (elite[a] - elite[b]))

    def past(k: int) -> Array:
        assert axes is not None
        directions, deviations = axes
        # The leading directions only move along the front; those across it need the noise more.
        capped = deviations.clip(max=deviations[3])
        return np.asarray(2 * rng.normal(size=(k, len(capped))) * capped @ directions)

    # Noise in single variables only spoils a smooth problem's designs; a little stays, to check.
    rough = min(1.0, 0.1 + 1.5 * geometry.roughness)
    odds = {
        smooth: 3.0 * modes.covered.any(),
        white: 4 * rough,
        sparse: 1.5 * rough,
        attended: 1.0,
        difference: 1.0,
        past: 3.0 * (axes is not None),
    }
    kinds = rng.choice(len(odds), n, p=np.array(list(odds.values())) / sum(odds.values()))
    result = np.zeros((n, d))
    for kind, shape in enumerate(odds):
        if count := int((kinds == kind).sum()):
            result[kinds == kind] = shape(count)
    # Where the variables have no order, each design should say something about all of them.
    extra = rng.random(n) < 0.8 * rough**2
    result[extra] += white(int(extra.sum())) * modes.covered
    return result * (level * log_uniform(0.1, 1.0, n, rng))
