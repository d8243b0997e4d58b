"""Settings for training the guided sampler's prior. This module does not load torch."""

from pydantic import BaseModel, ConfigDict, Field


class PriorSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    steps: int | None = Field(
        default=None, ge=1, description="Gradient steps. By default 250 to 4000, by the runs."
    )

    def steps_for(self, runs: int) -> int:
        """A few runs have little to teach, and many take no more than about a minute and a half."""
        return self.steps or min(250 * runs, 1000 + 50 * runs, 4000)
