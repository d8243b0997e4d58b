"""What a problem declares: its variables and objectives."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from emodm.arrays import Array


@dataclass(frozen=True)
class Variable:
    """A scalar (`size` is None) or a vector, which is a grid, row by row, if it has a `shape`.

    With a `step` its values are `lower` plus the multiples. With `levels` they are those numbers.
    A choice among names is held as an index into `choices`.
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

    @property
    def width(self) -> int:
        return 1 if self.size is None else self.size

    @property
    def columns(self) -> list[str]:
        return [self.name] if self.size is None else [f"{self.name}_{i}" for i in range(self.size)]

    def value(self, cells: Array) -> Any:
        """A design's cells as a name or a number, or for a vector as an array of its shape."""
        typed = cells.astype(int) if self.integer or self.choices else cells
        typed = np.array(self.choices)[typed] if self.choices else typed
        return typed.item() if self.size is None else typed.reshape(self.shape or -1)

    def shown(self, value: float) -> str:
        return self.choices[int(value)] if self.choices else f"{value:g}"


@dataclass(frozen=True)
class Objective:
    name: str
    maximize: bool = False
    unit: str = ""
