"""The guided sampler's denoiser: how a Pareto set departs from a prior mean.

It works on a fixed number of principal components, so its size does not depend on the number of
variables. It is conditioned on the position along the front and on the prior mean, a blend of
past Pareto sets. The scaling of its input and output follows Karras et al. (2022).
"""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from tqdm.auto import trange

COMPONENTS = 96
"""Enough to hold eight unrelated Pareto sets, or a family's variety, to a fraction of a percent."""

POSITIONS = 10
"""It sees the position along a front in the first so many objectives."""

WIDTH, BLOCKS = 192, 3
BATCH = 256
LEARNING_RATE = 3e-3
NOISE_LEVELS = (20.0, 4.0, 2.0, 1.3, 0.9, 0.6, 0.4, 0.25, 0.15, 0.08)
"""The steps of reverse diffusion, in units of a typical departure's length."""

LOG_NOISE = (-0.7, 1.1)
"""Mean and deviation of the logarithm of the noise in training: they span `NOISE_LEVELS`."""


class Denoiser(nn.Module):
    def __init__(self, generator: torch.Generator) -> None:
        super().__init__()
        inputs = 2 * COMPONENTS + POSITIONS + 3
        sizes = [(inputs, WIDTH), *[(WIDTH, WIDTH)] * BLOCKS, (WIDTH, 2 * COMPONENTS)]
        self.weights = nn.ParameterList(
            torch.randn(size, generator=generator) / size[0] ** 0.5 for size in sizes
        )
        self.biases = nn.ParameterList(torch.zeros(size[1]) for size in sizes)
        self.weights[-1].data.zero_()
        self.spread: Tensor
        self.register_buffer("spread", torch.ones(2, COMPONENTS))

    def forward(self, noisy: Tensor, noise: Tensor, context: Tensor) -> Tensor:
        """The clean departure. `context` is made by `context_of`; `noise` is [n, 1]."""
        spread = self.spread[context[:, -1].long()]
        total = (spread**2 + noise**2).sqrt()
        clock = [noise.log() / 2, torch.cos(noise.log())]
        h = torch.cat([noisy / total, context, *clock], dim=1) @ self.weights[0] + self.biases[0]
        for i in range(1, BLOCKS + 1):
            h = h + nn.functional.silu(h @ self.weights[i] + self.biases[i])
        shift, gate = (h @ self.weights[-1] + self.biases[-1]).chunk(2, dim=1)
        # With both at zero this is the exact denoiser of a normal distribution.
        correction = spread * noise / total * (shift + gate * noisy / total)
        return torch.addcmul(correction, (spread / total) ** 2, noisy)

    @torch.no_grad()
    def generate(self, noise: Tensor, context: Tensor) -> Tensor:
        """Deterministic reverse diffusion, from standard normal noise to departures."""
        noisy = NOISE_LEVELS[0] * noise
        for now, then in pairwise((*NOISE_LEVELS, 0.0)):
            clean = self(noisy, noisy.new_full((len(noisy), 1), now), context)
            noisy = clean + (noisy - clean) * then / now
        return noisy


def context_of(positions: Tensor, means: Tensor, informed: bool) -> Tensor:
    """`informed` says whether the prior mean follows from a description, or is the plain mean."""
    padded = nn.functional.pad(positions, (0, POSITIONS - positions.shape[1]))
    return torch.cat([3 * padded, means, means.new_full((len(means), 1), informed)], dim=1)


def fit_denoiser(
    departures: Tensor, contexts: Tensor, steps: int, seed: int, progress: bool
) -> Denoiser:
    """Both are [2, examples, ...]: with uninformed prior means, then with informed ones."""
    generator, device = torch.Generator().manual_seed(seed), departures.device
    network = Denoiser(generator).to(device)
    network.spread = departures.square().mean(dim=1).sqrt().clamp_min(1e-6)
    departures, contexts = departures.flatten(0, 1), contexts.flatten(0, 1)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    for step in trange(steps, desc="denoiser", delay=1, disable=None if progress else True):
        warm_up, decay = min(1, (step + 1) / 50), (1 + math.cos(math.pi * step / steps)) / 2
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * warm_up * decay
        rows = torch.randint(len(departures), (BATCH,), generator=generator).to(device)
        draws = torch.randn(BATCH, COMPONENTS + 1, generator=generator).to(device)
        noise = (LOG_NOISE[0] + LOG_NOISE[1] * draws[:, :1]).exp()
        clean = departures[rows]
        error = network(clean + noise * draws[:, 1:], noise, contexts[rows]) - clean
        optimiser.zero_grad()
        (error.square() * (1 + 1 / (noise**2 + 0.01))).sum(dim=1).mean().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
    return network.cpu().requires_grad_(False)
