"""The one loop of gradient descent that both networks are trained by."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from tqdm.auto import trange

WARM_UP = 0.1
"""The learning rate rises for this share of the steps, and then falls as a cosine."""


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Torch's layers draw their first weights from its global generator. This restores it."""
    with torch.random.fork_rng(devices=()):
        torch.default_generator.manual_seed(seed)
        yield


def robust(errors: Tensor, small: float) -> Tensor:
    """The pseudo-Huber loss: quadratic in small errors, and linear in the others."""
    return (errors.square() + small**2).sqrt()


def descend(
    network: nn.Module,
    loss: Callable[[], Tensor],
    steps: int,
    rate: float,
    decay: float,
    progress: bool,
) -> None:
    """AdamW, with this peak learning rate and weight decay. It leaves the network on the CPU."""
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=decay, fused=True)
    name = type(network).__name__.lower()
    for step in trange(steps, desc=name, delay=1, disable=None if progress else True):
        rising, falling = min(1, (step + 1) / (WARM_UP * steps)), math.cos(math.pi * step / steps)
        optimiser.param_groups[0]["lr"] = rate * rising * (1 + falling) / 2
        optimiser.zero_grad()
        loss().backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimiser.step()
    network.cpu().requires_grad_(False)
