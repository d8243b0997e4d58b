"""Bounds that a front presses on, where a wider range may hold better designs."""

import numpy as np

from emodm.arrays import Array, Mask
from emodm.space.codec import Variable
from emodm.study.problem_file import ProblemSpec
from emodm.study.wording import listed

NEAR = 0.01
"""A value within this share of the range, on the variable's own scale, is at the bound."""

PRESSING = 1 / 3
"""The ends of most fronts touch some bound. This share of a front is more than its ends."""

CHANCE = 0.05
"""Nothing is said of what blind designs would show in some column more often than this."""

MOST_NOTICES = 8


def pressed_bounds(spec: ProblemSpec, X: Array) -> list[str]:
    """A sentence for each bound that the designs X of a front press on."""
    if not len(X):
        return []
    codec, notices = spec.codec, []
    U, ends = codec.encode(X), codec.encode(np.array([codec.lower, codec.upper]))
    ordered = ~(codec.categorical | codec.fixed)
    # A discrete variable's end value lies in the middle of its share of the unit interval.
    sides = [
        ("lower", codec.lower, ordered & (ends[0] + NEAR >= U), NEAR + 2 * ends[0]),
        ("upper", codec.upper, ordered & (ends[1] - NEAR <= U), NEAR + 2 * (1 - ends[1])),
    ]
    pressed = [_pressed(near, by_chance) for *_, near, by_chance in sides]
    for variable in codec.variables:
        cells = codec.slices[variable.name]
        for (side, bounds, near, _), columns in zip(sides, pressed, strict=True):
            if columns[cells].any():
                bound = f"{bounds[cells][0]:g} {spec.units.get(variable.name, '')}".rstrip()
                extent = _extent(variable, near[:, cells], columns[cells])
                notices.append(
                    f"The front presses on the {side} bound of {variable.name}, {bound}, "
                    f"{extent}. If that bound can move, a wider range may give better designs"
                )
    return listed(notices, MOST_NOTICES)


def _pressed(near: Mask, by_chance: Array) -> Mask:
    """Columns in which many designs are near a bound. The chance is Chernoff's bound."""
    n, d = near.shape
    share, p = near.mean(axis=0), by_chance.clip(NEAR, 1 - NEAR)
    rest = (1 - share) * np.log((1 - share).clip(min=1 / n) / (1 - p))
    surprise = n * (share * np.log(share.clip(min=1 / n) / p) + rest)
    return np.asarray((share >= np.maximum(PRESSING, p)) & (d * np.exp(-surprise) < CHANCE))


def _extent(variable: Variable, near: Mask, pressed: Mask) -> str:
    if variable.size is None:
        return f"in {near.sum()} of {len(near)} designs" if len(near) > 1 else "in its one design"
    names = listed(np.array(variable.columns)[pressed].tolist(), 3)
    return f"in {pressed.sum()} of {variable.width} cells ({', '.join(names)})"
