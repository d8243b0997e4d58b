"""Settings of the paper's sampler, and what they cost. This module does not load torch."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PlainValidator

Xi = int | Literal["log2T", "T/10", "T"]


def _xi(value: object) -> int | str:
    text = "".join(str(value).split()).lower().removesuffix(".0")
    if text.isdecimal() and int(text) > 0:
        return int(text)
    names = {"log2t": "log2T", "log2(t)": "log2T", "log2": "log2T", "t/10": "T/10", "t": "T"}
    if text not in names:
        raise ValueError(f"should be log2T, T/10, T or a whole number of steps; found {value!r}")
    return names[text]


class PaperSettings(BaseModel):
    """The defaults are those of the EmoDM paper's main experiments."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    xi: Annotated[Xi, PlainValidator(_xi)] = Field(
        default="log2T",
        description="When to look for the most similar prompt: `log2T` at every power of two, "
        "`T` at the start only, or every `T/10` or every so many steps.",
    )
    attention: bool = Field(
        default=True, description="Weight variables by Eq. 14. Variant A does not."
    )
    steps: int | None = Field(
        default=None,
        ge=1,
        le=100_000,
        description="T. If unset, the generations of the longest prompt.",
    )
    population: int = Field(
        default=100, ge=2, le=10_000, description="N, the designs at each step."
    )

    def checks(self, generations: int) -> list[int]:
        """The steps t, from T down, at which the population is evaluated to pick a prompt."""
        T = self.steps or generations
        if self.xi == "log2T":
            return sorted({T, *(2**i for i in range(T.bit_length()))}, reverse=True)
        named = {"T": T, "T/10": max(T // 10, 1)}
        interval = named[self.xi] if isinstance(self.xi, str) else self.xi
        return list(range(T, 0, -interval))

    def evaluations(self, generations: int) -> int:
        """The true count, given the prompts' generations: every check, and the final set."""
        return (len(self.checks(generations)) + 1) * self.population


class NoiseSettings(BaseModel):
    """Settings of the paper's noise model."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    size: int = Field(
        default=1_000_000,
        ge=1,
        description="Most (prompt, step, variable) triples to fit, at 16 bytes each. "
        "Beyond it, some steps are fitted and the rest interpolated.",
    )
