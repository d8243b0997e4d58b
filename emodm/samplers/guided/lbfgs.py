"""Descent on many independent costs at once, each with its own metric and its own radius."""

from collections import deque
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from emodm.quasi_newton import dot, newton_direction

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
    steps: int | None = None,
) -> Tensor:
    """L-BFGS on all points at once, with one call of `cost` per step.

    `precondition` multiplies gradients by each point's metric. `radius`, [n, 1],
    bounds the root mean square of its move. Points stay in the unit cube, and all stop once
    the median one gains less than `least_gain` in a stretch, or after the given `steps`.
    """

    def probe(point: Tensor) -> tuple[Tensor, Tensor]:
        U = point.detach().requires_grad_()
        value = cost(U)
        (gradient,) = torch.autograd.grad(value.sum(), U)
        blocked = torch.where(gradient > 0, point <= 0, point >= 1)
        return value.detach()[:, None], gradient.masked_fill(blocked, 0)

    def scaled(gain: Tensor, q: Tensor) -> Tensor:
        return precondition(q).mul_(gain)

    x, (value, gradient) = start, probe(start)
    pairs: deque[tuple[Tensor, Tensor, Tensor]] = deque(maxlen=MEMORY)
    limit = radius * start.shape[1] ** 0.5
    shaped = precondition(gradient)
    gain = 0.01 / dot(shaped, gradient).clamp_min(1e-300)
    stride, earlier = 0.3 * limit, value
    for step in range(steps or STEPS.stop):
        if step % STRETCH == 0:
            if step in STEPS and (earlier - value).median() < least_gain:
                break
            earlier = value
        direction = newton_direction(gradient, pairs, partial(scaled, gain))
        length = _norm(direction)
        offset = torch.addcmul(x - start, direction, (stride / length).clamp_max(1), value=-1)
        trial = torch.addcmul(start, offset, (limit / _norm(offset)).clamp_max(1)).clamp_(0, 1)
        trial_value, trial_gradient = probe(trial)
        s, y = trial - x, trial_gradient - gradient
        curvature, bend = dot(s, y), dot(y, precondition(y))
        convex = (curvature > 1e-30) & (bend > 1e-30)
        pairs.append((s, y, torch.where(convex, 1 / curvature, 0.0)))
        better = trial_value < value
        gain = torch.where(convex, curvature / bend, torch.where(better, 3 * gain, gain))
        stride = torch.where(better, (2 * stride).minimum(limit), 0.4 * stride.minimum(length))
        x, value = torch.where(better, trial, x), torch.where(better, trial_value, value)
        gradient = torch.where(better, trial_gradient, gradient)
    return x


def _norm(a: Tensor) -> Tensor:
    return torch.clamp_min(torch.linalg.vector_norm(a, dim=1, keepdim=True), 1e-150)
