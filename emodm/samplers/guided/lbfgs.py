"""Descent on many independent costs at once, each with its own metric and its own radius."""

from collections import deque
from collections.abc import Callable

import torch
from torch import Tensor

MEMORY = 8
"""Steps from which L-BFGS estimates the curvature."""

STEPS, STRETCH = range(12, 40), 4
"""After the fewest steps, the descent goes on for as long as a stretch of steps still gains."""


def descend(
    cost: Callable[[Tensor], Tensor],
    start: Tensor,
    precondition: Callable[[Tensor], Tensor],
    radius: Tensor,
    least_gain: float,
) -> Tensor:
    """L-BFGS on all points at once, with one call of `cost` per step.

    `precondition` multiplies gradients by each point's metric. `radius`, [n, 1],
    bounds the root mean square of its move. Points stay in the unit cube, and all stop once
    the median one gains less than `least_gain` in a stretch.
    """

    def probe(point: Tensor) -> tuple[Tensor, Tensor]:
        U = point.detach().requires_grad_()
        value = cost(U)
        (gradient,) = torch.autograd.grad(value.sum(), U)
        blocked = torch.where(gradient > 0, point <= 0, point >= 1)
        return value.detach()[:, None], gradient.masked_fill(blocked, 0)

    x, (value, gradient) = start, probe(start)
    pairs: deque[tuple[Tensor, Tensor, Tensor]] = deque(maxlen=MEMORY)
    limit = radius * start.shape[1] ** 0.5
    shaped = precondition(gradient)
    gain = 0.01 / _dot(shaped, gradient).clamp_min(1e-300)
    stride, earlier = 0.3 * limit, value
    for step in range(STEPS.stop):
        if step % STRETCH == 0:
            if step in STEPS and (earlier - value).median() < least_gain:
                break
            earlier = value
        direction, shares = gradient.clone(), []
        for s, y, rho in reversed(pairs):
            shares.append(rho * _dot(s, direction))
            direction.addcmul_(y, shares[-1], value=-1)
        direction = precondition(direction).mul_(gain)
        for (s, y, rho), share in zip(pairs, reversed(shares), strict=True):
            direction.addcmul_(s, share - rho * _dot(y, direction))
        length = _norm(direction)
        offset = torch.addcmul(x - start, direction, (stride / length).clamp_max(1), value=-1)
        trial = torch.addcmul(start, offset, (limit / _norm(offset)).clamp_max(1)).clamp_(0, 1)
        trial_value, trial_gradient = probe(trial)
        s, y = trial - x, trial_gradient - gradient
        curvature, bend = _dot(s, y), _dot(y, precondition(y))
        convex = (curvature > 1e-30) & (bend > 1e-30)
        pairs.append((s, y, torch.where(convex, 1 / curvature, 0.0)))
        better = trial_value < value
        gain = torch.where(convex, curvature / bend, torch.where(better, 3 * gain, gain))
        stride = torch.where(better, (2 * stride).minimum(limit), 0.4 * stride.minimum(length))
        x, value = torch.where(better, trial, x), torch.where(better, trial_value, value)
        gradient = torch.where(better, trial_gradient, gradient)
    return x


def _dot(a: Tensor, b: Tensor) -> Tensor:
    return (a[:, None] @ b[..., None])[:, 0] if a.shape[1] > 100 else (a * b).sum(1, keepdim=True)


def _norm(a: Tensor) -> Tensor:
    return torch.clamp_min(torch.linalg.vector_norm(a, dim=1, keepdim=True), 1e-150)
