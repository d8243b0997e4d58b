"""Optimising the acquisition by gradient, from many starts, each in a trust region of its own.

A region has a radius and a subspace: some cosine modes, every variable, or the directions in which
past Pareto sets differ.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from emodm.arrays import Array, Indices, Mask
from emodm.samplers.guided.geometry import Geometry
from emodm.samplers.guided.lbfgs import descend
from emodm.samplers.guided.normalisation import Normalisation
from emodm.samplers.guided.perturbation import log_uniform
from emodm.samplers.guided.posterior import GROUP, Posterior
from emodm.samplers.guided.scalarisation import Scalarisation

NEGLIGIBLE_GAIN = 2e-4
"""In spans of the front. The search stops at gains below this plus the posterior's own error."""

LEVELS = (1, 4, 8, 16, 32, 0, 0, 0, 0)
"""A search moves in this many modes of each vector, or at 0 in every variable."""

PAST_SHARE = 0.3
"""The share of regions that move only as past Pareto sets differ from each other."""

PLAIN = 0.5
"""Where variables have no order, this share of regions favours no smooth shape."""

RADII = (0.02, 0.3)
"""How far a search may go, as a root mean square. The posterior's caution chooses among them."""

PENALTY = 5.0
"""The cost of one unit of violation: more than the objectives can gain by it."""


@dataclass(frozen=True)
class TrustRegions:
    """Their centres, and the shapes that each may move in."""

    U: Array
    levels: Indices
    from_past: Mask

    @staticmethod
    def at(U: Array, geometry: Geometry, rng: np.random.Generator) -> "TrustRegions":
        """Half of the coarse regions lose their finer detail."""
        n, U = len(U), U.copy()
        levels = rng.choice(LEVELS, n)
        from_past = np.less(rng.random(n), 0 if geometry.past_axes is None else PAST_SHARE)
        coarse = (levels > 0) & ~from_past & (rng.random(n) < 0.5)
        U[coarse] = geometry.modes.coarsen(U[coarse], levels[coarse])
        return TrustRegions(U.clip(0.0, 1.0), levels, from_past)


@dataclass(frozen=True)
class LocalSearch:
    """It stops at gains below `error`, the surrogate's own. If not `enabled`, it stays put."""

    posterior: Posterior
    geometry: Geometry
    error: float
    enabled: bool

    def __call__(
        self,
        regions: TrustRegions,
        W: Array,
        normalisation: Normalisation,
        scalarise: Scalarisation,
        rng: np.random.Generator,
    ) -> Array:
        if not self.enabled:
            return regions.U
        geometry, posterior = self.geometry, self.posterior
        start, levels, from_past = regions.U.copy(), regions.levels, regions.from_past
        (n, d), modes, tensor = start.shape, geometry.modes, posterior.kernel.tensor
        cells = posterior.watched
        movable = ~(geometry.codec.fixed | geometry.codec.categorical)
        shapes, variances = _shapes(geometry, levels, from_past, rng)
        shapes = shapes * movable
        plain = rng.random(n) < PLAIN * geometry.roughness**2
        variances[plain, : len(modes.order)] = 0.0
        white = (plain | (levels == 0) & ~from_past)[:, None] * max(1.0, len(cells) / 300)
        diagonal = np.where(modes.covered[cells], white, movable[cells])
        B, ideal, span = (
            tensor(shapes[:, cells]),
            tensor(normalisation.ideal),
            tensor(normalisation.span),
        )

        def move(
            U: Tensor, W: Tensor, variances: Tensor, diagonal: Tensor, radius: Tensor
        ) -> Tensor:
            def total(U: Tensor) -> Tensor:
                F, violation = posterior.smooth(U)
                return scalarise((F - ideal) / span, W) + PENALTY * violation

            def covariance_times(g: Tensor) -> Tensor:
                return torch.addmm(g * diagonal, g @ B.T * variances, B)

            return descend(total, U, covariance_times, radius, self.error + NEGLIGIBLE_GAIN)

        columns = start[:, cells], W, variances, diagonal, log_uniform(*RADII, n, rng)
        groups = zip(*(torch.split(tensor(column), GROUP) for column in columns), strict=True)
        ends = torch.cat([move(*group) for group in groups]).cpu().numpy()
        if len(cells) < d:  # The other cells follow the shapes that the watched ones moved in.
            inside = modes.covered[cells]
            moved = (ends - start[:, cells])[:, inside]
            start += moved @ np.linalg.pinv(shapes[:, cells[inside]], rcond=1e-3) @ shapes
        start[:, cells] = ends
        return start.clip(0.0, 1.0)


def _shapes(
    geometry: Geometry, levels: Indices, from_past: Mask, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Unit shapes [r, d], and each search's variance along them, [n, r], where white has 1."""
    shapes, order = geometry.modes.shapes, geometry.modes.order
    allowed = (order < np.where(levels > 0, levels, np.inf)[:, None]) & ~from_past[:, None]
    variances = allowed / (1 + order) ** 0.5
    if geometry.past_axes is not None:
        directions, deviations = geometry.past_axes
        users = from_past | (rng.random(len(levels)) < 0.5)
        shapes = np.vstack([shapes, directions])
        variances = np.hstack([variances, np.outer(users, deviations / (deviations[0] or 1.0))])
    # A shape spreads over all d variables, so it needs that much more to keep up with one of them.
    return shapes, variances * geometry.codec.n_var / 8
