"""One layout of variables for all past runs, and the map from any layout to any other."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from math import prod

import numpy as np

from emodm.arrays import Array, Indices
from emodm.space.codec import Codec, Variable
from emodm.space.transfer import regrid, require_same_units, transfer


def common_layout(codecs: Sequence[Codec]) -> Codec:
    """Every named variable, at its finest mesh and widest range; else the commonest dimension."""
    objectives = max((codec.objectives for codec in codecs), key=len)
    constraints = max((codec.constraints for codec in codecs), key=len)
    if not all(codec.named for codec in codecs):
        counts = Counter(map(_mesh, codecs))
        mesh = max(counts, key=lambda mesh: (counts[mesh], prod(mesh)))
        return Codec((on_mesh(Variable("x", 0.0, 1.0), mesh),), objectives, constraints)
    for earlier, later in combinations({_units(codec): codec for codec in codecs}.values(), 2):
        require_same_units(earlier, later, "an earlier run")
    merged: dict[str, Variable] = {}
    for variable in (variable for codec in codecs for variable in codec.variables):
        merged[variable.name] = _merge(merged.get(variable.name, variable), variable)
    return Codec(tuple(merged.values()), objectives, constraints, named=True)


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
        given=(),
    )


def on_mesh(variable: Variable, mesh: tuple[int, ...]) -> Variable:
    """One of a layout's variables, whose bounds are the same in every cell, with other cells."""
    if variable.mesh == mesh:
        return variable
    return replace(variable, size=prod(mesh), shape=mesh if len(mesh) > 1 else ())


def remeshed(layout: Codec, codec: Codec) -> Codec:
    """The layout, with as many cells for each variable as the codec has."""
    if layout.named and codec.named:
        meshes = {variable.name: variable.mesh for variable in codec.variables}
    else:
        meshes = {layout.variables[0].name: _mesh(codec)} if len(layout.variables) == 1 else {}
    variables = tuple(on_mesh(v, meshes.get(v.name, v.mesh)) for v in layout.variables)
    return replace(layout, variables=variables)


def carry(U: Array, source: Codec, target: Codec, anchors: Sequence[int] = ()) -> Array:
    """Move points between unit cubes. Named variables keep their physical values."""
    if source.named and target.named:
        X = transfer(source.decode(U), source, target)
        return target.encode(X.clip(target.lower, target.upper))
    return rearranged(U, source, target, anchors)


def rearranged(
    values: Array, source: Codec, target: Codec, anchors: Sequence[int] = (), nearest: bool = False
) -> Array:
    """Rows with a value for each cell, on the target's cells. What the source lacks is NaN.

    Variables match by name. Without names the whole design is one vector or grid, which is
    resampled around its `anchors`: variables that keep their meaning in every dimension.
    """
    moved = np.full((len(values), target.n_var), np.nan)
    if source.named and target.named:
        known = {variable.name: variable for variable in source.variables}
        for new in target.variables:
            if old := known.get(new.name):
                part = values[:, source.slices[old.name]]
                moved[:, target.slices[new.name]] = regrid(
                    part, old.mesh, new.mesh, nearest=nearest
                )
        return moved
    shortest = min(source.n_var, target.n_var)
    kept, placed = (anchor_columns(anchors, codec.n_var, shortest) for codec in (source, target))
    if not len(kept):
        return regrid(values, _mesh(source), _mesh(target), nearest=nearest)
    rest, others = np.delete(np.arange(target.n_var), placed), np.delete(values, kept, axis=1)
    moved[:, placed] = values[:, kept]
    moved[:, rest] = regrid(others, others.shape[1:], rest.shape, nearest=nearest)
    return moved


def outputs_in(layout: Codec, values: Array, codec: Codec) -> Array:
    """Objectives, and constraints if given, in the layout's columns. Missing ones are NaN.

    They match by name where they can, else by position.
    """
    named, padded = codec.named and layout.named, np.c_[values, np.full(len(values), np.nan)]
    names = ([each.name for each in c.objectives] for c in (codec, layout))
    columns = _matched(*names, named=named)
    if values.shape[1] > codec.n_obj:
        found = _matched(codec.constraints, layout.constraints, named=named)
        columns += [column if column < 0 else codec.n_obj + column for column in found]
    return np.asarray(padded[:, columns])


def _matched(own: Sequence[str], wanted: Sequence[str], *, named: bool) -> list[int]:
    if not (named and set(own) & set(wanted)):
        own = wanted[: len(own)]
    places = {name: place for place, name in enumerate(own)}
    return [places.get(name, -1) for name in wanted]


def _mesh(codec: Codec) -> tuple[int, ...]:
    return codec.variables[0].mesh if len(codec.variables) == 1 else (codec.n_var,)


def anchor_columns(anchors: Sequence[int], d: int, shortest: int | None = None) -> Indices:
    """Anchors count from the nearer end of the design, as Python's indices do."""
    reach = ((shortest or d) - 1) // 2
    return np.array([anchor % d for anchor in anchors if -reach <= anchor < reach], dtype=int)
