"""What a design must meet: the problem's constraints, and conditions such as 'stiffness >= 40'."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emodm.arrays import Array
from emodm.errors import EmodmError, unknown
from emodm.numerals import typed_number
from emodm.study.findings import Findings
from emodm.text import name_key

_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_CONDITION = re.compile(rf"\s*([^<>=!]+?)\s*({'|'.join(_COMPARISONS)})\s*([^<>=]+?)\s*")


@dataclass(frozen=True)
class Column:
    """An output or a variable in every row of the findings. A choice is an index into `labels`."""

    name: str
    values: Array
    labels: tuple[str, ...] = ()

    def shown(self, value: float) -> str:
        if np.isnan(value):
            return "not known"
        return self.labels[int(value)] if self.labels else f"{value:g}"


@dataclass(frozen=True)
class Requirement:
    column: Column
    sign: str
    limit: float

    def shortfall(self) -> Array:
        """0 where it is met; elsewhere above 0, as a share of the limit."""
        values = self.column.values
        known = np.isfinite(values)
        scale = abs(self.limit) or (known.any() and float(np.ptp(values[known]))) or 1.0
        gap = np.where(known & (not self.column.labels), np.abs(values - self.limit) / scale, 1.0)
        return np.where(known & _COMPARISONS[self.sign](values, self.limit), 0.0, gap + 1e-12)

    def miss(self, row: int) -> str:
        value, limit = map(self.column.shown, (self.column.values[row], self.limit))
        return f"{self.column.name} is {value}, and should be {self.sign} {limit}"


def constraints(found: Findings) -> list[Requirement]:
    outputs = dict(zip(found.spec.outputs, found.Y.T, strict=True))
    return [
        Requirement(Column(name, outputs[name]), sign, limit)
        for name, constraint in found.spec.constraints.items()
        for sign, limit in [(">=", constraint.min), ("<=", constraint.max)]
        if limit is not None
    ]


def conditions(found: Findings, where: str | Sequence[str]) -> list[Requirement]:
    texts = [where] if isinstance(where, str) else where
    clauses = [part for text in texts for part in re.split(r"\s+and\s+", text, flags=re.I)]
    return [_condition(found, clause) for clause in clauses]


def misses(requirements: Sequence[Requirement], row: int) -> tuple[str, ...]:
    return tuple(r.miss(row) for r in requirements if r.shortfall()[row])


def named_column(found: Findings, typed: str) -> Column:
    codec, outputs = found.codec, list(found.spec.outputs)
    name = known_name("name", typed, [*outputs, *codec.slices, *codec.columns, *found.extras])
    if cells := {v.name: v.columns for v in codec.variables if v.size}.get(name):
        raise EmodmError(f"{name} is a vector; name one of {cells[0]} to {cells[-1]}")
    if name in outputs:
        return Column(name, found.Y[:, outputs.index(name)])
    if name in found.extras:
        return extra_column(name, found.extras[name])
    column = codec.columns.index(name)
    return Column(name, found.X[:, column], codec.variable_at(column).choices)


def extra_column(name: str, cells: NDArray[Any]) -> Column:
    """An output that the problem does not declare. Words are treated as choices."""
    if cells.dtype != object:
        return Column(name, cells)
    labels, places = np.unique(cells.astype(str), return_inverse=True)
    return Column(name, np.where(cells == "", np.nan, places), tuple(labels.tolist()))


def known_name(kind: str, typed: str, names: Sequence[str]) -> str:
    if typed in names:
        return typed
    if (name := {name_key(name): name for name in names}.get(name_key(typed))) is None:
        raise EmodmError(unknown(kind, typed, names))
    return name


def _condition(found: Findings, clause: str) -> Requirement:
    if not (parts := _CONDITION.fullmatch(clause)):
        raise EmodmError(f"cannot read the condition {clause!r}; write it as 'stiffness >= 40'")
    column, sign = named_column(found, parts[1]), parts[2]
    if column.labels:
        if sign not in ("=", "==", "!="):
            raise EmodmError(f"{clause!r}: {column.name} is a choice; compare it with == or !=")
        choice = known_name("choice", parts[3].strip("'\""), column.labels)
        return Requirement(column, sign, column.labels.index(choice))
    if (number := typed_number(parts[3])) is None:
        raise EmodmError(f"{clause!r}: write the limit as a plain number, such as 1200.5")
    return Requirement(column, sign, number)
