"""The record of what one optimiser did on one problem."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Protocol

import numpy as np

from emodm.arrays import Array, Indices, Mask
from emodm.runs.failures import SuspectedCode, suspected_codes
from emodm.runs.fronts import front_rows, spread_rows, succeeded
from emodm.space.codec import Codec
from emodm.space.conditions import Conditions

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
    conditions: Conditions = field(default_factory=dict)
    provenance: Mapping[str, Any] = field(default_factory=dict)
    estimates: Array | None = None
    """Where noise is evident, each row's objectives without it. They then choose the front."""

    @property
    def X(self) -> Array:
        """The feasible non-dominated designs, in the problem's own units."""
        return np.asarray(self.designs[self.front], dtype=float)

    @property
    def F(self) -> Array:
        """The observed objectives of `X`, with their signs as declared."""
        return self.objectives[self.front] * self.codec.signs

    @property
    def F_estimated(self) -> Array | None:
        """The objectives of `X` with the noise taken out, or None where no noise is evident."""
        return None if self.estimates is None else self.estimates[self.front] * self.codec.signs

    @property
    def X_named(self) -> list[dict[str, Any]]:
        """`X` as dictionaries by variable, with a choice as its name and an integer as an int."""
        variables, slices = self.codec.variables, self.codec.slices
        return [{v.name: v.value(x[slices[v.name]]) for v in variables} for x in self.X]

    @cached_property
    def failed(self) -> Mask:
        return failed_rows(self.objectives, self.constraints, self.record)

    @cached_property
    def front(self) -> Indices:
        """The rows of `X` and `F`. An evolutionary run's come from its last population."""
        rows = np.arange(len(self.step))
        if self.record == "populations":
            rows = rows[self.step == self.step[-1:]]
        F = self.objectives if self.estimates is None else self.estimates
        return rows[front_rows(F[rows], self.constraints[rows], ~self.failed[rows])]

    @cached_property
    def suspected_codes(self) -> list[tuple[str, SuspectedCode]]:
        """Repeated far-off values, such as -9999, with their outputs' names. They count as real."""
        if self.record != "evaluations":  # Populations repeat their survivors.
            return []
        names = [*(objective.name for objective in self.codec.objectives), *self.codec.constraints]
        Y = np.hstack([self.objectives * self.codec.signs, self.constraints])
        # A constraint that always holds decides nothing, whatever its values.
        idle = np.r_[np.zeros(self.codec.n_obj, dtype=bool), ~(self.constraints > 0).any(axis=0)]
        return [(names[code.column], code) for code in suspected_codes(Y) if not idle[code.column]]

    def summary(self) -> Run:
        """Keep only what scoring needs: the scored points and the checkpoints."""
        rows = self.front[spread_rows(self.objectives[self.front])]
        return replace(
            self,
            designs=np.asarray(self.designs[rows]),
            objectives=self.objectives[rows],
            constraints=self.constraints[rows],
            step=self.step[rows],
            record="summary",
            estimates=None if self.estimates is None else self.estimates[rows],
        )

    def __repr__(self) -> str:
        doubts = "".join(f"; {code.finding(name)}" for name, code in self.suspected_codes)
        return (
            f"Run({self.evaluations} evaluations, {self.codec.n_var} variables, "
            f"{self.codec.n_obj} objectives, {len(self.front)} designs on the front"
            f"{'' if self.estimates is None else ', chosen by estimates'}{doubts})"
        )


def failed_rows(F: Array, G: Array, record: Record) -> Mask:
    """A summary's rows were judged among all of their run's. Alone, a huge one could mislead."""
    if record == "summary":
        return np.asarray(~np.isfinite(np.hstack([F, G])).all(axis=1))
    return ~succeeded(F, G)
