"""Optimising the acquisition by gradient, from many starts, each in a trust region of its own.

A region has a radius and a subspace: some cosine modes, every variable, a few of them, or the
geometry's own, if it has one. The posterior then chooses among the optima.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from emodm.arrays import Array, Indices
from emodm.diffusion.generation import Guide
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

GUIDE_STEPS, GUIDE_REACH = 3, 0.3
"""At each level of noise, guidance takes so many steps, within this share of the level."""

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

    def metric(
        self, geometry: Geometry, cells: Indices, rng: np.random.Generator
    ) -> tuple[Array, Array, Array]:
        """Unit shapes [r, d], and each region's variance along them and along each of the cells."""
        modes, codec, n = geometry.modes, geometry.codec, len(self.U)
        movable = ~(codec.fixed | codec.categorical)
        if space := geometry.subspace:
            variances = np.tile(space.deviations / space.deviations[0] * codec.n_var, (n, 1))
            return space.directions * movable, variances, np.zeros((n, len(cells)))
        plain = rng.random((n, 1)) < PLAIN * geometry.roughness**2
        allowed = modes.order < np.where(self.levels > 0, self.levels, np.inf)[:, None]
        variances = (allowed & ~plain) / (1 + modes.order) ** 0.5
        white = plain | (self.levels == 0)[:, None]
        diagonal = np.where(modes.covered[cells], white * max(1.0, len(cells) / WHITE_WIDTH), 1.0)
        few = rng.random(n) < SPARSE * geometry.roughness
        odds = log_uniform(*FEW, int(few.sum()), rng) / len(cells)
        variances[few], diagonal[few] = 0.0, rng.random((len(odds), len(cells))) < odds
        return (
            modes.shapes * movable,
            variances * codec.n_var / SHAPE_WIDTH,
            diagonal * movable[cells],
        )


@dataclass(frozen=True)
class LocalSearch:
    """It stops at gains below `error`, the surrogate's own. It is used if `enabled`."""

    posterior: Posterior
    geometry: Geometry
    error: float
    enabled: bool

    def regions(self, U: Array, rng: np.random.Generator) -> TrustRegions:
        U, levels = U.copy(), rng.choice(LEVELS, len(U))
        coarse = (levels > 0) & (rng.random(len(U)) < COARSENED) & (not self.geometry.subspace)
        U[coarse] = self.geometry.modes.coarsen(U[coarse], levels[coarse])
        return TrustRegions(U.clip(0.0, 1.0), levels)

    def guide(self, normalise: Normalisation, rng: np.random.Generator) -> Guide:
        """The guidance of reverse diffusion. A draw's place on the front is its reference point."""

        def guided(U: Array, places: Array, level: float) -> Array:
            return self(
                self.regions(U, rng), places, normalise, rng, GUIDE_REACH * level, GUIDE_STEPS
            )

        return guided

    def __call__(
        self,
        regions: TrustRegions,
        W: Array,
        normalise: Normalisation,
        rng: np.random.Generator,
        reach: float = np.inf,
        steps: int | None = None,
    ) -> Array:
        """The optima for the reference points W, before discrete variables are rounded."""
        posterior, start, end = self.posterior, regions.U, regions.U.copy()
        n, cells, tensor = len(start), posterior.window.cells, posterior.kernel.tensor
        shapes, variances, diagonal = regions.metric(self.geometry, cells, rng)
        B, ideal, span = map(tensor, (shapes[:, cells], normalise.ideal, normalise.span))

        def move(*group: Tensor) -> Tensor:
            U, W, variances, diagonal, radius, width = group

            def acquisition(U: Tensor) -> Tensor:
                F, G = posterior.median(U)
                violation = (width * torch.nn.functional.softplus(G / width)).sum(1)
                return smooth_chebyshev((F - ideal) / span, W) + PENALTY * violation

            def precondition(g: Tensor) -> Tensor:
                return torch.addmm(g * diagonal, g @ B.T * variances, B)

            return descend(
                acquisition, U, precondition, radius, self.error + NEGLIGIBLE_GAIN, steps
            )

        radii, widths = log_uniform(*RADII, n, rng).clip(max=reach), log_uniform(*WIDTHS, n, rng)
        shown = posterior.window(start).clip(0, 1)
        columns = shown, W, variances, diagonal, radii, widths
        groups = zip(*(torch.split(tensor(column), GROUP) for column in columns), strict=True)
        optima = torch.cat([move(*group) for group in groups]).cpu().numpy()
        if len(cells) < start.shape[1]:  # Unwatched cells follow the shapes of the watched ones.
            inside = self.geometry.modes.covered[cells]
            moved = (optima - shown)[:, inside]
            end += moved @ np.linalg.pinv(shapes[:, cells[inside]], rcond=1e-3) @ shapes
        end[:, cells] = start[:, cells] - shown + optima
        return end.clip(0, 1)
