"""The marginal likelihood, and Newton's method on it. The symbols are in `gp`.

The k outputs of one fit share theta, and so one Cholesky factor. Each has its own warp, mean and
scale.
"""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

JITTER = 1e-11
"""Of the kernel's diagonal: keeps Cholesky's method safe on clustered designs in float64."""

SETTLED = 1.0
"""A step that gains less log-likelihood than this, for each output, is the last."""

CURVATURE_OUTPUTS = 4
"""So many outputs give the curvature of them all. It only sets the step's length."""

LONGEST_STEP, LIMITS = 3.0, (-30.0, 14.0)
"""For each entry of theta, which is a logarithm. Beyond the limits a term is off, or is white."""

Prior = tuple[Tensor, Tensor]
"""The mean and the precision of a normal distribution of theta."""


@dataclass(frozen=True)
class Data:
    features: Tensor  # [n, p], centred
    distances: Tensor  # [n, n], mean squared differences of the designs
    grams: Tensor  # [t, n, n]
    noises: Tensor  # [s, n]


@dataclass(frozen=True)
class Fit:
    """An output's warped values are mean + scale * (a draw of the kernel)."""

    theta: Tensor
    warp: Tensor  # [k], the index of the best
    mean: Tensor  # [k]
    scale: Tensor  # [k]
    alpha: Tensor  # [k, n]
    cholesky: Tensor
    smooth: Tensor  # the kernel's first term
    loss: float

    @cached_property
    def inverse(self) -> Tensor:
        return torch.cholesky_inverse(self.cholesky).T  # Symmetric; this view is contiguous.

    @property
    def residual(self) -> Tensor:
        """Twice the derivative of the loss by the kernel."""
        return torch.addmm(self.inverse, self.alpha.T, self.alpha, beta=len(self.alpha), alpha=-1)

    def whiten(self, columns: Tensor) -> Tensor:
        return torch.linalg.solve_triangular(self.cholesky, columns, upper=False)  # type: ignore[no-any-return]


def squared_distances(A: Tensor, B: Tensor) -> Tensor:
    """Between the rows of A, [..., a, p], and those of B, [..., b, p]."""
    D = A @ (-2 * B).mT
    return D.add_(A.square().sum(-1)[..., None]).add_(B.square().sum(-1)[..., None, :])


def split(theta: Tensor, data: Data) -> tuple[Tensor, ...]:
    """w, w_0, a and b."""
    sizes = [data.features.shape[1], 1, len(data.grams), len(data.noises)]
    return tuple(torch.split(theta.exp(), sizes, dim=-1))


def fit(data: Data, warped: Tensor, slopes: Tensor, theta: Tensor, prior: Prior, steps: int) -> Fit:
    """Improve `theta` by damped Newton steps, choosing the warps on the way."""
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
            if gain < SETTLED * len(warped):
                break
        else:
            damping /= 3
    return best


def condition(data: Data, warped: Tensor, slopes: Tensor, theta: Tensor, prior: Prior) -> Fit:
    """The process at `theta`, with the best of each output's `warped` values, [k, warps, n].

    `slopes`, [k, warps], holds each warp's log Jacobian. The loss is the negative log of the
    marginal likelihood times the prior, up to a constant.
    """
    w, w_0, a, b = split(theta, data)
    scaled = data.features * w.sqrt()
    smooth = squared_distances(scaled, scaled).addcmul_(data.distances, w_0).add_(1).rsqrt_()
    k, _, n = warped.shape
    kernel = torch.addmv(smooth.view(-1), data.grams.view(-1, n * n).T, a).view(n, n)
    diagonal = kernel.diagonal()
    diagonal += b @ data.noises + JITTER * (1 + w_0 + scaled.square().sum(1).max()) * diagonal.max()
    cholesky = torch.linalg.cholesky(kernel)
    # The mean and the scale have closed forms, so every warp is scored at its best.
    columns = torch.cat([torch.ones_like(warped[0, :1]), warped.flatten(0, 1)]).T
    white = torch.linalg.solve_triangular(cholesky, columns, upper=False).T
    ones, white = white[0], white[1:].reshape(warped.shape)
    means = white @ ones / (ones @ ones)
    white = white - means[..., None] * ones
    scales = white.square().mean(2).sqrt().clamp_min(1e-150)
    losses, warp = (n * scales.log() - slopes).nan_to_num(torch.inf).min(dim=1)
    best = torch.arange(k, device=warp.device), warp
    alpha = torch.linalg.solve_triangular(cholesky.T, white[best].T / scales[best], upper=True).T
    offset = theta - prior[0]
    loss = losses.sum() + k * cholesky.diagonal().log().sum() + offset @ prior[1] @ offset / 2
    return Fit(theta, warp, means[best], scales[best], alpha, cholesky, smooth, float(loss))


def derivatives(data: Data, fit: Fit) -> tuple[Tensor, Tensor]:
    """The gradient of the negative log likelihood by theta, and the average information matrix.

    That matrix stands in for the Hessian, and needs no product of two kernel matrices.
    """
    P, (k, n) = data.features, fit.alpha.shape
    residual, slope = fit.residual, fit.smooth.pow(3).mul_(-0.5)
    weighted = residual * slope
    traces = [
        _distance_traces(weighted, P),
        weighted.view(1, -1) @ data.distances.view(-1),
        data.grams.view(-1, n * n) @ residual.view(-1),
        data.noises @ residual.diagonal(),
    ]
    weights, information = fit.theta.exp(), []
    for alpha in fit.alpha[:: -(-k // CURVATURE_OUTPUTS)]:
        pull = slope * alpha
        first, second = (pull @ torch.cat([P, P * P], dim=1)).chunk(2, dim=1)
        pushes = [  # Each derivative of the kernel, times alpha.
            P * P * pull.sum(1, keepdim=True) - 2 * P * first + second,
            pull.mul_(data.distances).sum(1, keepdim=True),
            (data.grams @ alpha).T,
            (data.noises * alpha).T,
        ]
        V = torch.cat(pushes, dim=1) * weights
        information.append(V.T @ fit.inverse @ V / 2)
    return torch.cat(traces) * weights / 2, k * torch.stack(information).mean(0)


def inclusion_scores(fit: Fit, columns: Tensor) -> Tensor:
    """How fast the loss would fall if each of the columns, [n, any], became a feature."""
    return _distance_traces(fit.residual.mul_(fit.smooth.pow(3)), columns) / 4


def _newton_step(data: Data, fit: Fit, prior: Prior) -> Tensor:
    gradient, information = derivatives(data, fit)
    # In logarithms the gradient adds to the curvature, which also keeps each step moderate.
    curvature = information + torch.diag(0.5 * gradient.abs()) + prior[1]
    step = -torch.linalg.solve(curvature, gradient + prior[1] @ (fit.theta - prior[0]))
    return torch.clamp(fit.theta + step.clamp(-LONGEST_STEP, LONGEST_STEP), *LIMITS) - fit.theta


def _distance_traces(weighted: Tensor, P: Tensor) -> Tensor:
    """sum_ab weighted_ab (P_ai - P_bi)^2 for every column i, given symmetric weights."""
    return 2 * (weighted.sum(1) @ (P * P) - ((weighted @ P) * P).sum(0))
