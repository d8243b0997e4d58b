"""The paper's noise model: a Gaussian for each prompt, step and variable (Eq. 13-16).

t  counts steps back from the end of a run: Z_T is its first population, and Z_0 its last
Y  designs, centred and scaled so that a uniform population has the mean and variance of N(0, I)
Z  w * Y, the same designs under the attention weights of their step (Eq. 14)

The estimate of the noise is linear in Z_t, so the minimum of Eq. 15 depends on the prompts through
their first two moments alone. The model stores those, and solves for the estimate at each step.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from emodm.arrays import Array

UNIFORM_DEVIATION = 1 / math.sqrt(12)

BETA_RANGE = 1e-8, 0.999
"""Eq. 16 divides by the roots of both beta and 1 - beta."""


class Moments(NamedTuple):
    """One population of a prompt. Each field has a value per variable."""

    mean: Tensor
    deviation: Tensor
    correlation: Tensor
    """With the paired members of the generation before."""
    information: Tensor
    """AvgNMI of Eq. 12."""


@dataclass(frozen=True)
class Noise:
    """The noise of one step, given Z_t: its mean is gain * Z_t + offset."""

    beta: float
    gain: Tensor
    offset: Tensor
    deviation: Tensor


@dataclass(frozen=True)
class Prompt:
    """One run's `moments`, [fitted steps, 4, d], at `progress` rising from 0 to 1."""

    name: str
    generations: int
    progress: Array
    moments: Tensor

    @property
    def n_var(self) -> int:
        return self.moments.shape[2]

    def at(self, t: int, T: int, n_var: int) -> Moments:
        """The first `n_var` variables at step t, with the run stretched over T generations."""
        fitted = np.arange(len(self.progress))
        position = float(np.interp(1 - t / max(T - 1, 1), self.progress, fitted))
        before, after = (self.moments[f(position), :, :n_var] for f in (math.floor, math.ceil))
        return Moments(*torch.lerp(before.double(), after.double(), position % 1))


@dataclass(frozen=True)
class NoiseModel:
    prompts: tuple[Prompt, ...]

    @property
    def generations(self) -> int:
        """The paper's T: the length of the longest prompt."""
        return max(prompt.generations for prompt in self.prompts)

    def pack(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        described = [{"name": p.name, "generations": p.generations} for p in self.prompts]
        tensors = {}
        for i, prompt in enumerate(self.prompts):
            tensors[f"{i}.progress"] = torch.from_numpy(prompt.progress)
            tensors[f"{i}.moments"] = prompt.moments
        return {"prompts": described}, tensors

    @staticmethod
    def unpack(description: dict[str, Any], tensors: dict[str, Tensor]) -> NoiseModel:
        prompts = (
            Prompt(**p, progress=tensors[f"{i}.progress"].numpy(), moments=tensors[f"{i}.moments"])
            for i, p in enumerate(description["prompts"])
        )
        return NoiseModel(tuple(prompts))


def attention_weights(information: Tensor) -> Tensor:
    """Eq. 13, times d: the weights then average 1, and do not shrink every variable by 1/d."""
    return len(information) * information.softmax(dim=0)


def estimate_noise(now: Moments, then: Moments, w_now: Tensor, w_then: Tensor) -> Noise:
    """The least-squares estimate (Eq. 15) of the noise in Eq. 16, from Z_t and Z_(t-1)."""
    mean_now, variance_now = w_now * now.mean, (w_now * now.deviation) ** 2
    mean_then, variance_then = w_then * then.mean, (w_then * then.deviation) ** 2
    covariance = then.correlation * (variance_now * variance_then).sqrt()
    beta = float((variance_now + variance_then - 2 * covariance).mean().clamp(*BETA_RANGE))

    # Regress Z_(t-1) on Z_t as the sampler will meet it: with the noise of Eq. 9 on top.
    slope = covariance / (variance_now + beta)
    intercept = mean_then - slope * mean_now
    residual = (variance_then - slope * covariance).clamp(min=0).sqrt()

    # Eq. 16 gives noise = (Z_t - sqrt(alpha) Z_(t-1)) / sqrt(beta).
    ratio = math.sqrt((1 - beta) / beta)
    return Noise(beta, beta**-0.5 - ratio * slope, -ratio * intercept, ratio * residual)
