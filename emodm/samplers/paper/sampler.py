"""The EmoDM paper's sampler (Algorithm 2). docs/paper-sampler.md lists the readings chosen."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from emodm.arrays import Array
from emodm.attention.information import mutual_information
from emodm.device import computing
from emodm.errors import EmodmError
from emodm.runs.fronts import succeeded
from emodm.samplers.paper.noise import (
    UNIFORM_DEVIATION,
    Noise,
    NoiseModel,
    Prompt,
    attention_weights,
    estimate_noise,
)
from emodm.samplers.paper.settings import PaperSettings
from emodm.space.codec import Codec

logger = logging.getLogger(__name__)


class PaperSampler:
    """Hands out the population at each similarity check, and last of all Z_0.

    `watch` is called with t and the sampler after every step. It has no effect on the result.
    """

    @computing()
    def __init__(
        self,
        codec: Codec,
        model: NoiseModel,
        *,
        seed: int,
        settings: PaperSettings,
        device: str = "cpu",
        watch: Callable[[int, PaperSampler], None] | None = None,
    ) -> None:
        self._codec, self._settings, self._watch = codec, settings, watch
        self._prompts = [
            replace(prompt, moments=prompt.moments[..., : codec.n_var].to(device))
            for prompt in _large_enough(model, codec.n_var)
        ]
        self.evaluations = settings.evaluations(model.generations)
        self.choices: list[tuple[int, str]] = []
        """Each check's step, and the name of the prompt that it chose."""

        self._stops = [*settings.checks(model.generations), 0]
        self.steps = self._stops[0]
        self._generator = torch.Generator(device)
        self._generator.manual_seed(int(np.random.SeedSequence(seed).generate_state(1)[0]))
        shape = settings.population, codec.n_var
        self._Y = torch.randn(shape, generator=self._generator, device=device, dtype=torch.float32)
        self._waiting = self.population()
        self._told: list[tuple[Array, Array, Array]] = []

    def population(self) -> Array:
        """The present designs, on the unit cube."""
        return self._codec.snap(self._Y.cpu().double().numpy() * UNIFORM_DEVIATION + 0.5)

    @computing()
    def ask(self, n: int) -> Array:
        if not len(self._waiting) and len(self._stops) > 1:
            t = self._stops.pop(0)
            self._reverse(self._most_similar(t), t, self._stops[0])
            self._waiting, self._told = self.population(), []
        U, self._waiting = self._waiting[:n], self._waiting[n:]
        return U

    def hold(self, U: Array) -> None:
        """Skip designs that an equal sampler has handed out."""
        skipped = 0
        while skipped < len(U):
            skipped += len(self.ask(len(U) - skipped))

    def tell(self, U: Array, F: Array, G: Array) -> None:
        self._told.append((U, F, G))

    def _most_similar(self, t: int) -> Prompt:
        """The prompt whose mutual information at step t is nearest the population's (Eq. 17)."""
        d = self._codec.n_var
        own = np.zeros(d)
        if self._told:
            U, F, G = map(np.vstack, zip(*self._told, strict=True))
            if (good := succeeded(F, G)).any():
                own = mutual_information(U[good], F[good]).mean(axis=0)
        theirs = torch.stack([p.at(t, self.steps, d).information for p in self._prompts])
        prompt = self._prompts[int(np.abs(theirs.cpu().numpy() - own).sum(axis=1).argmin())]
        self.choices.append((t, prompt.name))
        return prompt

    def _reverse(self, prompt: Prompt, start: int, stop: int) -> None:
        """Go from Z_start to Z_stop along one prompt."""
        then = prompt.at(start, self.steps, self._codec.n_var)
        for t in range(start, stop, -1):
            now, then = then, prompt.at(t - 1, self.steps, self._codec.n_var)
            w_now, w_then = self._weights(now.information), self._weights(then.information)
            noise = estimate_noise(now, then, w_now, w_then)
            Z = denoise(self._Y.mul_(w_now.float()), noise, self._generator, last=t == 1)
            self._Y = Z.div_(w_then.float())
            if self._watch:
                self._watch(t - 1, self)

    def _weights(self, information: Tensor) -> Tensor:
        if self._settings.attention:
            return attention_weights(information)
        return torch.ones_like(information)


def denoise(Z: Tensor, noise: Noise, generator: torch.Generator, *, last: bool) -> Tensor:
    """Eq. 9 for the noise of a single step: (Z - sqrt(beta) noise) / sqrt(alpha) + sqrt(beta) e.

    The learned noise and e are independent Gaussians, so one draw serves both. As in DDPM, the
    last step has no e.
    """
    root_beta, root_alpha = math.sqrt(noise.beta), math.sqrt(1 - noise.beta)
    slope = (1 - root_beta * noise.gain) / root_alpha
    shift = -root_beta * noise.offset / root_alpha
    variance = (root_beta * noise.deviation / root_alpha) ** 2 + (0.0 if last else noise.beta)
    drawn = torch.empty_like(Z).normal_(generator=generator)
    return drawn.mul_(variance.sqrt().float()).add_(shift.float()).addcmul_(Z, slope.float())


def _large_enough(model: NoiseModel, n_var: int) -> list[Prompt]:
    prompts = [prompt for prompt in model.prompts if prompt.n_var >= n_var]
    if not prompts:
        raise EmodmError(
            f"the problem has {n_var} variables, and the model's prompts have at most "
            f"{max(prompt.n_var for prompt in model.prompts)}. The paper's sampler cannot transfer "
            f"upward: train on at least {n_var} variables, or use the guided sampler"
        )
    if left_out := len(model.prompts) - len(prompts):
        message = "%d of the model's %d prompts have fewer than %d variables, and are not used"
        logger.warning(message, left_out, len(model.prompts), n_var)
    return prompts
