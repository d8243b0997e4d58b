"""What is known before a batch: the rows that matter, and a forecast fitted to them."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from emodm.arrays import Array, Indices
from emodm.samplers.guided.evidence import Evidence
from emodm.samplers.guided.fitting import Fitter, Rows
from emodm.samplers.guided.forecast import Forecast
from emodm.samplers.guided.frame import Frame, front_of, lag
from emodm.samplers.guided.gaps import find_gaps, gap_costs
from emodm.samplers.guided.history import History
from emodm.samplers.guided.sources import Source
from emodm.space.codec import Codec
from emodm.space.modes import Modes

FITTED_ROWS, LATEST_ROWS = 700, 200
"""The forecast is fitted to the latest rows and the best others: a batch's time stays flat."""

MOST_CONSTRAINTS = 10
"""More are modelled as this many groups, each by its worst member."""


@dataclass(frozen=True)
class Scene:
    codec: Codec
    history: History | None
    forecast: Forecast
    modes: Modes
    attention: Array  # [d], sums to 1
    roughness: float  # from 0, where smooth shapes are all that matters, to 1
    error: float  # the forecast's typical error on the latest rows, less noise, in the frame
    U: Array  # the fitted rows
    observed: Array  # their outcomes
    believed: Array  # the same, without noise
    every_outcome: Array  # of all successful rows, in order
    sources: Indices  # of the same rows
    blind: Array  # the outcomes of the first blind designs

    def frame(self, Y: Array) -> Frame:
        return Frame.around(Y, self.blind)


def survey(evidence: Evidence, sources: Indices, fitter: Fitter, rng: np.random.Generator) -> Scene:
    """`sources` says where each row of the evidence came from."""
    rows, codec = np.flatnonzero(evidence.succeeded), fitter.codec
    F, G, sources = evidence.F[rows], _grouped(evidence.G[rows]), sources[rows]
    is_blind = sources == Source.BLIND
    blind = np.argsort(~is_blind, kind="stable")[: np.clip(is_blind.sum(), 4, 100)]

    def outcomes(units: Array) -> Array:
        return np.column_stack([F, (G / units).clip(0).sum(axis=1)])

    # A constraint's unit is what it varies by while the objectives vary by their spans.
    units = _spread(G[-LATEST_ROWS:])
    frame = Frame.around(Y := outcomes(units), Y[blind])
    units /= (_spread(F[-LATEST_ROWS:]) / frame.span)[np.ptp(F, axis=0) > 0].max(initial=0.1)
    Y = outcomes(units)

    kept, remoteness = _rows_that_matter(Y, frame, rng)
    fitted = Rows(evidence.designs(rows[kept]), F[kept], G[kept], remoteness)
    forecast, modes, attention = fitter.fit(fitted, units, frame, evidence)
    best = fitted.U[np.argsort(remoteness)[:50]]
    denoised = forecast.outputs.denoised()[:, : codec.n_obj]
    errors = np.abs(forecast.outputs.held_out()[:, : codec.n_obj] - denoised) / frame.span
    return Scene(
        codec,
        fitter.history,
        forecast,
        modes,
        attention,
        forecast.roughness(best.mean(axis=0), modes),
        float(np.median(errors[-LATEST_ROWS:])),
        fitted.U,
        observed=Y[kept],
        believed=np.column_stack([denoised, Y[kept, -1]]),
        every_outcome=Y,
        sources=sources,
        blind=Y[blind],
    )


def _grouped(G: Array) -> Array:
    if G.shape[1] <= MOST_CONSTRAINTS:
        return G
    groups = np.array_split(G / _spread(G[:100]), MOST_CONSTRAINTS, axis=1)
    return np.column_stack([group.max(axis=1) for group in groups])


def _spread(values: Array) -> Array:
    """How much each column varies, ignoring outliers where it can; 1 for a constant."""
    distance = np.abs(values - np.median(values, axis=0))
    typical, mean = np.median(distance, axis=0), distance.mean(axis=0)
    return np.asarray(np.where(typical > 0, typical, np.where(mean > 0, mean, 1.0)))


def _rows_that_matter(Y: Array, frame: Frame, rng: np.random.Generator) -> tuple[Indices, Array]:
    """The rows to fit, and the remoteness of each from the front or from a gap in it."""
    Z = frame(Y)
    behind = np.abs(lag(frame.soft(Y), front_of(Z)))
    behind[np.argsort(gap_costs(Z, find_gaps(Z, rng)), axis=1)[:, :5]] *= 0.01
    older = np.argsort(behind[:-LATEST_ROWS], kind="stable")[: FITTED_ROWS - LATEST_ROWS]
    kept = np.r_[np.sort(older), np.arange(len(Y))[-LATEST_ROWS:]]
    return kept, (rankdata(behind[kept], "min") - 1) / len(kept)
