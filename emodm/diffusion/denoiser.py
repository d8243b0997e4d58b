"""The denoiser, with one token for each variable, so that its weights serve any number of them.

A token sees its own noisy value and channels, the mean of all tokens and, where the cells have an
order, its neighbours. It predicts a normal distribution of its clean value, and the denoised value
is that distribution's posterior mean. Designs run from -1 to 1 here.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from emodm.arrays import Array

WIDTH = 40

OCTAVES = (1, 2, 1, 0)
"""Each block sees its neighbours on a mesh that is coarser by so many steps."""

STEP, TAPS = {1: 4, 2: 2}, {1: (5, 1), 2: (3, 3)}
"""By rank: the factor of one such step, and the shape of a convolution."""

SPREAD = 0.5
"""The typical standard deviation of a design's values."""

HINTS = 8
"""Channels that depend on the place: see `Inputs`."""

Grid = tuple[slice, tuple[int, ...]]
"""An ordered variable's tokens, and their shape."""


@dataclass(frozen=True)
class Inputs:
    """All that a batch of designs is conditioned on. A first axis of 1 serves every design."""

    channels: Tensor  # [n, d, c]
    kinds: Tensor  # [d]
    hints: Tensor  # [n, d, HINTS]: the past runs' blend first, and the evidence last
    shared: Tensor  # [n, any]: the place on the front, and the problem's conditions
    grids: Sequence[Grid]


def hints(blend: Tensor, spread: Tensor, matched: Tensor, evidence: Tensor) -> Tensor:
    """The past runs' blend and spread on the unit cube, where `matched`, and [n, d, any] more."""
    matched = matched.expand_as(blend)
    past = (2 * blend - 1) * matched, 4 * spread * matched, matched
    return torch.cat([torch.stack(past, dim=2), evidence], dim=2)


def shared_inputs(places: Array, conditions: Array, jitter: float) -> Array:
    """Conditions that had much noise added in training count for little."""
    return np.hstack([4 * places, 2 * conditions / (1 + jitter**2)])


class Denoiser(nn.Module):
    """`meshes` are those of the ordered variables in training, which fix a neighbour's distance."""

    def __init__(
        self, channels: int, kinds: int, shared: int, meshes: Sequence[Sequence[int]], jitter: float
    ) -> None:
        super().__init__()
        self.sizes = {
            "channels": channels,
            "kinds": kinds,
            "shared": shared,
            "meshes": meshes,
            "jitter": jitter,
        }
        self.jitter = jitter
        self.kind = nn.Parameter(0.3 * torch.randn(kinds, WIDTH))
        self.enter = nn.Linear(channels + HINTS + 1, WIDTH)
        self.modulate = nn.Sequential(
            nn.Linear(shared + 2, 2 * WIDTH),
            nn.SiLU(),
            nn.Linear(2 * WIDTH, (2 * len(OCTAVES) + 1) * WIDTH),
        )
        self.enter_shared = nn.Linear(shared + 2, WIDTH)
        self.blocks = nn.ModuleList(_Block(octave, meshes) for octave in OCTAVES)
        self.leave = nn.Linear(WIDTH, 3)
        nn.init.zeros_(self.leave.weight)

    def features(self, noisy: Tensor, noise: Tensor, inputs: Inputs) -> Tensor:
        """Each token's last hidden layer, [n, d, WIDTH]. `noise` is [n, 1]."""
        shared = torch.cat([inputs.shared, noise.log() / 2, noise.log().cos()], dim=1)
        first, *others = self.modulate(shared)[:, None].split(WIDTH, dim=2)
        value = (noisy / (SPREAD**2 + noise**2).sqrt())[..., None]
        channels = inputs.channels.expand(len(noisy), -1, -1)
        h: Tensor = self.enter(torch.cat([value, inputs.hints, channels], dim=2))
        h = h + self.kind[inputs.kinds]
        h = functional.silu(h + (first + self.enter_shared(shared)[:, None]))
        for block, gain, shift in zip(self.blocks, others[::2], others[1::2], strict=True):
            h = block(h, gain, shift, inputs.grids)
        return h

    def forward(self, noisy: Tensor, noise: Tensor, inputs: Inputs) -> Tensor:
        offset, trust, log_spread = self.leave(self.features(noisy, noise, inputs)).unbind(2)
        mean = torch.addcmul(offset, trust, inputs.hints[..., 0])
        return torch.lerp(mean, noisy, torch.sigmoid(2 * (log_spread - (noise / SPREAD).log())))


class _Block(nn.Module):
    def __init__(self, octave: int, meshes: Sequence[Sequence[int]]) -> None:
        super().__init__()
        self.own, self.pooled = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH, bias=False)
        self.near = nn.ModuleList(
            nn.Conv2d(WIDTH, WIDTH, TAPS[len(mesh)], padding="same", bias=False) for mesh in meshes
        )
        self.coarse = [
            _as_image([-(-cells // STEP[len(mesh)] ** octave) for cells in mesh]) for mesh in meshes
        ]

    def forward(self, h: Tensor, gain: Tensor, shift: Tensor, grids: Sequence[Grid]) -> Tensor:
        z = torch.addcmul(shift + self.pooled(h.mean(1, keepdim=True)), self.own(h), 1 + gain)
        for near, coarse, (cells, mesh) in zip(self.near, self.coarse, grids, strict=True):
            shape = _as_image(mesh)
            image = torch.unflatten(h[:, cells], 1, shape).permute(0, 3, 1, 2)
            if shape == coarse:
                image = near(image)
            else:
                image = near(functional.adaptive_avg_pool2d(image, coarse))
                image = functional.interpolate(image, shape, mode="bilinear")
            seen = image.permute(0, 2, 3, 1).flatten(1, 2)
            if seen.shape != z.shape:
                seen = functional.pad(seen, (0, 0, cells.start, z.shape[1] - cells.stop))
            z = z + seen
        return h + functional.silu(z)


def _as_image(mesh: Sequence[int]) -> tuple[int, int]:
    return mesh[0], mesh[1] if len(mesh) > 1 else 1
