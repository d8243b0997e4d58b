"""Choosing one design from a study."""

import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from emodm.arrays import Array, Indices, unit_box
from emodm.errors import EmodmError, unknown
from emodm.numerals import typed_number
from emodm.runs.fronts import front_rows
from emodm.study.journal import Journal
from emodm.study.problem_file import ProblemSpec
from emodm.text import name_key

Weights = Mapping[str, float] | Sequence[float]

LEAST_BULGE = 0.02
"""A front that stands out less than this from a flat one has no knee."""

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
class Pick:
    """An evaluated design. It is only the nearest miss if there are `misses`."""

    id: int
    reason: str
    design: dict[str, Any]
    """The variables and conditions, as the simulator reads them."""
    outputs: dict[str, float]
    misses: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Requirement:
    name: str
    sign: str
    limit: float
    values: Array
    labels: tuple[str, ...] = ()

    def shortfall(self) -> Array:
        """0 where it is met; elsewhere above 0, as a share of the limit."""
        scale = abs(self.limit) or float(np.ptp(self.values)) or 1.0
        gap = np.ones_like(self.values) if self.labels else np.abs(self.values - self.limit) / scale
        return np.where(_COMPARISONS[self.sign](self.values, self.limit), 0.0, gap + 1e-12)

    def miss(self, row: int) -> str:
        pair = self.values[row], self.limit
        value, limit = (self.labels[int(v)] if self.labels else f"{v:g}" for v in pair)
        return f"{self.name} is {value}, and should be {self.sign} {limit}"


def pick(
    journal: Journal,
    *,
    minimize: str | None = None,
    maximize: str | None = None,
    where: str | Sequence[str] = (),
    topsis: Weights | None = None,
    vikor: Weights | None = None,
) -> Pick:
    """See `Study.pick`."""
    if sum(rule is not None for rule in (minimize, maximize, topsis, vikor)) > 1:
        raise EmodmError("give only one of minimize, maximize, topsis and vikor")
    spec, Y = journal.spec, journal.outputs()
    ids = np.flatnonzero(np.isfinite(Y).all(axis=1)) + 1
    if not len(ids):
        raise EmodmError(f"{journal.path}: no evaluation has succeeded yet")
    Y = Y[ids - 1]
    requirements = _requirements([where] if isinstance(where, str) else where, journal, ids, Y)
    shortfall = sum((r.shortfall() for r in requirements), np.zeros(len(ids)))
    allowed, F = np.flatnonzero(shortfall == 0), spec.minimised(Y)[0]
    goal = _column(minimize or maximize or "", journal, ids, Y) if minimize or maximize else None
    if not len(allowed):
        row, reason = int(shortfall.argmin()), "the nearest miss: no design meets every condition"
    elif goal:
        name, values, labels = goal
        if labels:
            raise EmodmError(f"{name} is a choice; select it, as in '{name} = {labels[0]}'")
        order = np.lexsort([*F[allowed].T[::-1], values[allowed] * (1 if minimize else -1)])
        row = allowed[order[0]]
        reason = f"the {'least' if minimize else 'greatest'} {name} of {len(allowed)} that qualify"
    else:
        front = allowed[front_rows(F[allowed])]
        best, rule = _compromise(F[front], spec, topsis, vikor)
        row, reason = front[best], f"{rule} of a front of {len(front)}"
    return Pick(
        int(ids[row]),
        reason,
        spec.simulator_input(journal.designs(ids[[row]])[0]),
        dict(zip(spec.outputs, Y[row].tolist(), strict=True)),
        tuple(r.miss(row) for r in requirements if r.shortfall()[row]),
    )


def knee(F: Array) -> tuple[int, str]:
    """The row of a front that bulges furthest towards the ideal point, in scaled objectives.

    On a flat or hollow front that would be an end, so there it is the row with the least worst.
    """
    Z = unit_box(F)
    total = Z.sum(axis=1)
    if total.min() < total[Z.argmin(axis=0)].min() - LEAST_BULGE:
        return int(total.argmin()), "the knee"
    return int(np.lexsort([total, Z.max(axis=1)])[0]), "no knee stands out, so the middle"


def _compromise(
    F: Array, spec: ProblemSpec, topsis: Weights | None, vikor: Weights | None
) -> tuple[int, str]:
    weights = vikor if topsis is None else topsis
    if weights is None and len(F) == 1:
        return 0, "the only design"
    if weights is None:
        return knee(F)
    from emodm import ranking

    names = list(spec.objectives)
    if isinstance(weights, Mapping):
        given = {_known("objective", name, names): weight for name, weight in weights.items()}
        if missing := [name for name in names if name not in given]:
            raise EmodmError(f"no weight for {', '.join(missing)}; give 0 to leave one out")
        weights = [given[name] for name in names]
    method, signs = ranking.vikor if topsis is None else ranking.topsis, spec.codec.signs
    best = method(F * signs, weights=weights, maximize=(signs < 0).tolist()).order[0]
    return int(best), f"the best by {'VIKOR' if topsis is None else 'TOPSIS'}"


def _requirements(
    where: Sequence[str], journal: Journal, ids: Indices, Y: Array
) -> list[_Requirement]:
    """The user's conditions, and then the problem's constraints."""
    clauses = [part for text in where for part in re.split(r"\s+and\s+", text)]
    requirements = [_requirement(clause, journal, ids, Y) for clause in clauses]
    for name, constraint in journal.spec.constraints.items():
        values = Y[:, list(journal.spec.outputs).index(name)]
        for sign, limit in [(">=", constraint.min), ("<=", constraint.max)]:
            if limit is not None:
                requirements.append(_Requirement(name, sign, limit, values))
    return requirements


def _requirement(clause: str, journal: Journal, ids: Indices, Y: Array) -> _Requirement:
    if not (parts := _CONDITION.fullmatch(clause)):
        raise EmodmError(f"cannot read the condition {clause!r}; write it as 'stiffness >= 40'")
    (name, values, labels), sign = _column(parts[1], journal, ids, Y), parts[2]
    if labels:
        if sign not in ("=", "==", "!="):
            raise EmodmError(f"{clause!r}: {name} is a choice; compare it with == or !=")
        limit = labels.index(_known("choice", parts[3].strip("'\""), labels))
        return _Requirement(name, sign, limit, values, labels)
    if (number := typed_number(parts[3])) is None:
        raise EmodmError(f"{clause!r}: write the limit as a plain number, such as 1200.5")
    return _Requirement(name, sign, number, values)


def _column(
    typed: str, journal: Journal, ids: Indices, Y: Array
) -> tuple[str, Array, tuple[str, ...]]:
    """The name, values and choices of an output or a variable."""
    outputs, codec = list(journal.spec.outputs), journal.spec.codec
    vectors = {v.name: v.columns for v in codec.variables if v.size}
    name = _known("name", typed, [*outputs, *codec.slices, *codec.columns])
    if cells := vectors.get(name):
        raise EmodmError(f"{name} is a vector; name one of {cells[0]} to {cells[-1]}")
    if name in outputs:
        return name, Y[:, outputs.index(name)], ()
    column = codec.columns.index(name)
    return name, journal.designs(ids)[:, column].copy(), codec.variable_at(column).choices


def _known(kind: str, typed: str, names: Sequence[str]) -> str:
    if (name := {name_key(name): name for name in names}.get(name_key(typed))) is None:
        raise EmodmError(unknown(kind, typed, names))
    return name
