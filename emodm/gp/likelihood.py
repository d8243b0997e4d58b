"""The marginal likelihood of one output, and Newton's method on it. The symbols are in `gp`."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

JITTER = 1e-11
"""Of the kernel's diagonal: keeps Cholesky's method safe on clustered designs in float64."""

SETTLED = 1.0
"""A step that gains less log-likelihood than this is the last."""


@dataclass(frozen=True)
class Data:
    features: Tensor  # [n, p], centred
    distances: Tensor  # [n, n], mean squared differences of the designs
    grams: Tensor  # [t, n, n]
    noises: Tensor  # [s, n]


@dataclass(frozen=True)
class Fit:
    """One output's process. Its warped values are mean + scale * (a draw of the kernel)."""

    theta: Tensor
    warp: int
    mean: Tensor
    scale: Tensor
    alpha: Tensor
    cholesky: Tensor
    smooth: Tensor  # the kernel's first term
    loss: float

    @cached_property
    def inverse(self) -> Tensor:
        return torch.cholesky_inverse(self.cholesky).T  # Symmetric; this view is contiguous.

    @property
    def residual(self) -> Tensor:
        """Twice the derivative of the loss by the kernel."""
        return torch.addr(self.inverse, self.alpha, self.alpha, alpha=-1)


def squared_distances(A: Tensor, B: Tensor) -> Tensor:
    """Between the rows of A, [..., a, p], and those of B, [..., b, p]."""
    D = A @ (-2 * B).mT
    return D.add_(A.square().sum(-1)[..., None]).add_(B.square().sum(-1)[..., None, :])


def split(theta: Tensor, data: Data) -> tuple[Tensor, ...]:
    """w, w_0, a and b."""
    sizes = [data.features.shape[1], 1, len(data.grams), len(data.noises)]
    return tuple(torch.split(theta.exp(), sizes, dim=-1))


def fit(
    data: Data,
    warped: Tensor,
    slopes: Tensor,
    theta: Tensor,
    prior: tuple[Tensor, Tensor],
    steps: int,
) -> Fit:
    """Improve `theta` under a normal prior (mean, precision), choosing the warp on the way."""
    best = condition(data, warped, slopes, theta, prior)
    step, damping = None, 1.0
    for _ in range(steps):
        if step is None:
            step = _newton_step(data, best, prior)
        try:
            trial = condition(data, warped, slopes, best.theta + damping * step, prior)
        except torch.linalg.LinAlgError:  # type: ignore[attr-defined]
            trial = best
        if trial.loss < best.loss:
            gain, best, step, damping = best.loss - trial.loss, trial, None, min(1.0, 2 * damping)
            if gain < SETTLED:
                break
        else:
            damping /= 3
    return best


def inclusion_scores(fit: Fit, columns: Tensor) -> Tensor:
    """How fast the loss would fall if each of the columns, [n, any], became a feature."""
    return _distance_traces(fit.residual.mul_(fit.smooth.pow(3)), columns) / 4


def condition(
    data: Data, warped: Tensor, slopes: Tensor, theta: Tensor, prior: tuple[Tensor, Tensor]
) -> Fit:
    """The process at `theta`, with the best of the `warped` values, [warps, n].

    `slopes` holds each warp's log Jacobian. The loss is the negative log of the marginal likelihood
    times the prior, up to a constant.
    """
    w, w_0, a, b = split(theta, data)
    scaled = data.features * w.sqrt()
    smooth = squared_distances(scaled, scaled).addcmul_(data.distances, w_0).add_(1).rsqrt_()
    n = len(smooth)
    kernel = torch.addmv(smooth.view(-1), data.grams.view(-1, n * n).T, a).view(n, n)
    diagonal = kernel.diagonal()
    diagonal += b @ data.noises + JITTER * (1 + w_0 + scaled.square().sum(1).max()) * diagonal.max()
    cholesky = torch.linalg.cholesky(kernel)
    # The mean and the scale have closed forms, so every warp is scored at its best.
    columns = torch.cat([torch.ones_like(warped[:1]), warped]).T
    white = torch.linalg.solve_triangular(cholesky, columns, upper=False)
    ones, white = white[:, 0], white[:, 1:]
    means = ones @ white / (ones @ ones)
    white = white - ones[:, None] * means
    scales = white.square().mean(0).sqrt().clamp_min(1e-150)
    losses = (n * scales.log() - slopes).nan_to_num(torch.inf)
    warp = int(losses.argmin())
    alpha = torch.linalg.solve_triangular(cholesky.T, white[:, [warp]] / scales[warp], upper=True)
    offset = theta - prior[0]
    loss = losses[warp] + cholesky.diagonal().log().sum() + offset @ prior[1] @ offset / 2
    return Fit(theta, warp, means[warp], scales[warp], alpha[:, 0], cholesky, smooth, float(loss))


def _newton_step(data: Data, fit: Fit, prior: tuple[Tensor, Tensor]) -> Tensor:
    gradient, information = derivatives(data, fit)
    # In logarithms the gradient adds to the curvature, which also keeps each step moderate.
    curvature = information + torch.diag(0.5 * gradient.abs()) + prior[1]
    step = -torch.linalg.solve(curvature, gradient + prior[1] @ (fit.theta - prior[0]))
    return torch.clamp(fit.theta + step.clamp(-3, 3), -30, 14) - fit.theta


def derivatives(data: Data, fit: Fit) -> tuple[Tensor, Tensor]:
    """The gradient of the negative log likelihood by theta, and the average information matrix.

    That matrix stands in for the Hessian, and needs no product of two kernel matrices.
    """
    P, alpha, n = data.features, fit.alpha, len(fit.alpha)
    inverse, residual = fit.inverse, fit.residual
    slope = fit.smooth.pow(3).mul_(-0.5)
    weighted = residual * slope
    traces = [
        _distance_traces(weighted, P),
        weighted.view(1, -1) @ data.distances.view(-1),
        data.grams.view(-1, n * n) @ residual.view(-1),
        data.noises @ residual.diagonal(),
    ]
    slope *= alpha
    first, second = (slope @ torch.cat([P, P * P], dim=1)).chunk(2, dim=1)
    pushes = [  # Each derivative of the kernel, times alpha.
        P * P * slope.sum(1, keepdim=True) - 2 * P * first + second,
        slope.mul_(data.distances).sum(1, keepdim=True),
        (data.grams @ alpha).T,
        (data.noises * alpha).T,
    ]
    weights = fit.theta.exp()
    V = torch.cat(pushes, dim=1) * weights
    return torch.cat(traces) * weights / 2, V.T @ inverse @ V / 2


def _distance_traces(weighted: Tensor, P: Tensor) -> Tensor:
    """sum_ab weighted_ab (P_ai - P_bi)^2 for every column i, given symmetric weights."""
    return 2 * (weighted.sum(1) @ (P * P) - ((weighted @ P) * P).sum(0))
