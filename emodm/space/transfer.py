"""Carrying designs from one problem to another with other bounds, variables or mesh."""

import re
import unicodedata
from math import prod

import numpy as np

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.space.codec import Codec, Objective, Variable
from emodm.space.linear_text import NUMBER


def require_same_units(source: Codec, target: Codec, origin: str = "the history") -> None:
    """Refuse a variable or objective that has one unit in `origin` and another in the target.

    A unit that either side does not state is taken to agree.
    """
    known = {entry.name: entry.unit for entry in _with_units(source)}
    for entry in _with_units(target):
        if unit_key(old := known.get(entry.name, entry.unit)) != unit_key(entry.unit):
            raise EmodmError(
                f"{entry.name} is in {old} in {origin}, but in {entry.unit} here; "
                f"state the problem in {old}, or convert the old results and import them"
            )


def unit_key(unit: str) -> str:
    """What two spellings of a unit share. Case counts; spaces and Unicode forms do not."""
    return "".join(unicodedata.normalize("NFKC", unit).replace("^", "").split())


def _with_units(codec: Codec) -> list[Variable | Objective]:
    entries: list[Variable | Objective] = [*codec.variables, *codec.objectives]
    return [entry for entry in entries if entry.unit]


def resample(values: Array, width: int, *, nearest: bool = False) -> Array:
    """Read rows of cell-centred values, [n, any], on a mesh of `width` cells."""
    have = values.shape[1]
    if have == width:
        return values
    position = ((np.arange(width) + 0.5) * have / width - 0.5).clip(0, have - 1)
    if nearest:
        return values[:, np.rint(position).astype(int)]
    left = position.astype(int)
    right, share = np.minimum(left + 1, have - 1), position - left
    return np.asarray(values[:, left] * (1 - share) + values[:, right] * share)


def regrid(
    values: Array, old: tuple[int, ...], new: tuple[int, ...], *, nearest: bool = False
) -> Array:
    """The same for rows that are grids, axis by axis. Grids of unlike rank count as vectors."""
    if len(old) != len(new) or len(new) == 1:
        return resample(values, prod(new), nearest=nearest)
    grids = values.reshape(-1, *old)
    for width in reversed(new):
        lines = resample(grids.reshape(-1, grids.shape[-1]), width, nearest=nearest)
        grids = np.moveaxis(lines.reshape(*grids.shape[:-1], width), -1, 1)
    return grids.reshape(len(values), prod(new))


def transfer(X: Array, source: Codec, target: Codec) -> Array:
    """Express designs in the target's columns and units, matching variables by name.

    A variable or choice that the source lacks is NaN. Values are not clipped to the new bounds.
    """
    moved = np.full((len(X), target.n_var), np.nan)
    known = {variable.name: variable for variable in source.variables}
    for new in target.variables:
        old = known.get(new.name)
        if old is not None and _comparable(old, new):
            values = X[:, source.slices[old.name]]
            values = regrid(values, old.mesh, new.mesh, nearest=bool(old.choices))
            moved[:, target.slices[new.name]] = _relabel(values, old, new)
    return moved


def _comparable(old: Variable, new: Variable) -> bool:
    """Both are numbers, both are names, or one's names are numbers such as "2.2"."""
    names = old.choices or new.choices
    return bool(old.choices) == bool(new.choices) or np.isfinite(_numbers(names)).any().item()


def _relabel(values: Array, old: Variable, new: Variable) -> Array:
    if old.choices and new.choices:
        lookup = np.array(
            [new.choices.index(c) if c in new.choices else np.nan for c in old.choices]
        )
    elif old.choices:
        lookup = _numbers(old.choices)
    elif new.choices:
        same = values[..., None] == _numbers(new.choices)
        return np.where(same.any(axis=-1), same.argmax(axis=-1), np.nan)
    else:
        return values
    return np.take(np.append(lookup, np.nan), np.nan_to_num(values, nan=-1).astype(np.intp))


def _numbers(names: tuple[str, ...]) -> Array:
    return np.array(
        [float(name) if re.fullmatch(f"-?{NUMBER}", name) else np.nan for name in names]
    )
