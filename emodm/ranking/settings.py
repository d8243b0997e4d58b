"""Settings of the statistics and the ranking. This module loads neither pandas nor scipy."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, field_validator

from emodm.errors import unknown
from emodm.ranking.criteria import (
    DEFAULT_CRITERIA,
    INDICATORS,
    PAPER_CRITERIA,
    SCALED,
    Criterion,
    indicator_criterion,
)


class ComparisonSettings(BaseModel):
    """What applies to any table of scores."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    v: float = Field(
        default=0.5, ge=0, le=1, description="VIKOR's weight on group loss against regret."
    )
    alpha: float = Field(default=0.05, gt=0, lt=1, description="Level of the tests, after Holm.")
    reference: str | None = Field(
        default=None, description="The method that the +/-/= marks compare the others with."
    )
    resamples: int = Field(
        default=1000,
        ge=1,
        le=100_000,
        description="Draws of the bootstrap and of the random weights.",
    )
    seed: int = Field(default=0, ge=0, description="Seed of those draws.")


class RankingSettings(ComparisonSettings):
    """The pipeline's `ranking` section."""

    weights: dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)]] = Field(
        default=dict.fromkeys(DEFAULT_CRITERIA, 1.0),
        description="The indicators to rank on, each with its relative weight.",
    )
    scaled: bool = Field(
        default=True, description="Rank on objectives scaled to the reference front's range."
    )

    @field_validator("weights")
    @classmethod
    def _known_and_not_all_zero(cls, weights: dict[str, float]) -> dict[str, float]:
        for name in weights:
            if name not in INDICATORS:
                raise ValueError(unknown("indicator", name, INDICATORS))
        if not any(weights.values()):
            raise ValueError("give at least one indicator a weight above 0")
        return weights

    def criteria(self) -> list[Criterion]:
        """The weighted columns of `scores.csv`, then those for the papers' tables and checks."""
        weights = {name + SCALED * self.scaled: weight for name, weight in self.weights.items()}
        usual = [name + SCALED * self.scaled for name in (*DEFAULT_CRITERIA, *PAPER_CRITERIA)]
        for column in (*usual, "igd", "igd" + SCALED):
            weights.setdefault(column, 0.0)
        return [indicator_criterion(column, weight) for column, weight in weights.items()]
