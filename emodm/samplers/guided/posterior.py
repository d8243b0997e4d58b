"""The posterior over outcomes: objectives, constraints, and the risk of failure."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.special import log_ndtr, ndtr
from torch import Tensor

from emodm.arrays import Array, Indices
from emodm.gp.kernel import Kernel
from emodm.gp.process import GaussianProcess
from emodm.samplers.guided.normalisation import Normalisation
from emodm.samplers.guided.scalarisation import ORIGIN, smooth_polar
from emodm.samplers.guided.window import Window
from emodm.space.modes import Modes

TOLERATED_RISK = 0.3
"""The risk of failure is one more constraint, with this limit."""

EVEN_SLOPE = 0.2
"""The weight, in roughness, of the slope that a whole vector shares: it says little about order."""

HEAVY_TAILS = 2.0
"""Constraints have kinks, and miss their predictions by this multiple of the posterior's spread."""

GROUP = 256
"""Designs are handled in groups of this many, so that memory stays small."""


@dataclass(frozen=True)
class Height:
    """Predicts how far a design lies from the ideal point, given its direction from there.

    Where a few variables throw a design about along the front, the objectives are hard to predict
    one by one, while the distance to the front still is a simple function of the others.
    """

    process: GaussianProcess
    normalisation: Normalisation

    def correct(self, U: Tensor, F: Tensor, scores: tuple[float, ...] | None = None) -> Tensor:
        model = self.process
        ideal, span = map(model.kernel.tensor, (self.normalisation.ideal, self.normalisation.span))
        shares, _ = smooth_polar((F - ideal) / span)
        inputs = torch.cat([U, shares[:, : shown_shares(F.shape[1])]], dim=1)
        height = model.median(inputs) if scores is None else model.quantiles(inputs, scores)
        return ideal + span * (shares * height - ORIGIN)


def shown_shares(m: int) -> int:
    """Of two shares, the second only repeats the first."""
    return 1 if m == 2 else m


@dataclass(frozen=True)
class Prediction:
    """Medians, and the distances from them to the quantiles one standard deviation worse."""

    F: Array
    F_spread: Array
    G: Array  # in the constraints' units
    G_spread: Array

    @property
    def Y(self) -> Array:
        return np.column_stack([self.F, self.G.clip(0).sum(axis=1)])

    @property
    def expected_violation(self) -> Array:
        z = (self.G / self.G_spread.clip(1e-12)).clip(-30, 30)
        each = self.G * ndtr(z) + self.G_spread * np.exp(-z * z / 2) / (2 * np.pi) ** 0.5
        return np.asarray(each.sum(axis=1))

    @property
    def feasibility(self) -> Array:
        """Its probability, between that of independent and that of identical constraints."""
        logs = log_ndtr(-self.G / self.G_spread.clip(1e-12))
        return np.asarray(np.exp((logs.sum(axis=1) + logs.min(axis=1, initial=0)) / 2))


@dataclass(frozen=True)
class Posterior:
    outputs: GaussianProcess  # of the m objectives, and then of the constraints if they are few
    constraints: tuple[GaussianProcess, ...]  # of many constraints, and of failure
    units: Array  # of all those constraints
    height: Height | None
    window: Window
    m: int
    modelled: Indices  # the problem's constraint that each of those stands for

    @property
    def kernel(self) -> Kernel:
        return self.outputs.kernel

    def median(self, U: Tensor) -> tuple[Tensor, Tensor]:
        """F and G, differentiable in what the window shows."""
        values = torch.cat([each.median(U) for each in (self.outputs, *self.constraints)], dim=1)
        F, G = values[:, : self.m], values[:, self.m :] / self.kernel.tensor(self.units)
        return (F if self.height is None else self.height.correct(U, F)), G

    def predict(self, U: Array) -> Prediction:
        groups = torch.split(self.kernel.tensor(self.window(U)), GROUP)
        median, worse = torch.cat(list(map(self._quantiles, groups)), dim=1).cpu().numpy()
        (F, G), (dF, dG) = (np.split(each, [self.m], axis=1) for each in (median, worse - median))
        return Prediction(F, dF, G / self.units, HEAVY_TAILS * dG / self.units)

    def roughness(self, design: Array, modes: Modes) -> float:
        """The share of the slopes there that no smooth shape follows: 1 for unordered variables."""
        modes = modes.on(self.window.cells)
        if not modes.covered.any():
            return 1.0
        level, outputs = int(modes.covered.sum()) // 3, len(self.outputs.theta)
        centre = modes.coarsen(self.window(design[None]), level).clip(0, 1)
        points = self.kernel.tensor(centre.repeat(outputs, axis=0)).requires_grad_()
        (gradient,) = torch.autograd.grad(self.outputs.median(points).trace(), points)
        slopes = gradient.cpu().numpy() * modes.covered
        rough, uneven, whole = (
            np.square(slopes - modes.coarsen(slopes, kept)).sum(axis=1) for kept in (level, 1, 0)
        )
        return float((rough / (uneven + EVEN_SLOPE * (whole - uneven) + 1e-300)).max())

    def _quantiles(self, U: Tensor) -> Tensor:
        processes, scores = (self.outputs, *self.constraints), (0.0, 1.0)
        values = torch.cat([each.quantiles(U, scores) for each in processes], dim=2)
        if self.height is not None:
            values[..., : self.m] = self.height.correct(U, values[0, :, : self.m], scores)
        return values
