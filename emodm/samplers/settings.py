"""Settings for training. This module does not load torch."""

from collections.abc import Mapping
from typing import Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from emodm.diffusion.settings import PriorSettings
from emodm.errors import EmodmError
from emodm.samplers.paper.settings import NoiseSettings
from emodm.yaml_file import validate

Settings = TypeVar("Settings", bound=BaseModel)


class TrainSettings(BaseModel):
    """A model has a part for each sampler: `prior` for `guided`, and `noise` for `paper`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    samplers: tuple[Literal["guided", "paper"], ...] = Field(
        default=("guided", "paper"),
        min_length=1,
        description="The samplers that the model should serve.",
    )
    prior: PriorSettings = Field(
        default=PriorSettings(), description="The guided sampler's denoiser."
    )
    noise: NoiseSettings = Field(default=NoiseSettings(), description="The paper's noise model.")


def as_settings(kind: type[Settings], given: object) -> Settings:
    """Accept the settings themselves, a mapping of their fields, or None for the defaults."""
    if isinstance(given, kind):
        return given
    if given is not None and not isinstance(given, Mapping):
        raise EmodmError(f"this call takes {kind.__name__}, not {type(given).__name__}")
    return validate(kind, dict(given or {}), "settings")
