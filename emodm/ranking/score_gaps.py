"""Telling a score that was not reported from one that is undefined.

An undefined score counts as the worst. One that was not reported says nothing of its method.
"""

from collections.abc import Sequence
from math import inf

import pandas as pd

from emodm.numerals import readings
from emodm.ranking.criteria import SCALED, indicator_of

_NOT_REPORTED = {"", "-", "n/a", "na", "\N{EN DASH}", "\N{EM DASH}"}


def gaps(runs: pd.DataFrame, keys: Sequence[str], values: pd.DataFrame) -> dict[str, str]:
    """By column, the first method and problem that lack it and yet have other scores.

    A run with nothing feasible has no score but a hypervolume of 0, and one point has no spacing.
    """
    runs, values = runs.reset_index(drop=True), values.reset_index(drop=True)
    points = values.pop("points") if "points" in values else None
    filled = values.apply(lambda cells: ~cells.isin([c for c in cells.unique() if _is_blank(c)]))
    if filled.all(axis=None):
        return {}
    problem = [runs[key] for key in ("experiment", *keys)]
    cell = [*problem, runs["method"]]
    scored = pd.Series([any(map(_is_score, row)) for row in values.to_numpy()])
    found = {}
    for name in values.columns:
        due = scored
        if points is not None and indicator_of(name).startswith("spacing"):
            due = scored & (points.astype(str).str.removesuffix(".0") != "1")
        lacking = due & ~filled[name].groupby(cell).transform("any")
        if not name.endswith(SCALED):  # which has a raw column to stand in for it
            lacking &= filled[name].groupby(problem).transform("any")
        if lacking.any():
            run = runs[lacking].iloc[0]
            found[name] = f"{run['method']} on {run[keys[0]]}".removesuffix(" on all")
    return found


def _is_blank(cell: object) -> bool:
    return str(cell).lower() in _NOT_REPORTED


def _is_score(cell: object) -> bool:
    return any(0 < abs(value) < inf for value in readings(cell).values())
