"""The posterior over outcomes: objectives, constraint violation, and the risk of failure."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from emodm.arrays import Array, Indices
from emodm.gp.kernel import Kernel
from emodm.gp.process import GaussianProcess
from emodm.samplers.guided.normalisation import Normalisation
from emodm.samplers.guided.scalarisation import ORIGIN, smooth_polar
from emodm.space.modes import Modes

SHARPNESS = 40.0
"""The local search feels a constraint from about 1 / SHARPNESS of its unit away."""

TOLERATED_RISK = 0.4
"""A design whose chance of failing is higher counts as infeasible."""

EVEN_SLOPE = 0.2
"""The weight, in roughness, of the slope that a whole vector shares: it says little about order."""

GROUP = 256
"""Designs are handled in groups of this many, so that memory stays small."""


@dataclass(frozen=True)
class Height:
    """Predicts how far a design lies from the ideal point, given its direction from there.

    Where a few variables throw a design about along the front, the objectives are hard to predict
    one by one, while the distance to the front still is a simple function of the others.
    """

    surrogate: GaussianProcess
    normalisation: Normalisation

    def correct(self, U: Tensor, F: Tensor, scores: tuple[float, ...] | None = None) -> Tensor:
        model = self.surrogate
        ideal, span = map(model.kernel.tensor, (self.normalisation.ideal, self.normalisation.span))
        shares, _ = smooth_polar((F - ideal) / span)
        inputs = torch.cat([U, shares[:, : shown_shares(F.shape[1])]], dim=1)
        height = model.median(inputs) if scores is None else model.quantiles(inputs, scores)
        return ideal + span * (shares * height - ORIGIN)


def shown_shares(m: int) -> int:
    """Of two shares, the second only repeats the first."""
    return 1 if m == 2 else m


@dataclass(frozen=True)
class Posterior:
    """`outputs` predicts the m objectives, then the scaled constraints."""

    outputs: GaussianProcess
    watched: Indices  # the variables that the processes are shown
    m: int
    constraint_units: Array
    height: Height | None
    failure: GaussianProcess | None

    @property
    def kernel(self) -> Kernel:
        return self.outputs.kernel

    def smooth(self, U: Tensor) -> tuple[Tensor, Tensor]:
        """Objectives [n, m] and a smooth violation [n], both differentiable."""
        values = self.outputs.median(U)
        F, G = values[:, : self.m], self._constraints(U, values)
        if self.height is not None:
            F = self.height.correct(U, F)
        return F, torch.nn.functional.softplus(G, beta=SHARPNESS).sum(1)

    def quantiles(self, U: Array, *scores: float) -> Array:
        """[scores, n, m + 1]: outcomes at these standard normal scores. Higher is worse."""
        groups = torch.split(self.kernel.tensor(U[:, self.watched]), GROUP)
        outcomes = [self._quantiles(group, scores) for group in groups]
        return torch.cat(outcomes, dim=1).cpu().numpy()

    def roughness(self, design: Array, modes: Modes) -> float:
        """The share of the slopes there that no smooth shape follows: 1 for unordered variables."""
        modes = modes.on(self.watched)
        if not modes.covered.any():
            return 1.0
        level, outputs = int(modes.covered.sum()) // 3, len(self.outputs.theta)
        centre = modes.coarsen(design[None, self.watched], level).clip(0, 1)
        points = self.kernel.tensor(centre.repeat(outputs, axis=0)).requires_grad_()
        (gradient,) = torch.autograd.grad(self.outputs.median(points).trace(), points)
        slopes = gradient.cpu().numpy() * modes.covered
        rough, uneven, whole = (
            np.square(slopes - modes.coarsen(slopes, kept)).sum(axis=1) for kept in (level, 1, 0)
        )
        return float((rough / (uneven + EVEN_SLOPE * (whole - uneven) + 1e-300)).max())

    def _quantiles(self, U: Tensor, scores: tuple[float, ...]) -> Tensor:
        if self.height is None:
            values = self.outputs.quantiles(U, scores)
            F = values[..., : self.m]
        else:
            values = self.outputs.quantiles(U, (*scores, 0.0))
            F, values = self.height.correct(U, values[-1, :, : self.m], scores), values[:-1]
        violation = self._constraints(U, values).clamp_min(0).sum(-1, keepdim=True)
        return torch.cat([F, violation], dim=-1)

    def _constraints(self, U: Tensor, values: Tensor) -> Tensor:
        G = values[..., self.m :] / self.kernel.tensor(self.constraint_units)
        if self.failure is None:
            return G
        risk = self.failure.median(U) - TOLERATED_RISK
        return torch.cat([G, risk.expand(*G.shape[:-1], 1)], dim=-1)
