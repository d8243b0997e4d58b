"""One layout of variables for all past runs, and the map from any layout to any other."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from emodm.arrays import Array, Indices
from emodm.space.codec import Codec, Variable
from emodm.space.transfer import require_same_units, resample, transfer


def common_layout(codecs: Sequence[Codec]) -> Codec:
    """Every named variable, at its finest mesh and widest range; else the commonest dimension."""
    objectives = max((codec.objectives for codec in codecs), key=len)
    if not all(codec.named for codec in codecs):
        counts = Counter(codec.n_var for codec in codecs)
        size = max(counts, key=lambda d: (counts[d], d))
        return Codec((Variable("x", 0.0, 1.0, size),), objectives)
    for earlier, later in combinations({_units(codec): codec for codec in codecs}.values(), 2):
        require_same_units(earlier, later, "an earlier run")
    merged: dict[str, Variable] = {}
    for variable in (variable for codec in codecs for variable in codec.variables):
        merged[variable.name] = _merge(merged.get(variable.name, variable), variable)
    return Codec(tuple(merged.values()), objectives, named=True)


def _units(codec: Codec) -> tuple[tuple[str, str], ...]:
    return (
        *((v.name, v.unit) for v in codec.variables),
        *((o.name, o.unit) for o in codec.objectives),
    )


def _merge(old: Variable, new: Variable) -> Variable:
    if old.choices or new.choices:
        choices = tuple(dict.fromkeys(old.choices + new.choices))
        return Variable(new.name, 0, len(choices) - 1, new.size, choices=choices)
    return replace(
        max(old, new, key=lambda variable: variable.width),
        lower=float(min(np.min(old.lower), np.min(new.lower))),
        upper=float(max(np.max(old.upper), np.max(new.upper))),
        log=old.log and new.log,
        unit=old.unit or new.unit,
        integer=False,
        step=0.0,
        levels=(),
    )


def carry(U: Array, source: Codec, target: Codec, anchors: Sequence[int] = ()) -> Array:
    """Move points between unit cubes. What the source does not have is NaN.

    Named variables keep their physical values. Otherwise the whole design is one vector, which is
    resampled around its `anchors`: variables that keep their meaning in every dimension.
    """
    if source.named and target.named:
        X = transfer(source.decode(U), source, target)
        return target.encode(X.clip(target.lower, target.upper))
    shortest = min(source.n_var, target.n_var)
    old, new = (anchor_columns(anchors, codec.n_var, shortest) for codec in (source, target))
    moved = np.empty((len(U), target.n_var))
    rest = np.delete(np.arange(target.n_var), new)
    moved[:, new], moved[:, rest] = U[:, old], resample(np.delete(U, old, axis=1), len(rest))
    return moved


def anchor_columns(anchors: Sequence[int], d: int, shortest: int | None = None) -> Indices:
    """Anchors count from the nearer end of the design, as Python's indices do."""
    reach = ((shortest or d) - 1) // 2
    return np.array([anchor % d for anchor in anchors if -reach <= anchor < reach], dtype=int)
