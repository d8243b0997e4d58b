"""Setting up either sampler from what a user gave, with clear errors."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from emodm.device import resolve_device
from emodm.errors import EmodmError, require_count, require_seed, unknown
from emodm.runs.run import Run
from emodm.samplers.budget import DEFAULT_EVALUATIONS, default_batch, warn_of_blind_batch
from emodm.samplers.guided.noise import noise_free
from emodm.samplers.guided.sampler import GuidedSampler
from emodm.samplers.guided.settings import GuidedSettings
from emodm.samplers.model import Model, load_model
from emodm.samplers.paper.noise import NoiseModel
from emodm.samplers.paper.sampler import PaperSampler
from emodm.samplers.paper.settings import PaperSettings
from emodm.samplers.settings import as_settings
from emodm.space.codec import Codec
from emodm.space.conditions import Conditions
from emodm.space.transfer import require_same_units

SETTINGS: dict[str, type[GuidedSettings | PaperSettings]] = {
    "guided": GuidedSettings,
    "paper": PaperSettings,
}

Settings = GuidedSettings | PaperSettings | Mapping[str, Any] | None


@dataclass(frozen=True)
class Method:
    """A sampler with its model, settings and device, all checked."""

    name: str
    model: Model | None
    settings: GuidedSettings | PaperSettings
    device: str

    @staticmethod
    def of(name: str, model: Model | str | Path | None, settings: Settings, device: str) -> Method:
        if (method := str(name).lower()) not in SETTINGS:
            raise EmodmError(unknown("method", name, SETTINGS))
        if isinstance(model, str | Path):
            model = load_model(model)
        if model is not None and not isinstance(model, Model):
            raise EmodmError(
                f"model must come from emodm.train or be a file's path, not {type(model).__name__}"
            )
        if method == "guided" and model is not None and model.prior is None:
            raise EmodmError("this model serves method='paper' only; train it for 'guided' too")
        checked = as_settings(SETTINGS[method], settings)
        return Method(method, model, checked, resolve_device(device))

    @property
    def noise(self) -> NoiseModel:
        if self.model is None or self.model.noise is None:
            raise EmodmError(
                "the paper's sampler needs a model trained on populations: "
                "pass model=emodm.train(runs), with runs from emodm.evolve"
            )
        return self.model.noise

    def budget(self, allowed: int | None) -> int:
        """How many evaluations to spend, given the most that the user allows."""
        if allowed is not None:
            require_count("evaluations", allowed)
        if isinstance(self.settings, GuidedSettings):
            return DEFAULT_EVALUATIONS if allowed is None else int(allowed)
        T = self.settings.steps or self.noise.generations
        needed = self.settings.evaluations(T)
        if allowed is not None and allowed < needed:
            raise EmodmError(
                f"the paper's sampler takes {needed} evaluations with T = {T} and "
                f"xi = {self.settings.xi}, but the budget is {allowed}; "
                "raise it, check less often (xi), or use the guided sampler"
            )
        return needed

    def batch(self, budget: int, stated: int | None, *, informed: bool = False) -> int:
        """The stated batch size, or the default. An `informed` run starts from known results."""
        if stated is None:
            if isinstance(self.settings, PaperSettings):
                return self.settings.population
            return default_batch(budget)
        require_count("batch", stated)
        if isinstance(self.settings, GuidedSettings) and not informed:
            warn_of_blind_batch(budget, stated)
        return stated

    def require_guided(self, option: str) -> None:
        if self.name != "guided":
            raise EmodmError(f"{option} is for method='guided'; the paper's starts from noise")

    def with_estimates(self, run: Run) -> Run:
        """The run with its objectives' estimates, if noise is evident. The paper's has none."""
        sound = ~run.failed
        if self.name != "guided" or not sound.any():
            return run
        X = np.asarray(run.designs[sound], dtype=float)
        means = noise_free(run.codec, lambda part: X[part], run.objectives[sound])
        if means is None:
            return run
        estimates = np.full_like(run.objectives, np.nan)
        estimates[sound] = means
        return replace(run, estimates=estimates)

    def sampler(
        self,
        codec: Codec,
        budget: int,
        seed: int,
        conditions: Conditions,
        state: Any = None,
    ) -> GuidedSampler | PaperSampler:
        require_seed(seed)
        if isinstance(self.settings, PaperSettings):
            return PaperSampler(
                codec, self.noise, seed=seed, settings=self.settings, device=self.device
            )
        if self.model is not None and self.model.prior is not None:
            require_same_units(self.model.prior.layout, codec, "the model")
        return GuidedSampler(
            codec,
            budget=budget,
            seed=seed,
            prior=self.model.prior if self.model else None,
            conditions=conditions,
            settings=self.settings,
            device=self.device,
            state=state,
        )
