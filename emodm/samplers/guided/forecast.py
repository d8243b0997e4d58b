"""Predicting outcomes: objectives, the violation of constraints, and the risk of failure."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from emodm.arrays import Array
from emodm.samplers.guided.features import Features
from emodm.samplers.guided.frame import ORIGIN, Frame
from emodm.samplers.guided.surrogate import Surrogate
from emodm.space.modes import Modes

SHARPNESS = 40.0
"""Guidance feels a constraint from about 1 / SHARPNESS of its unit away."""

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

    surrogate: Surrogate
    frame: Frame

    def correct(self, U: Tensor, F: Tensor, deviations: tuple[float, ...] | None = None) -> Tensor:
        model = self.surrogate
        ideal, span = map(model.features.tensor, (self.frame.ideal, self.frame.span))
        shares, _ = differentiable_polar((F - ideal) / span)
        inputs = torch.cat([U, shares[:, : shown_shares(F.shape[1])]], dim=1)
        height = model(inputs) if deviations is None else model.shifted(inputs, deviations)
        return ideal + span * (shares * height - ORIGIN)


def differentiable_polar(Z: Tensor) -> tuple[Tensor, Tensor]:
    """`frame.polar`, for tensors."""
    seen = (Z + ORIGIN).clamp_min(1e-3)
    height = seen.sum(1, keepdim=True)
    return seen / height, height


def shown_shares(m: int) -> int:
    """Of two shares, the second only repeats the first."""
    return 1 if m == 2 else m


@dataclass(frozen=True)
class Forecast:
    """`outputs` predicts the m objectives, then the scaled constraints."""

    outputs: Surrogate
    m: int
    constraint_units: Array
    height: Height | None
    failure: Surrogate | None

    @property
    def features(self) -> Features:
        return self.outputs.features

    def __call__(self, U: Tensor) -> tuple[Tensor, Tensor]:
        """Objectives [n, m] and a smooth violation [n], both differentiable."""
        values = self.outputs(U)
        F, G = values[:, : self.m], self._constraints(U, values)
        if self.height is not None:
            F = self.height.correct(U, F)
        return F, torch.nn.functional.softplus(G, beta=SHARPNESS).sum(1)

    def outcomes(self, U: Array, *deviations: float) -> Array:
        """[shifts, n, m + 1], each moved to the worse side by so many standard deviations."""
        groups = torch.split(self.features.tensor(U[:, self.features.watched]), GROUP)
        outcomes = [self._outcomes(group, deviations) for group in groups]
        return torch.cat(outcomes, dim=1).cpu().numpy()

    def roughness(self, design: Array, modes: Modes) -> float:
        """The share of the slopes there that no smooth shape follows: 1 for unordered variables."""
        modes = modes.on(self.features.watched)
        if not modes.covered.any():
            return 1.0
        level, outputs = int(modes.covered.sum()) // 3, len(self.outputs.theta)
        centre = modes.coarsen(design[None, self.features.watched], level).clip(0, 1)
        points = self.features.tensor(centre.repeat(outputs, axis=0)).requires_grad_()
        (gradient,) = torch.autograd.grad(self.outputs(points).trace(), points)
        slopes = gradient.cpu().numpy() * modes.covered
        rough, uneven, whole = (
            np.square(slopes - modes.coarsen(slopes, kept)).sum(axis=1) for kept in (level, 1, 0)
        )
        return float((rough / (uneven + EVEN_SLOPE * (whole - uneven) + 1e-300)).max())

    def _outcomes(self, U: Tensor, deviations: tuple[float, ...]) -> Tensor:
        if self.height is None:
            values = self.outputs.shifted(U, deviations)
            F = values[..., : self.m]
        else:
            values = self.outputs.shifted(U, (*deviations, 0.0))
            F, values = self.height.correct(U, values[-1, :, : self.m], deviations), values[:-1]
        violation = self._constraints(U, values).clamp_min(0).sum(-1, keepdim=True)
        return torch.cat([F, violation], dim=-1)

    def _constraints(self, U: Tensor, values: Tensor) -> Tensor:
        G = values[..., self.m :] / self.features.tensor(self.constraint_units)
        if self.failure is None:
            return G
        risk = self.failure(U) - TOLERATED_RISK
        return torch.cat([G, risk.expand(*G.shape[:-1], 1)], dim=-1)
