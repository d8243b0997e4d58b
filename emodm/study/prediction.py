"""A regression of every output on a study's results, with calibrated intervals.

The intervals are cross-conformal: the regression's own are stretched until they hold 90% of the
results near the front, each predicted by a fit that never saw it. Shapes are [designs, outputs].
"""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from emodm.arrays import Array, Indices, unit_box
from emodm.errors import EmodmError
from emodm.samplers.guided.estimates import Regression
from emodm.space.codec import Codec
from emodm.study.design_tables import typed_table
from emodm.study.edits import unplaced
from emodm.study.findings import Findings
from emodm.study.result_tables import Source, read_designs
from emodm.study.wording import counted
from emodm.tables import source_of

logger = logging.getLogger(__name__)

COVERAGE = 0.9
NORMAL_DEVIATIONS = 1.645
"""The half-width of a normal distribution's central 90%."""

FEWEST_RESULTS = 10
"""Fewer held-out errors have no 90% quantile."""

MOST_RESULTS = 600
"""The fit is cubic in these. A larger study gives those near its front and a spread of the rest."""

NEAR_SHARE, FEWEST_NEAR = 0.5, 40
"""The results that count as near the front: enough for a steady 90% quantile."""

FOLDS = 5
"""Each is a fit of its own. Leaving one out of a single fit is too hopeful, since the length
scales and the attention have seen that result."""

SCORES = np.sinh(np.linspace(-3.5, 3.5, 57))
"""The normal scores between which that of a result is interpolated."""

GOOD, POOR = 0.9, 0.5
"""Held-out R² from which a model is called good, and below which it explains nothing."""


@dataclass(frozen=True)
class HeldOut:
    """Each of some `rows` of a study, as observed and as predicted without its own result."""

    rows: Indices
    observed: Array
    predicted: Array

    @property
    def r2(self) -> Array:
        """The share of the variance that is predicted. NaN for an output that never varies."""
        variance = np.where(np.ptp(self.observed, axis=0) > 0, self.observed.var(axis=0), np.nan)
        return np.asarray(1 - np.mean((self.predicted - self.observed) ** 2, axis=0) / variance)

    @property
    def error(self) -> Array:
        return np.asarray(np.median(np.abs(self.predicted - self.observed), axis=0))


class Predictor:
    """`held_out` covers the results that were fitted, and `near` those of them near the front."""

    def __init__(self, found: Findings) -> None:
        self.found, self.names = found, list(found.spec.outputs)
        rows = _nearest_first(found)
        if len(rows) < FEWEST_RESULTS:
            raise EmodmError(
                f"{found.journal.path}: predictions need {FEWEST_RESULTS} results, "
                f"and there are {len(rows)}; evaluate more designs first"
            )
        if len(rows) > MOST_RESULTS:
            half = MOST_RESULTS // 2
            rows = rows[np.r_[:half, np.linspace(half, len(rows) - 1, half).astype(int)]]
        Y, near = found.Y[rows], slice(max(FEWEST_NEAR, int(NEAR_SHARE * len(rows))))
        codec, X = found.spec.codec, found.journal.designs(found.ids[rows])
        self._regression = Regression.fit(codec, X, Y)
        predicted, scores = _cross_validated(codec, X, Y)
        self.held_out = HeldOut(rows, Y, predicted)
        self.near = HeldOut(rows[near], Y[near], predicted[near])
        self._deviations = np.quantile(np.abs(scores[near]), COVERAGE, axis=0)
        fits = zip(self.names, self.held_out.r2.tolist(), strict=True)
        self.poor = {name: r2 for name, r2 in fits if r2 < POOR}

    def centre(self, X: Array) -> Array:
        return self._regression.mean(X)

    def interval(self, X: Array) -> tuple[Array, Array, Array]:
        """The low end, the prediction and the high end."""
        k = np.arange(len(self.names))
        ends = self._regression.quantiles(X, (*-self._deviations, 0.0, *self._deviations))
        return ends[k, :, k].T, ends[len(k)], ends[len(k) + 1 + k, :, k].T

    @staticmethod
    def variance(low: Array, high: Array) -> Array:
        """That of a normal distribution with these 90% intervals."""
        return ((high - low) / (2 * NORMAL_DEVIATIONS)) ** 2

    def accuracy(self) -> pd.DataFrame:
        r2 = self.held_out.r2
        verdicts = np.select(
            [np.isnan(r2), r2 >= GOOD, r2 >= POOR], ["constant", "good", "rough"], "poor"
        )
        columns = {
            "r2": r2,
            "error": self.held_out.error,
            "r2_near_front": self.near.r2,
            "error_near_front": self.near.error,
            "verdict": verdicts,
        }
        return pd.DataFrame(columns, pd.Index(self.names, name="output"))


def predict(found: Findings, designs: Source, *, labelled: bool = False) -> pd.DataFrame:
    """See `Study.predict`. A `labelled` table also has the designs, and says what it is."""
    spec, codec = found.spec, found.spec.codec
    given, X = read_designs(spec, designs)
    for row, column in np.argwhere(unplaced(X, codec)):
        raise EmodmError(
            f"{source_of(given)}: row {given.index[row]}, {codec.columns[column]}: no design of "
            f"this study can have a value like {X[row, column]:g}; mend it, or remove the row"
        )
    predictor = Predictor(found)
    low, centre, high = predictor.interval(X)
    found.warn()
    for name, r2 in predictor.poor.items():
        logger.warning("%s is predicted poorly (held-out R² %.2f).", name, r2)
    if outside := int(((codec.lower > X) | (codec.upper < X)).any(axis=1).sum()):
        count = counted(outside, "design")
        logger.warning("Outside the bounds, where the intervals may not hold: %s.", count)
    names = [name + end for name in spec.outputs for end in ("", "_low", "_high")]
    values = np.stack([centre, low, high], axis=2).reshape(len(X), len(names))
    table = pd.DataFrame(values, given.index, pd.Index(names, name="predicted"))
    if not labelled:
        return table
    own = given.loc[:, ~given.columns.isin([*codec.columns, *names, "basis"])]
    typed = typed_table(spec, np.arange(len(X)), X, {"basis": "predicted"})
    return pd.concat([part.reset_index(drop=True) for part in (own, typed, table)], axis=1)


def _nearest_first(found: Findings) -> Indices:
    """The rows that can be learnt from, by their objectives' distance to the front."""
    rows = np.flatnonzero(found.succeeded & found.learnable)
    if not len(found.front):
        return rows[np.argsort(found.G[rows].clip(min=0).sum(axis=1), kind="stable")]
    front = found.F_judged[found.front]
    box = front if np.ptp(front, axis=0).all() else found.F_judged[rows]
    distances = KDTree(unit_box(front, box)).query(unit_box(found.F_judged[rows], box))[0]
    return rows[np.argsort(distances, kind="stable")]


def _cross_validated(codec: Codec, X: Array, Y: Array) -> tuple[Array, Array]:
    """Each result as the other folds predict it, and its normal score under that prediction."""
    predicted, scores = np.empty((2, *Y.shape))
    for fold in range(FOLDS):
        own = np.arange(len(X)) % FOLDS == fold
        ladder = Regression.fit(codec, X[~own], Y[~own]).quantiles(X[own], tuple(SCORES))
        predicted[own] = ladder[len(SCORES) // 2]
        rungs = ladder.reshape(len(SCORES), -1).T
        pairs = zip(Y[own].ravel(), rungs, strict=True)
        scores[own] = np.reshape([np.interp(y, r, SCORES) for y, r in pairs], Y[own].shape)
    return predicted, scores
