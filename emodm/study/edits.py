"""Telling a design that a spreadsheet rounded from one that a person changed."""

import numpy as np

from emodm.arrays import Array, Mask
from emodm.space.codec import Codec
from emodm.study.wording import counted

NOISE = 1e-6
"""A relative difference this small is never an edit: single precision alone comes near it."""

COARSEST_ROUNDING = 0.02
"""A value that moved by more than this share of its range is another design, even if rounded."""


def compare(told: Array, stored: Array, codec: Codec) -> tuple[Mask, Mask]:
    """Which values of `told` are edits, and which of those no rounding could explain.

    A spreadsheet rounds a whole column, so a value is a rounding only at its column's precision:
    0.2 for 0.2012 is an edit in a column whose other values keep four decimals.
    """
    gap = np.nan_to_num(np.abs(told - stored))
    differs = gap > NOISE * np.minimum(np.abs(stored), codec.upper - codec.lower)
    columns = np.flatnonzero(differs.any(axis=0) & ~codec.discrete)
    slack = np.zeros_like(told)
    slack[:, columns] = (0.5 + NOISE) * _last_digit(np.nan_to_num(told[:, columns]))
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


def fault(x: Array, codec: Codec) -> str:
    """What rules out an edited design, if anything does."""
    invalid = (x < codec.lower) | (x > codec.upper) | (codec.discrete & (x != np.rint(x)))
    if not invalid.any():
        return ""
    column = codec.columns[invalid.argmax()]
    return f"{column} was edited to a value that the problem does not allow"


def _last_digit(values: Array) -> Array:
    """What the last digit is worth, if each column has fixed decimals or significant digits."""
    magnitude = np.floor(np.log10(np.abs(np.where(values == 0, 1e-290, values)))).clip(-290)
    digits = np.full(values.shape, 15)
    for count in range(12, 0, -1):
        scaled = values / 10.0**magnitude * 10.0 ** (count - 1)
        digits[np.abs(scaled - np.rint(scaled)) <= 1e-15 * np.abs(scaled)] = count
    by_significance = magnitude - digits.max(axis=0, initial=1) + 1
    by_decimals = np.where(values == 0, 0, magnitude - digits + 1).min(axis=0, initial=0)
    return np.asarray(10.0 ** np.maximum(by_significance, by_decimals))
