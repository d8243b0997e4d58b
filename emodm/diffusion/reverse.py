"""Reverse diffusion: from noise to designs, with the surrogate's guidance at every level."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from emodm.arrays import Array

LEVELS = (20.0, 5.0, 2.5, 1.5, 1.0, 0.6, 0.35, 0.15)
"""The standard deviations of the noise, for designs that run from -1 to 1."""

Step = Callable[[Array, float], Array]
"""Maps designs, [n, d], at a level of noise to better ones."""


def reverse_diffusion(
    denoise: Step, start: Array, first: Array, noise: Array, guide: Step | None = None
) -> Array:
    """The deterministic sampler of DDIM. `noise` is standard normal, or less for likelier draws.

    Each row begins at its `first` level, [n, 1], as its `start` with that much noise. From a low
    level it is a variation of that design, and from the highest a new one.
    Guidance shifts the distribution that the denoiser pulls toward, so later levels keep its gain.
    """
    noisy, shift = start, np.zeros_like(start)
    for now, then in pairwise((*LEVELS, 0.0)):
        noisy = np.where(first <= now, start + now * noise, noisy)
        clean = denoise(noisy, now)
        if guide is not None:
            shift = guide(clean + shift, now) - clean
        noisy = clean + (noisy - clean) * (then / now)
    return np.asarray(noisy + shift)
