"""The kinds of value in a config file, each read in the forms that people type."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    model_validator,
)

from emodm.errors import unknown
from emodm.evolution.names import ALGORITHMS, NEEDS_HISTORY, missing_library
from emodm.pipeline.problem_spec import is_file
from emodm.problems.factories import load_factory
from emodm.problems.registry import ALL_SIMULATORS

T = TypeVar("T")


class Dimension(NamedTuple):
    """Numbers of variables. None leaves each problem at its own."""

    train: int | None
    test: int | None


def _dimension(value: object) -> Dimension:
    number = r"\s*([1-9]\d*)(?:\.0*)?\s*"
    if not (match := re.fullmatch(f"(?:{number}(?:->|→))?{number}", str(value))):
        raise ValueError(f"write a dimension as 500, or as 1000->500 to transfer; found {value!r}")
    return Dimension(int(match[1] or match[2]), int(match[2]))


def one_of(kind: str, names: Iterable[str]) -> AfterValidator:
    """Check a built-in name in any letter case, or a `module:factory`."""

    def check(name: str) -> str:
        if kind == "problem" and is_file(name):
            return name
        if ":" in name:
            load_factory(name)
            return name
        if "." in name:
            raise ValueError(f"{name}: write your own {kind} as module:factory, with a colon")
        if name.lower() not in names:
            raise ValueError(unknown(kind, name, names))
        if advice := missing_library(name.lower()):
            raise ValueError(advice)
        return name.lower()

    return AfterValidator(check)


def choice(kind: str, *names: str) -> BeforeValidator:
    def check(name: object) -> str:
        if (found := {n.lower(): n for n in names}.get(str(name).lower())) is None:
            raise ValueError(unknown(kind, name, names))
        return found

    return BeforeValidator(check)


def _number(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"should be a number; found {str(value).lower()}")
    return value


def _not_empty(items: tuple[T, ...]) -> tuple[T, ...]:
    if not items:
        raise ValueError("is empty; list at least one")
    return items


Several = Annotated[
    tuple[T, ...],
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
]
"""A list. A single item needs no brackets."""

OneOrMore = Annotated[Several[T], AfterValidator(_not_empty)]

Size = Annotated[Dimension, PlainValidator(_dimension)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_number)]
TEACHERS = "guided", *(name for name in ALGORITHMS if name not in NEEDS_HISTORY)
Teacher = Annotated[str, one_of("teacher", TEACHERS)]
SIZE_NAMES = dict.fromkeys(size for sizes in ALL_SIMULATORS.values() for size in sizes)
SizeName = Annotated[str, choice("size", *SIZE_NAMES)]
Device = Annotated[Literal["auto", "cpu", "cuda"], choice("device", "auto", "cpu", "cuda")]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Named(Section):
    """A section that may be written as its name alone."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: object) -> object:
        if isinstance(value, dict) and len(value) == 1:
            ((key, text),) = value.items()
            if isinstance(text, str) and Path(f"{key}.py").is_file():
                raise ValueError(f"write {key}:{text} with no space after the colon")
        return {"name": value} if isinstance(value, str) else value
