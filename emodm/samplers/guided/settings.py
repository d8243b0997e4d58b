"""Settings of the guided sampler. This module does not load torch."""

from pydantic import BaseModel, ConfigDict, Field


class GuidedSettings(BaseModel):
    """The defaults serve every problem. The switches exist to measure what each part is worth."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    network: bool = Field(
        default=True, description="Draw from the denoiser, not from stored solutions."
    )
    attention: bool = Field(
        default=True, description="Pick the variables that matter by MI attention."
    )
    guidance: bool = Field(
        default=True, description="Optimise candidates by the surrogate's gradient."
    )
