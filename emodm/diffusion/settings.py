"""Settings for training the guided sampler's prior. This module does not load torch."""

from pydantic import BaseModel, ConfigDict, Field


class PriorSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    steps: int = Field(default=1000, ge=1, description="Gradient steps for the denoiser.")
