"""Telling a design that a spreadsheet rounded from one that a person changed, and judging that."""

import numpy as np

from emodm.arrays import Array, Indices, Mask
from emodm.space.codec import Codec
from emodm.study.wording import counted

NOISE = 1e-6
"""A relative difference this small is never an edit: single precision alone comes near it."""

COARSEST_ROUNDING = 0.02
"""A value that moved by more than this share of its range is another design, even if rounded."""

COARSEST_SHARE = 0.005
"""How far a value may move to meet an equality, as a share of its range: half a whole percent."""


def compare(told: Array, stored: Array, codec: Codec) -> tuple[Mask, Mask]:
    """Which values of `told` are edits, and which of those no rounding could explain.

    A spreadsheet rounds a whole column, so a value is a rounding only at its column's precision:
    0.2 for 0.2012 is an edit in a column whose other values keep four decimals.
    """
    gap = np.nan_to_num(np.abs(told - stored))
    differs = gap > NOISE * np.minimum(np.abs(stored), codec.upper - codec.lower)
    columns = np.flatnonzero(differs.any(axis=0) & ~codec.categorical)
    slack = np.zeros_like(told)
    slack[:, columns] = (0.5 + NOISE) * _last_digit(np.nan_to_num(told[:, columns]))
    slack[codec.discrete & (codec.rounded(told) == told)] = 0  # another of its values
    altered = differs & (gap > slack)
    return altered | (differs & (gap > COARSEST_ROUNDING * (codec.upper - codec.lower))), altered


def describe(old: Array, new: Array, edited: Mask, codec: Codec) -> str:
    """The first edit of one design, and how many more there are."""
    first, others = int(edited.argmax()), int(edited.sum()) - 1
    variable = codec.variable_at(first)
    column = variable.columns[first - codec.slices[variable.name].start]
    was, now = variable.shown(old[first]), variable.shown(new[first])
    more = f", and {counted(others, 'other value')}" if others else ""
    return f"{column} {was} -> {now}{more}"


def significant_digits(values: Array) -> Indices:
    """How many digits each value was written with: up to 12, or else 15."""
    digits = np.full(values.shape, 15)
    mantissas = values / 10.0 ** _magnitude(values)
    for count in range(12, 0, -1):
        scaled = mantissas * 10.0 ** (count - 1)
        digits[np.abs(scaled - np.rint(scaled)) <= 1e-15 * np.abs(scaled)] = count
    return digits


def _magnitude(values: Array) -> Array:
    return np.floor(np.log10(np.abs(np.where(values == 0, 1e-290, values)))).clip(-290)


def _last_digit(values: Array) -> Array:
    """What the last digit is worth, if each column has fixed decimals or significant digits."""
    magnitude, digits = _magnitude(values), significant_digits(values)
    by_significance = magnitude - digits.max(axis=0, initial=1) + 1
    by_decimals = np.where(values == 0, 0, magnitude - digits + 1).min(axis=0, initial=0)
    return np.asarray(10.0 ** np.maximum(by_significance, by_decimals))


def tidied(X: Array, codec: Codec) -> Array:
    """Designs with each value that misses a bound or a step by noise alone moved onto it."""
    nearest = codec.rounded(X.clip(codec.lower, codec.upper))
    scale = np.minimum(np.abs(nearest), codec.upper - codec.lower + codec.fixed * np.abs(nearest))
    return np.where(np.abs(nearest - X) <= NOISE * scale, nearest, X)


def balanced(X: Array, codec: Codec) -> Array:
    """Designs that miss an equality by their rounding alone, as 3 x 0.333 does, moved onto it."""
    broken = codec.broken(X)
    missing = broken[:, codec.equalities].any(axis=1)
    missing &= ~np.delete(broken, codec.equalities, axis=1).any(axis=1)
    missing &= (codec.rounded(X.clip(codec.lower, codec.upper)) == X).all(axis=1)
    if not missing.any():
        return X
    nearest = X.copy()
    nearest[missing] = codec.decode(codec.encode(X[missing]))
    gap = np.abs(nearest - X)
    slack = np.minimum(0.5 * _last_digit(X), COARSEST_SHARE * (codec.upper - codec.lower))
    rounded = (gap <= slack * ~codec.discrete + NOISE * np.abs(X)).all(axis=1, keepdims=True)
    return np.where(rounded & (gap > 1e-12 * np.abs(X)), nearest, X)


def unplaced(X: Array, codec: Codec) -> Mask:
    """The values that have no place on or beyond the unit cube, such as 0 on a log scale."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(~np.isfinite(codec.encode(X)) | (codec.fixed & (codec.lower != X)))


def why_outside(X: Array, codec: Codec) -> dict[int, str]:
    """The rows of X that the problem does not allow, each with the first reason."""
    beyond = (codec.lower > X) | (codec.upper < X)
    invalid, broken = beyond | (codec.rounded(X) != X), codec.broken(X)
    reasons, columns = {}, codec.columns
    for row in np.flatnonzero(invalid.any(axis=1) | broken.any(axis=1)).tolist():
        if not invalid[row].any():
            reasons[row] = f"it breaks {codec.input_constraints[broken[row].argmax()]}"
            continue
        variable = codec.variable_at(column := int(invalid[row].argmax()))
        if variable.choices or variable.levels:
            fault = "is none of its choices"
        elif beyond[row, column]:
            fault = f"is outside [{codec.lower[column]:g}, {codec.upper[column]:g}]"
        else:
            fault = "lies between its steps"
        reasons[row] = f"{columns[column]} {fault}"
    return reasons
