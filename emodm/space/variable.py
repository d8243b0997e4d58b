"""What a problem declares: its variables and objectives."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from emodm.arrays import Array


@dataclass(frozen=True)
class Variable:
    """A scalar (`size` is None) or a vector, which is a grid, row by row, if it has a `shape`.

    With a `step` its values are `lower` plus the multiples. With `levels` they are those numbers.
    A choice among names is held as an index into `choices`. `given` names the conditions that have
    one value for each of its cells.
    """

    name: str
    lower: float | tuple[float, ...]
    upper: float | tuple[float, ...]
    size: int | None = None
    log: bool = False
    integer: bool = False
    choices: tuple[str, ...] = ()
    unit: str = ""
    step: float = 0.0
    levels: tuple[float, ...] = ()
    shape: tuple[int, ...] = ()
    given: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return 1 if self.size is None else self.size

    @property
    def mesh(self) -> tuple[int, ...]:
        return self.shape or (self.width,)

    @property
    def columns(self) -> list[str]:
        return [self.name] if self.size is None else [f"{self.name}_{i}" for i in range(self.size)]

    def value(self, cells: Array) -> Any:
        """A design's cells as a name or a number, or for a vector as an array of its shape."""
        typed = cells.astype(int if self.integer or self.choices else float)
        typed = np.take(self.choices, typed) if self.choices else typed
        return typed.item() if self.size is None else typed.reshape(self.shape or -1)

    def shown(self, value: float) -> str:
        return self.choices[int(value)] if self.choices else f"{value:g}"


@dataclass(frozen=True)
class Objective:
    name: str
    maximize: bool = False
    unit: str = ""


def choice_among(name: str, options: Sequence[object]) -> Variable:
    """A choice among Python's objects. Numbers are ordered, and anything else goes by its name."""
    if not _numeric(options):
        return Variable(name, 0.0, len(options) - 1.0, choices=tuple(map(str, options)))
    levels = tuple(sorted(set(option_codes(options))))
    return Variable(name, levels[0], levels[-1], levels=levels)


def option_codes(options: Sequence[Any]) -> list[float]:
    """What a design holds for each option of `choice_among`."""
    return [float(code) for code in (options if _numeric(options) else range(len(options)))]


def _numeric(options: Sequence[object]) -> bool:
    return all(isinstance(o, Real) and not isinstance(o, bool) and isfinite(o) for o in options)
