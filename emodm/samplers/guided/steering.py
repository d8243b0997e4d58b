"""Steering particles by the forecast's gradient, each within a shape of noise of its own."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from emodm.arrays import Array, Indices, Mask
from emodm.samplers.guided.descent import descend
from emodm.samplers.guided.forecast import GROUP, differentiable_polar
from emodm.samplers.guided.frame import TRADE_OFF, Frame
from emodm.samplers.guided.gaps import HOLD
from emodm.samplers.guided.noise import log_uniform
from emodm.samplers.guided.scene import Scene

NEGLIGIBLE_GAIN = 2e-4
"""In spans of the front. Steering stops at gains below this plus the forecast's own error."""

LEVELS = (1, 4, 8, 16, 32, 0, 0, 0, 0)
"""A particle moves in this many modes of each vector, or at 0 in every variable."""

REMEMBERING = 0.3
"""The share of particles that move only as past Pareto sets differ from each other."""

PLAIN = 0.5
"""Where variables have no order, this share of particles favours no smooth shape."""

RADII = (0.02, 0.3)
"""How far a particle may go, as a root mean square. The forecast's caution chooses among them."""

PENALTY = 5.0
"""The cost of one unit of violation: more than the objectives can gain by it."""

SOFTNESS = 20.0
"""Of the maximum over objectives. A sharper one slows the descent for no better front."""

Cost = Callable[[Tensor, Tensor], Tensor]
"""From objectives in the frame and each particle's reference, to each particle's cost."""


def toward_front(Z: Tensor, W: Tensor) -> Tensor:
    """A smooth form of `frame.costs`."""
    Z = torch.where(Z > 1, 1 + Z.clamp_min(1).log(), Z)
    return torch.logsumexp(SOFTNESS * (Z - W), dim=1) / SOFTNESS + TRADE_OFF * Z.sum(1)


def along_ray(Z: Tensor, W: Tensor) -> Tensor:
    """A smooth form of `gaps.gap_costs`."""
    shares, height = differentiable_polar(Z)
    return height.log()[:, 0] + HOLD * ((shares - W).square().sum(1) + 0.01).sqrt()


def toward_end(Z: Tensor, W: Tensor) -> Tensor:
    """Each row of W picks one objective, and the others may become as poor as they like."""
    return (Z * W).sum(1)


@dataclass(frozen=True)
class Particles:
    """Where they start, and the shapes that each may move in."""

    U: Array
    levels: Indices
    remembering: Mask

    @staticmethod
    def at(U: Array, scene: Scene, rng: np.random.Generator) -> "Particles":
        """Half of the coarse particles lose their finer detail."""
        n, U = len(U), U.copy()
        levels = rng.choice(LEVELS, n)
        remembering = np.less(rng.random(n), 0 if scene.history is None else REMEMBERING)
        coarse = (levels > 0) & ~remembering & (rng.random(n) < 0.5)
        U[coarse] = scene.modes.coarsen(U[coarse], levels[coarse])
        return Particles(U.clip(0.0, 1.0), levels, remembering)


def steer(
    scene: Scene, particles: Particles, W: Array, frame: Frame, cost: Cost, rng: np.random.Generator
) -> Array:
    start, levels, remembering = particles.U.copy(), particles.levels, particles.remembering
    (n, d), modes, tensor = start.shape, scene.modes, scene.forecast.features.tensor
    cells = scene.forecast.features.watched
    movable = ~(scene.codec.fixed | scene.codec.categorical)
    shapes, variances = _shapes(scene, levels, remembering, rng)
    shapes = shapes * movable
    plain = rng.random(n) < PLAIN * scene.roughness**2
    variances[plain, : len(modes.order)] = 0.0
    white = (plain | (levels == 0) & ~remembering)[:, None] * max(1.0, len(cells) / 300)
    diagonal = np.where(modes.covered[cells], white, movable[cells])
    B, ideal, span = tensor(shapes[:, cells]), tensor(frame.ideal), tensor(frame.span)

    def move(U: Tensor, W: Tensor, variances: Tensor, diagonal: Tensor, radius: Tensor) -> Tensor:
        def total(U: Tensor) -> Tensor:
            F, violation = scene.forecast(U)
            return cost((F - ideal) / span, W) + PENALTY * violation

        def covariance_times(g: Tensor) -> Tensor:
            return torch.addmm(g * diagonal, g @ B.T * variances, B)

        return descend(total, U, covariance_times, radius, scene.error + NEGLIGIBLE_GAIN)

    columns = start[:, cells], W, variances, diagonal, log_uniform(*RADII, n, rng)
    groups = zip(*(torch.split(tensor(column), GROUP) for column in columns), strict=True)
    steered = torch.cat([move(*group) for group in groups]).cpu().numpy()
    if len(cells) < d:  # The other cells follow the shapes that the watched ones moved in.
        inside = modes.covered[cells]
        moved = (steered - start[:, cells])[:, inside]
        start += moved @ np.linalg.pinv(shapes[:, cells[inside]], rcond=1e-3) @ shapes
    start[:, cells] = steered
    return start.clip(0.0, 1.0)


def _shapes(
    scene: Scene, levels: Indices, remembering: Mask, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Unit shapes [r, d], and each particle's variance along them, [n, r], where white has 1."""
    shapes, order = scene.modes.shapes, scene.modes.order
    allowed = (order < np.where(levels > 0, levels, np.inf)[:, None]) & ~remembering[:, None]
    variances = allowed / (1 + order) ** 0.5
    if scene.history is not None:
        directions, deviations = scene.history.axes
        users = remembering | (rng.random(len(levels)) < 0.5)
        shapes = np.vstack([shapes, directions])
        variances = np.hstack([variances, np.outer(users, deviations / (deviations[0] or 1.0))])
    # A shape spreads over all d variables, so it needs that much more to keep up with one of them.
    return shapes, variances * scene.codec.n_var / 8
