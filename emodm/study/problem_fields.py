"""The entries of a problem file: a variable, an objective, a constraint, the simulator."""

import math
from typing import Annotated, Any, Literal, NamedTuple, Self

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

from emodm.samplers.budget import DEFAULT_EVALUATIONS
from emodm.space.codec import Variable
from emodm.text import name_key

MAX_VARIABLES = 100_000
MAX_EVALUATIONS = 1_000_000

FINEST_STEP = 1e-12
"""As a share of the larger bound. A float cannot count finer steps exactly."""


def _keyword(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    word = value.strip().lower().replace("ise", "ize")
    return {"min": "minimize", "max": "maximize", "int": "integer", "float": "real"}.get(word, word)


def _pair(value: Any) -> Any:
    if value is not None and not (isinstance(value, list | tuple) and len(value) == 2):
        raise ValueError(f"write two bounds, as [lower, upper]; found {value!r:.60}")
    return value


def _size(value: Any) -> Any:
    counts = value if isinstance(value, list | tuple) else [1, value]
    whole = all(type(count) in (int, float) and count >= 1 and count % 1 == 0 for count in counts)
    if value is not None and not (len(counts) == 2 and whole):
        raise ValueError(f"write a count, or [rows, columns] for a grid; found {value!r:.60}")
    if value is not None and math.prod(counts) > MAX_VARIABLES:
        raise ValueError(f"is past the limit of {MAX_VARIABLES} variables")
    return value


def as_label(value: Any) -> Any:
    if not (math.isfinite(value) if isinstance(value, float) else isinstance(value, str | int)):
        raise ValueError(f"write one finite number or word; found {value!r:.60}")
    return value


def _one_or_several(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value or ()


def _in_order(bounds: tuple[float, float]) -> None:
    if not bounds[0] <= bounds[1]:
        raise ValueError(f"the bounds are reversed; write [{bounds[1]:g}, {bounds[0]:g}]")


Bounds = Annotated[tuple[float, float] | None, BeforeValidator(_pair)]
Keyword = BeforeValidator(_keyword)
Label = Annotated[bool | int | float | str, BeforeValidator(as_label)]
"""A choice, or a condition of one value."""

Names = Annotated[tuple[str, ...], BeforeValidator(_one_or_several)]


def choice_key(choice: Label) -> Label:
    """Equal keys mean the same choice."""
    return name_key(choice) if isinstance(choice, str) else choice


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class VariableSpec(Entry):
    size: Annotated[int | tuple[int, int] | None, BeforeValidator(_size)] = None
    scale: Annotated[Literal["linear", "log"], Keyword] = "linear"
    type: Annotated[Literal["real", "integer"], Keyword] = "real"
    range: Bounds = None
    step: FiniteFloat | None = Field(None, gt=0)
    choices: tuple[Label, ...] | None = Field(None, min_length=1)
    unit: str = ""
    given: Names = ()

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

    @field_validator("step")
    @classmethod
    def _check_step(cls, step: float | None, known: ValidationInfo) -> Any:
        if step and (bounds := known.data.get("range")):
            if 0 < (width := bounds[1] - bounds[0]) * (1 + 1e-9) < step:
                raise ValueError(f"is wider than the range, which spans {width:g}; make it smaller")
            if step < FINEST_STEP * max(map(abs, bounds)):
                raise ValueError("is too fine to matter; remove it")
        if step and step % 1 and known.data.get("type") == "integer":
            raise ValueError("an integer needs a whole number as its step")
        return step

    @field_validator("choices")
    @classmethod
    def _check_choices(cls, choices: tuple[Label, ...] | None) -> Any:
        seen = set()
        for choice in choices or ():
            if (key := choice_key(choice)) in seen:
                raise ValueError(f"{choice!r} is listed twice; remove one")
            if key == "":
                raise ValueError("a choice is empty; give it a name")
            seen.add(key)
        return choices

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.range is None and self.choices is None:
            raise ValueError("has no bounds; add `range: [lower, upper]` or `choices: [a, b]`")
        if self.choices and (self.range or self.step or self.scale == "log" or self.type != "real"):
            raise ValueError("`choices` takes no `range`, `step`, `scale` or `type`; remove them")
        return self

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.size,) if isinstance(self.size, int) else self.size or ()

    @property
    def ordered(self) -> bool:
        """Whether its values are numbers. A design holds any other choice as an index."""
        return all(type(choice) in (int, float) for choice in self.choices or ())

    def variable(self, name: str) -> Variable:
        choices = self.choices or ()
        levels = tuple(sorted(map(float, choices))) if self.ordered else ()
        lower, upper = self.range or ((levels[0], levels[-1]) if levels else (0, len(choices) - 1))
        return Variable(
            name,
            float(lower),
            float(upper),
            size=math.prod(self.shape) if self.shape else None,
            log=self.scale == "log",
            integer=self.type == "integer",
            choices=() if self.ordered else tuple(map(str, choices)),
            unit=self.unit,
            step=self.step or 0.0,
            levels=levels,
            shape=self.shape if len(self.shape) > 1 else (),
            given=self.given,
        )

    def declared(self, values: list[float]) -> list[Label]:
        """What a design holds for this variable, in the types that the problem gave."""
        if self.choices and not self.ordered:
            return [self.choices[int(value)] for value in values]
        if self.choices:
            listed = {choice: choice for choice in self.choices}
            return [listed.get(value, value) for value in values]
        whole = self.type == "integer"
        return [int(value) if whole and value % 1 == 0 else value for value in values]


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


class Limit(NamedTuple):
    """One column of G: sign * (output - value), which must not be positive."""

    name: str
    output: str
    sign: int
    value: float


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

    def sides(self, output: str) -> list[Limit]:
        """A band is two limits. As one it would have a kink, which no smooth surrogate follows."""
        sides = [("min", -1, self.min), ("max", 1, self.max)]
        band = self.min is not None and self.max is not None
        return [
            Limit(f"{output} ({side})" if band else output, output, sign, value)
            for side, sign, value in sides
            if value is not None
        ]


class BudgetSpec(Entry):
    evaluations: int = Field(DEFAULT_EVALUATIONS, ge=1, le=MAX_EVALUATIONS)
    batch: int | None = Field(None, ge=1)
