"""Optimising the acquisition by gradient, from many starts, each in a trust region of its own.

A region has a radius and a subspace: some cosine modes, every variable, a few of them, or the
directions in which past Pareto sets differ. The posterior then chooses among the optima.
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
from emodm.samplers.guided.scalarisation import smooth_chebyshev

RADII = (0.005, 0.3)
"""How far a search may go, as a root mean square: log-uniform in this range."""

LEVELS = (1, 4, 8, 16, 32, 0, 0, 0, 0)
"""A search moves in this many modes of each vector, or at 0 in every variable."""

COARSENED = 0.5
"""The share of searches in modes whose start loses its finer detail."""

PLAIN, SPARSE, FEW = 0.5, 0.3, (2, 40)
"""Where variables have no order, the shares of searches that favour no smooth shape, and that move
so few variables."""

PAST_ONLY, PAST_TOO = 0.3, 0.5
"""The shares of searches that move only, and also, as past Pareto sets differ."""

SHAPE_WIDTH, WHITE_WIDTH = 8, 300
"""A shape weighs as much as one variable in the first number. Beyond the second number of
variables, each one's own weight grows too, so that it keeps up."""

PENALTY, WIDTHS = 2.0, (0.01, 0.15)
"""One unit of violation costs more than the objectives can gain by it. A search feels it from a
log-uniform distance in this range: a soft penalty lets it travel, and a sharp one arrive."""

NEGLIGIBLE_GAIN = 2e-4
"""In spans of the front. The search stops at gains below this plus the posterior's own error."""


@dataclass(frozen=True)
class TrustRegions:
    """Their centres, and the shapes that each may move in."""

    U: Array
    levels: Indices
    from_past: Mask

    @staticmethod
    def at(U: Array, geometry: Geometry, rng: np.random.Generator) -> "TrustRegions":
        n, U = len(U), U.copy()
        levels = rng.choice(LEVELS, n)
        from_past = np.less(rng.random(n), PAST_ONLY if geometry.past_axes else 0)
        coarse = (levels > 0) & ~from_past & (rng.random(n) < COARSENED)
        U[coarse] = geometry.modes.coarsen(U[coarse], levels[coarse])
        return TrustRegions(U.clip(0.0, 1.0), levels, from_past)

    def metric(
        self, geometry: Geometry, cells: Indices, rng: np.random.Generator
    ) -> tuple[Array, Array, Array]:
        """Unit shapes [r, d], and each region's variance along them and along each of the cells."""
        modes, codec, n = geometry.modes, geometry.codec, len(self.U)
        plain = rng.random((n, 1)) < PLAIN * geometry.roughness**2
        allowed = modes.order < np.where(self.levels > 0, self.levels, np.inf)[:, None]
        allowed &= ~self.from_past[:, None] & ~plain
        shapes, variances = modes.shapes, allowed / (1 + modes.order) ** 0.5
        if geometry.past_axes:
            directions, deviations = geometry.past_axes
            users = self.from_past | (rng.random(n) < PAST_TOO)
            shapes = np.vstack([shapes, directions])
            variances = np.c_[variances, np.outer(users, deviations / (deviations[0] or 1.0))]
        white = plain | ((self.levels == 0) & ~self.from_past)[:, None]
        diagonal = np.where(modes.covered[cells], white * max(1.0, len(cells) / WHITE_WIDTH), 1.0)
        few = rng.random(n) < SPARSE * geometry.roughness
        odds = log_uniform(*FEW, int(few.sum()), rng) / len(cells)
        variances[few], diagonal[few] = 0.0, rng.random((len(odds), len(cells))) < odds
        movable = ~(codec.fixed | codec.categorical)
        return shapes * movable, variances * codec.n_var / SHAPE_WIDTH, diagonal * movable[cells]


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
        normalise: Normalisation,
        rng: np.random.Generator,
        margin: float = 0.0,
    ) -> Array:
        """Each search stays up to `margin` standard deviations inside the constraints."""
        posterior, start, end = self.posterior, regions.U, regions.U.copy()
        if not self.enabled:
            return self.geometry.codec.snap(start)
        n, cells, tensor = len(start), posterior.watched, posterior.kernel.tensor
        shapes, variances, diagonal = regions.metric(self.geometry, cells, rng)
        B, ideal, span = map(tensor, (shapes[:, cells], normalise.ideal, normalise.span))
        margins: Array = np.zeros((n, len(posterior.units)))
        if margin and margins.size:
            margins = posterior.predict(start).G_spread * rng.uniform(0, margin, (n, 1))

        def move(*group: Tensor) -> Tensor:
            U, W, variances, diagonal, radius, margins, width = group

            def acquisition(U: Tensor) -> Tensor:
                F, G = posterior.median(U)
                violation = (width * torch.nn.functional.softplus((G + margins) / width)).sum(1)
                return smooth_chebyshev((F - ideal) / span, W) + PENALTY * violation

            def precondition(g: Tensor) -> Tensor:
                return torch.addmm(g * diagonal, g @ B.T * variances, B)

            return descend(acquisition, U, precondition, radius, self.error + NEGLIGIBLE_GAIN)

        radii, widths = log_uniform(*RADII, n, rng), log_uniform(*WIDTHS, n, rng)
        columns = start[:, cells], W, variances, diagonal, radii, margins, widths
        groups = zip(*(torch.split(tensor(column), GROUP) for column in columns), strict=True)
        optima = torch.cat([move(*group) for group in groups]).cpu().numpy()
        if len(cells) < start.shape[1]:  # Unwatched cells follow the shapes of the watched ones.
            inside = self.geometry.modes.covered[cells]
            moved = (optima - start[:, cells])[:, inside]
            end += moved @ np.linalg.pinv(shapes[:, cells[inside]], rcond=1e-3) @ shapes
        end[:, cells] = optima
        return self.geometry.moved(start, end, rng, rng.random((n, 1)))
