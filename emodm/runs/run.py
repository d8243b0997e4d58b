"""The record of what one optimiser did on one problem."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Protocol

import numpy as np

from emodm.arrays import Array, Indices, Mask
from emodm.runs.fronts import front_rows, scored_rows, succeeded
from emodm.space.codec import Codec

Record = Literal["populations", "evaluations", "summary"]
"""What the rows are: the population at each step, every evaluation, or only the final set."""


class Rows(Protocol):
    """A matrix that may still be on disk. Index its first axis to get an array."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: Any, /) -> Any: ...


@dataclass(frozen=True)
class Checkpoint:
    """The objectives that a method would be scored on, had it stopped after `evaluations`."""

    evaluations: int
    objectives: Array


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """Flat rows of designs, minimised objectives and constraints, each with its `step`."""

    codec: Codec
    designs: Rows
    objectives: Array
    constraints: Array
    step: Indices
    evaluations: int
    record: Record = "evaluations"
    checkpoints: Sequence[Checkpoint] = ()
    conditions: Mapping[str, float | str] = field(default_factory=dict)
    provenance: Mapping[str, Any] = field(default_factory=dict)

    @property
    def X(self) -> Array:
        """The feasible non-dominated designs, in the problem's own units."""
        return np.asarray(self.designs[self.front], dtype=float)

    @property
    def F(self) -> Array:
        """The objectives of `X`, with their signs as declared."""
        return self.objectives[self.front] * self.codec.signs

    @property
    def failed(self) -> Mask:
        return ~succeeded(self.objectives, self.constraints)

    @cached_property
    def front(self) -> Indices:
        """The rows of `X` and `F`. An evolutionary run's come from its last population."""
        rows = np.arange(len(self.step))
        if self.record == "populations":
            rows = rows[self.step == self.step[-1]]
        return rows[front_rows(self.objectives[rows], self.constraints[rows])]

    def summary(self) -> Run:
        """Keep only what scoring needs: the scored points and the checkpoints."""
        rows = self.front[scored_rows(self.objectives[self.front])]
        return replace(
            self,
            designs=np.asarray(self.designs[rows]),
            objectives=self.objectives[rows],
            constraints=self.constraints[rows],
            step=self.step[rows],
            record="summary",
        )

    def __repr__(self) -> str:
        return (
            f"Run({self.evaluations} evaluations, {self.codec.n_var} variables, "
            f"{self.codec.n_obj} objectives, {len(self.front)} designs on the front)"
        )
