"""The nearest point of a box that meets linear constraints, for many points at once.

With a slack for each inequality, the constraints are M y = b, and the nearest point to y0 is
clip(y0 - W Mᵀ λ) for some multipliers λ. These maximise a concave, piecewise quadratic function
whose gradient is the residual, so Newton's method with a line search ends after a few steps.

n points, d columns, k constraints. W holds the squares of the columns' scales.
"""

import numpy as np

from emodm.arrays import Array, Mask

NEWTON_STEPS, LINE_STEPS = 60, 40
"""Limits that only degenerate constraints reach. The caller checks every result."""

SLACK_WEIGHT = 1e3
"""A slack moves so much more freely than the variables that it hardly pulls on them."""

RIDGE = 1e-9
"""Keeps Newton's equations solvable where constraints repeat, or all their variables are held."""


def project(
    X: Array,
    scales: Array,
    bounds: tuple[Array, Array],
    constraints: tuple[Array, Array, Mask],
    tolerance: Array,
) -> Array:
    """Move each row by the least sum of squares, in units of its `scales`. A scale of 0 holds.

    The constraints are A, b and which rows are equalities. An inequality ends half its `tolerance`,
    [n, k], inside, so that it also holds in the user's own arithmetic. A row that cannot meet the
    constraints ends near them.
    """
    (A, b, equal), d = constraints, X.shape[1]
    low, high = (np.where(scales > 0, bound, X) for bound in bounds)
    room = b - (low @ A.clip(min=0).T + high @ A.clip(max=0).T)
    margin = np.minimum(tolerance / 2, room.clip(min=0))
    low = np.hstack([low, margin * ~equal])
    high = np.hstack([high, np.maximum(room, margin) * ~equal])
    stiffness = scales**2 @ A.T**2
    stiffness = np.where(stiffness > 0, stiffness, 1.0)
    W = np.hstack([scales**2, SLACK_WEIGHT * stiffness * ~equal])
    M, Y = np.hstack([A, np.eye(len(b))]), np.hstack([X, b - X @ A.T]).clip(low, high)

    rows, best, least_error = np.arange(len(X)), Y.copy(), np.full(len(X), np.inf)
    for _ in range(NEWTON_STEPS):
        residual = Y[rows].clip(low[rows], high[rows]) @ M.T - b
        error = (np.abs(residual) / tolerance[rows]).max(axis=1)
        # Where the constraints leave no room for the margin, the residual stays about that large.
        going, better = (error > 0.05) & (least_error[rows] > 2), error < least_error[rows]
        best[rows[better]], least_error[rows[better]] = Y[rows[better]], error[better]
        rows, residual = rows[going], residual[going]
        if not len(rows):
            break
        y, lo, hi, w = Y[rows], low[rows], high[rows], W[rows]
        free = w * ((lo <= y) & (y <= hi))
        free[:, d:] *= (y[:, d:] > lo[:, d:]) | (residual < 0)
        hessian = (M * free[:, None, :]) @ M.T
        hessian[:, *np.diag_indices(len(b))] += RIDGE * stiffness[rows]
        direction = np.linalg.solve(hessian, residual[..., None])[..., 0]
        push, target = direction @ M, direction @ b
        # Farkas's lemma: no point is feasible if none brings this mix of residuals to 0.
        least = (push * np.where(push > 0, lo, hi)).sum(axis=1) - target
        hopeless = least > 2 * (np.abs(direction) * tolerance[rows]).sum(axis=1)
        Y[rows] = _line_search(y, w * push, (lo, hi), push, (direction * residual).sum(axis=1))
        rows = rows[~hopeless]
    return best.clip(low, high)[:, :d]


def _line_search(
    Y: Array, move: Array, bounds: tuple[Array, Array], push: Array, slope: Array
) -> Array:
    """Y - t move, with t near where the dual stops rising. Its `slope` at t = 0 falls with t."""
    low, high = bounds
    start = Y.clip(low, high)
    # Beyond this t every column has reached a bound, and nothing changes any more.
    reach = np.divide(Y - np.where(move > 0, low, high), move, np.zeros_like(Y), where=move != 0)
    longest = reach.max(axis=1).clip(min=0)
    t, below, above = np.minimum(1.0, longest), np.zeros(len(Y)), np.full(len(Y), np.inf)
    rows = np.arange(len(Y))
    for _ in range(LINE_STEPS):
        moved = (Y[rows] - t[rows, None] * move[rows]).clip(low[rows], high[rows])
        left = slope[rows] + (push[rows] * (moved - start[rows])).sum(axis=1)
        short = (left > 0.3 * slope[rows]) & (t[rows] < longest[rows])
        far = left < -0.01 * slope[rows]
        below[rows[short]], above[rows[far]] = t[rows[short]], t[rows[far]]
        if not len(rows := rows[short | far]):
            break
        a, b = below[rows], above[rows]
        t[rows] = np.sqrt(np.where(a > 0, a, b / 256) * np.where(b < np.inf, b, a * 256))
    return np.asarray(Y - np.minimum(t, longest)[:, None] * move)
