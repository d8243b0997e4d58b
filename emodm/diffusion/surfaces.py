"""Response surfaces of past problems: each objective as a quadratic.

Related problems differ in where their optima lie far more than in how their objectives curve.
Curvature takes hundreds of evaluations to learn; given it, the rest takes a few dozen.

With o a design's offset from the centre, and z = (a few coordinates of o, CONSTANT), a surface is

    z'Qz + mean(line * o + parabola * o^2)

The line and the parabola, its profile, have one entry for each variable.

Shapes: n rows, d variables, r coordinates, s surfaces.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import block_diag
from scipy.stats import rankdata

from emodm.arrays import Array, Indices
from emodm.runs.run import Run
from emodm.space.codec import Codec
from emodm.space.layout import carry
from emodm.space.modes import Modes

COORDINATES, FROM_HISTORY = 44, 12
"""A full quadratic in this many takes about 1000 rows to fit. Some are the history's own."""

CONSTANT = 0.2
"""As large as a typical design's coordinates, which puts slope and curvature on a par."""

MOST_SURFACES = 24
"""Each is a feature of the new problem's surrogate. The latest runs provide them."""

ROWS = 1000
"""Of each run. The fit's time grows with their cube."""

RIDGES = np.logspace(-9, 0, 10)

POOR_ROWS = 10.0
"""The worst row of a run has about one part in this many of the best row's weight."""

WEAK_COUPLING = 0.1
"""Where variables act one by one, Q's variance is this share of that of their own terms."""

LARGEST_ERROR = 0.02
"""Held out, and relative. An objective that is less quadratic than this would mislead."""

POWERS = (1.0, 2.0)
"""A norm, such as a root mean square error, is quadratic once it is squared."""


def surface_axes(layout: Codec, components: Array) -> Array:
    """Orthonormal coordinates, [r, d]: the leading components of past Pareto sets, then modes."""
    if layout.n_var <= COORDINATES:
        return np.eye(layout.n_var)
    modes = Modes.of(layout)
    coarse_first = modes.shapes[np.argsort(modes.order, kind="stable")]
    wanted = np.vstack([components[:FROM_HISTORY], coarse_first, components[FROM_HISTORY:]])
    return np.linalg.qr(wanted[wanted.any(axis=1)][:COORDINATES].T)[0].T.copy()


def fit_surfaces(
    run: Run, layout: Codec, anchors: list[int], centre: Array, axes: Array
) -> tuple[Array, Array]:
    """Q [s, r + 1, r + 1] and the profiles [s, 2, d] of those objectives that are quadratic."""
    rows, d = _varied_rows(run), layout.n_var
    U = run.codec.encode(np.asarray(run.designs[rows], dtype=float))
    offsets = np.nan_to_num(carry(U, run.codec, layout, anchors) - centre)
    z = np.column_stack([offsets @ axes.T / d**0.5, np.full(len(rows), CONSTANT)])
    # A variable's coefficient is its own, plus one that all share.
    powers = np.stack([offsets, offsets**2])
    duals = powers / d + powers.mean(axis=2, keepdims=True)
    separable = (duals @ powers.transpose(0, 2, 1)).sum(axis=0) / d
    F = run.objectives[rows]
    weight = 1 / (1 + POOR_ROWS * (rankdata(F, axis=0).min(axis=1) / len(rows)) ** 2)

    best: dict[int, tuple[float, Array, Array]] = {}
    for coupling in (1.0, WEAK_COUPLING / d):
        metric = _metric(axes, coupling)
        kernel = (z @ metric @ z.T) ** 2 + separable
        for j, error, alpha in _regressions(kernel, F, weight):
            if error < (best[j][0] if j in best else LARGEST_ERROR):
                best[j] = error, metric @ (z.T * alpha @ z) @ metric, alpha @ duals
    return (
        np.reshape([form for _, form, _ in best.values()], (-1, z.shape[1], z.shape[1])),
        np.reshape([profile for _, _, profile in best.values()], (-1, 2, d)),
    )


def _metric(axes: Array, coupling: float) -> Array:
    """Scales the variance of products of coordinates, but not that of a design's mean level."""
    level = axes.mean(axis=1) * axes.shape[1] ** 0.5
    scale = coupling**0.5
    return np.asarray(
        block_diag(scale * np.eye(len(axes)) + (1 - scale) * np.outer(level, level), 1.0)
    )


def _regressions(kernel: Array, F: Array, weight: Array) -> Iterator[tuple[int, float, Array]]:
    """For each power of each objective: its column, its held-out error and its dual weights."""
    spectrum, V = np.linalg.eigh(kernel * np.outer(weight, weight))
    damping = 1 / (spectrum.clip(0)[:, None] + RIDGES * spectrum.mean())
    leverage = V**2 @ damping
    for j, f in enumerate(F.T):
        for power in POWERS[: 2 if f.min() >= 0 else 1]:
            y = (f / (np.abs(f).max() or 1.0)) ** power
            y = weight * (y - np.median(y)) / (y.std() or 1.0)
            alphas = V @ (damping * (V.T @ y)[:, None])
            errors = np.abs(alphas / leverage).mean(axis=0) / (np.abs(y).mean() or 1.0)
            yield j, float(errors.min()), weight * alphas[:, errors.argmin()]


def _varied_rows(run: Run) -> Indices:
    """Distinct rows. Early populations differ the most from each other, so they give the most."""
    rows = np.flatnonzero(~run.failed)
    rows = np.sort(rows[np.unique(run.objectives[rows], axis=0, return_index=True)[1]])
    if len(rows) <= ROWS:
        return rows
    share = np.linspace(0, 1, ROWS)
    return rows.take((share * (ROWS - 1) + share**3 * (len(rows) - ROWS)).round().astype(np.intp))
