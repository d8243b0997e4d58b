"""How one evaluated design is predicted to fare when it is built within tolerances."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.numerals import typed_number
from emodm.study.findings import Findings
from emodm.study.problem_file import ProblemSpec
from emodm.study.requirements import known_name

if TYPE_CHECKING:
    from emodm.study.prediction import Predictor

Tolerances = Mapping[str, float | str]
"""By variable or cell: a half-width in its own unit, or a text such as "5%" of its value."""

BUILDS = 2000
"""Random builds, which give a share to about one point in a hundred."""


@dataclass(frozen=True)
class Robustness:
    """Predictions for builds whose values are uniform and independent within the tolerances."""

    tolerances: str
    ranges: dict[str, tuple[float, float]]
    """For each output, the central 90% of the builds."""
    within: dict[str, float]
    """For each constraint, the share of the builds that meet it."""
    feasible: float
    """The share that meet all of them."""
    poor: tuple[str, ...] = ()
    """Outputs that the model predicts poorly."""

    def __str__(self) -> str:
        lines = [f"Predicted, not simulated, for 90% of builds with {self.tolerances}:"]
        for name, (low, high) in self.ranges.items():
            share = f"; {self.within[name]:.0%} within its limit" if name in self.within else ""
            doubt = " (predicted poorly)" * (name in self.poor)
            lines.append(f"  {name} = {low:.5g} to {high:.5g}{share}{doubt}")
        if len(self.within) > 1:
            lines.append(f"  {self.feasible:.0%} meet every constraint")
        return "\n".join(lines)


@dataclass(frozen=True)
class Builds:
    """The design in a `row` of the findings, and then random builds of it, as X."""

    row: int
    X: Array
    tolerances: str

    @staticmethod
    def around(found: Findings, row: int, tolerances: Tolerances) -> Builds:
        x = found.journal.designs(found.ids[[row]])[0]
        if not found.learnable[row]:
            raise EmodmError(f"design {found.ids[row]} has a value that the problem no longer has")
        widths, words = _half_widths(found.spec, x, tolerances)
        errors = np.random.default_rng(0).uniform(-1, 1, (1 + BUILDS, len(x)))
        errors[0] = 0
        return Builds(row, x + widths * errors, words)

    def predicted(self, predictor: Predictor) -> Robustness:
        """The design's own result, plus the predicted change and the doubt about that change."""
        found = predictor.found
        spec, own = found.spec, found.Y[self.row].copy()
        if found.estimates is not None:
            own[: spec.codec.n_obj] = found.estimates[self.row]
        low, centre, high = predictor.interval(self.X)
        variance = predictor.variance(low, high)
        doubt = np.sqrt((variance[1:] - variance[0]).clip(min=0))
        Y = np.random.default_rng(1).normal(own + (centre[1:] - centre[0]), doubt)
        _, G = spec.minimised(Y)
        ends = np.quantile(Y, [0.05, 0.95], axis=0).T.tolist()
        return Robustness(
            self.tolerances,
            {name: (first, last) for name, (first, last) in zip(spec.outputs, ends, strict=True)},
            {name: float((~rows).mean()) for name, rows in spec.broken(G).items()},
            float((G <= 0).all(axis=1).mean()),
            tuple(predictor.poor),
        )


def _half_widths(spec: ProblemSpec, x: Array, tolerances: Tolerances) -> tuple[Array, str]:
    """How far each column of the design x may be off, and the same in words."""
    codec, widths, words = spec.codec, np.zeros(len(x)), []
    places = {name: slice(i, i + 1) for i, name in enumerate(codec.columns)} | codec.slices
    named = {known_name("variable", name, list(places)): v for name, v in tolerances.items()}
    # A cell's own tolerance replaces that of its vector.
    for name in sorted(named, key=lambda name: name not in codec.slices):
        cells, text = places[name], str(named[name]).strip().removeprefix("±")
        if codec.categorical[cells].any():
            raise EmodmError(f"{name} is a choice, which has no tolerance; leave it out")
        if codec.fixed[cells].any():
            raise EmodmError(f"{name} is the same in every design, so its effect is not known")
        size, relative = typed_number(text.removesuffix("%")), text.endswith("%")
        if size is None or not 0 <= size < math.inf:
            raise EmodmError(f"{name}: write a tolerance as 0.1 or as 5%, not {named[name]!r}")
        widths[cells] = size * np.abs(x[cells]) / 100 if relative else size
        if codec.variable_at(cells.start).log and (widths[cells] >= x[cells]).any():
            raise EmodmError(f"{name}: a tolerance of {text} reaches 0 on a log scale; lower it")
        unit = "%" if relative else f" {spec.units.get(name, '')}".rstrip()
        words.append(f"{name} ± {size:g}{unit}")
    return widths, ", ".join(words)
