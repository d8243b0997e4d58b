"""The entries of a problem file: a variable, an objective, a constraint, the simulator."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    ValidationInfo,
    field_validator,
    model_validator,
)

from emodm.space.codec import Variable
from emodm.text import name_key

MAX_VARIABLES = 100_000
MAX_EVALUATIONS = 1_000_000


def _keyword(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    word = value.strip().lower().replace("ise", "ize")
    return {"min": "minimize", "max": "maximize", "int": "integer", "float": "real"}.get(word, word)


def _pair(value: Any) -> Any:
    if value is not None and not (isinstance(value, list | tuple) and len(value) == 2):
        raise ValueError(f"write two bounds, as [lower, upper]; found {value!r:.60}")
    return value


def _label(value: Any) -> Any:
    if not (math.isfinite(value) if isinstance(value, float) else isinstance(value, str | int)):
        raise ValueError(f"write one finite number or word; found {value!r:.60}")
    return value


def _in_order(bounds: tuple[float, float]) -> None:
    if not bounds[0] <= bounds[1]:
        raise ValueError(f"the bounds are reversed; write [{bounds[1]:g}, {bounds[0]:g}]")


Bounds = Annotated[tuple[float, float] | None, BeforeValidator(_pair)]
Keyword = BeforeValidator(_keyword)
Label = Annotated[bool | int | float | str, BeforeValidator(_label)]
"""A choice, or the value of a condition."""


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class VariableSpec(Entry):
    size: int | None = Field(None, ge=1, le=MAX_VARIABLES)
    scale: Annotated[Literal["linear", "log"], Keyword] = "linear"
    type: Annotated[Literal["real", "integer"], Keyword] = "real"
    range: Bounds = None
    choices: tuple[Label, ...] | None = Field(None, min_length=1)
    unit: str = ""

    @field_validator("range")
    @classmethod
    def _check_range(cls, bounds: tuple[float, float] | None, known: ValidationInfo) -> Any:
        if bounds is None:
            return None
        if not math.isfinite(bounds[1] - bounds[0]):
            raise ValueError("both bounds must be finite; give the widest range worth searching")
        _in_order(bounds)
        if known.data.get("scale") == "log" and bounds[0] <= 0:
            raise ValueError("a log scale needs a lower bound above 0")
        if known.data.get("type") == "integer" and any(bound % 1 for bound in bounds):
            raise ValueError("an integer needs whole numbers as its bounds")
        return bounds

    @field_validator("choices")
    @classmethod
    def _check_choices(cls, choices: tuple[Label, ...] | None) -> Any:
        seen = set()
        for choice in choices or ():
            if (key := name_key(choice) if isinstance(choice, str) else choice) in seen:
                raise ValueError(f"{choice!r} is listed twice; remove one")
            if key == "":
                raise ValueError("a choice is empty; give it a name")
            seen.add(key)
        return choices

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.range is None and self.choices is None:
            raise ValueError("has no bounds; add `range: [lower, upper]` or `choices: [a, b]`")
        if self.choices and (self.range or self.scale != "linear" or self.type != "real"):
            raise ValueError("`choices` takes no `range`, `scale` or `type`; remove them")
        return self

    def variable(self, name: str) -> Variable:
        labels = tuple(map(str, self.choices or ()))
        lower, upper = self.range or (0.0, len(labels) - 1.0)
        log, integer = self.scale == "log", self.type == "integer"
        return Variable(name, lower, upper, self.size, log, integer, labels)


class OutputSpec(Entry):
    unit: str = ""
    plausible: Bounds = None

    @field_validator("plausible")
    @classmethod
    def _check_plausible(cls, bounds: tuple[float, float] | None) -> Any:
        if bounds:
            _in_order(bounds)
        return bounds


class ObjectiveSpec(OutputSpec):
    goal: Annotated[Literal["minimize", "maximize"], Keyword]


class ConstraintSpec(OutputSpec):
    min: FiniteFloat | None = None
    max: FiniteFloat | None = None

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("has no limit; add `max`, `min` or both")
        if self.limits[0] > self.limits[1]:
            raise ValueError("`min` is above `max`; swap them")
        return self

    @property
    def limits(self) -> tuple[float, float]:
        return (
            -math.inf if self.min is None else self.min,
            math.inf if self.max is None else self.max,
        )


class BudgetSpec(Entry):
    evaluations: int = Field(800, ge=1, le=MAX_EVALUATIONS)
    batch: int = Field(100, ge=1)
