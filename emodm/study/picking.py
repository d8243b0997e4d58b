"""Choosing one design from a study."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from emodm.arrays import Array, Indices, unit_box
from emodm.errors import EmodmError, require_whole
from emodm.runs.fronts import front_rows
from emodm.study.findings import Findings
from emodm.study.problem_file import ProblemSpec
from emodm.study.requirements import conditions, constraints, known_name, misses, named_column
from emodm.study.tolerances import Builds, Robustness, Tolerances

Weights = Mapping[str, float] | Sequence[float]

LEAST_BULGE = 0.02
"""A front that stands out less than this from a flat one has no knee."""

KNEE, MIDDLE, ONLY = "the knee", "no knee stands out, so the middle", "the only design"


@dataclass(frozen=True)
class Rule:
    """How to choose among the designs that meet `where`. With no other field, the knee."""

    minimize: str | None = None
    maximize: str | None = None
    where: str | Sequence[str] = ()
    topsis: Weights | None = None
    vikor: Weights | None = None
    id: int | None = None

    def __post_init__(self) -> None:
        rules = self.minimize, self.maximize, self.topsis, self.vikor, self.id
        if sum(rule is not None for rule in rules) > 1:
            raise EmodmError("give only one of minimize, maximize, topsis, vikor and id")


@dataclass(frozen=True)
class Pick:
    """An evaluated design. It breaks a condition or a constraint if there are `misses`."""

    id: int
    reason: str
    design: dict[str, Any]
    """The variables and conditions, as the simulator reads them."""
    outputs: dict[str, float]
    misses: tuple[str, ...] = ()
    estimates: dict[str, float] = field(default_factory=dict)
    """Each noisy objective without its noise. `outputs` are as observed."""
    pressed: tuple[str, ...] = ()
    """A sentence for each bound that the front presses on."""
    robustness: Robustness | None = None
    """Predictions under the tolerances, if any were given."""


def pick(found: Findings, rule: Rule, tolerances: Tolerances | None = None) -> Pick:
    spec, rows = found.spec, np.flatnonzero(found.succeeded & found.allowed)
    requirements = [*conditions(found, rule.where), *constraints(found)]
    shortfall = sum((r.shortfall() for r in requirements), np.zeros(len(found.ids)))[rows]
    if rule.id is not None:
        row, reason = row_of(found, rule.id), "chosen by its id"
    elif not len(rows):
        lacking = "design that the problem allows" if found.succeeded.any() else "evaluation"
        raise EmodmError(f"{found.journal.path}: no {lacking} has succeeded yet")
    elif shortfall.all():
        row, reason = rows[shortfall.argmin()], "the nearest miss: no design meets every condition"
    elif rule.minimize or rule.maximize:
        row, reason = _extreme(found, rows[shortfall == 0], rule)
    else:
        allowed = rows[shortfall == 0]
        front = allowed[front_rows(found.F_judged[allowed])]
        best, how = _compromise(found.F_judged[front], spec, rule)
        row, reason = front[best], f"{how} of a front of {len(front)}"
    outside = found.journal.outside.get(int(found.ids[row]))
    return Pick(
        int(found.ids[row]),
        reason,
        found.simulator_input(row),
        dict(zip(spec.outputs, found.Y[row].tolist(), strict=True)),
        (*misses(requirements, row), *filter(None, [outside])),
        {name: float(values[row]) for name, values in estimates(found).items()},
        tuple(found.pressed),
        _robustness(found, row, tolerances) if tolerances else None,
    )


def knee(F: Array) -> tuple[int, str]:
    """The row of a front that bulges furthest towards the ideal point, in scaled objectives.

    On a flat or hollow front that would be an end, so there it is the row with the least worst.
    """
    Z = unit_box(F)
    total = Z.sum(axis=1)
    if total.min() < total[Z.argmin(axis=0)].min() - LEAST_BULGE:
        return int(total.argmin()), KNEE
    return int(np.lexsort([total, Z.max(axis=1)])[0]), MIDDLE


def row_of(found: Findings, number: int) -> int:
    """The row of a design that has succeeded."""
    require_whole("id", number, 1, max(len(found.journal), 1))
    if failure := found.failures.get(number):
        raise EmodmError(f"design {number} failed: {failure}")
    if number not in found.ids:
        raise EmodmError(f"design {number} has no result yet")
    return int(found.ids.searchsorted(number))


def estimates(found: Findings) -> dict[str, Array]:
    """Each objective in which noise is evident, without that noise."""
    columns = () if found.estimates is None else found.estimates.T
    return {
        name: column
        for name, column, observed in zip(found.spec.objectives, columns, found.Y.T, strict=False)
        if (column != observed)[found.succeeded].any()
    }


def _robustness(found: Findings, row: int, tolerances: Tolerances) -> Robustness:
    from emodm.study.prediction import Predictor

    builds = Builds.around(found, row, tolerances)  # A mistake is reported before the slow fit.
    return builds.predicted(Predictor(found))


def _extreme(found: Findings, allowed: Indices, rule: Rule) -> tuple[int, str]:
    """Of designs that tie, the best in the objectives."""
    column = named_column(found, rule.minimize or rule.maximize or "")
    name, end = column.name, "least" if rule.minimize else "greatest"
    if column.labels:
        raise EmodmError(f"{name} is a choice; select it, as in '{name} = {column.labels[0]}'")
    values = estimates(found).get(name, column.values)[allowed]
    if np.isnan(values).all():
        raise EmodmError(f"no design that qualifies has a value of {name}")
    order = np.lexsort([*found.F_judged[allowed].T[::-1], values if rule.minimize else -values])
    estimated = "estimated " * (name in estimates(found))
    return int(allowed[order[0]]), f"the {end} {estimated}{name} of {len(allowed)} that qualify"


def _compromise(F: Array, spec: ProblemSpec, rule: Rule) -> tuple[int, str]:
    weights = rule.vikor if rule.topsis is None else rule.topsis
    if weights is None:
        return knee(F) if len(F) > 1 else (0, ONLY)
    from emodm import ranking

    names = list(spec.objectives)
    if isinstance(weights, Mapping):
        given = {known_name("objective", name, names): weight for name, weight in weights.items()}
        if missing := [name for name in names if name not in given]:
            raise EmodmError(f"no weight for {', '.join(missing)}; give 0 to leave one out")
        weights = [given[name] for name in names]
    method, signs = ranking.vikor if rule.topsis is None else ranking.topsis, spec.codec.signs
    best = method(F * signs, weights=weights, maximize=(signs < 0).tolist()).order[0]
    return int(best), f"the best by {'VIKOR' if rule.topsis is None else 'TOPSIS'}"
