"""Tokens: what a network is told about each variable, on whatever mesh the problem has."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from emodm.arrays import Array, Indices, Mask
from emodm.diffusion.scaling import Scaling
from emodm.space.codec import Codec, Variable
from emodm.space.conditions import Conditions, per_problem, per_variable
from emodm.space.layout import anchor_columns, on_mesh, rearranged, remeshed
from emodm.space.modes import SHORTEST_VECTOR

MOST_CELLS = {1: 256, 2: 1024}
"""By rank. Finer vectors and grids are learned on so many cells, which bounds training's time."""

MOST_CONDITIONS = 64
"""Of each kind, for each variable and for the whole problem."""

ENTRY = re.compile(r"\[(\d+)\]$")

ORDERED = 0.3
"""Where neighbouring cells of past designs correlate more than this, their order has a meaning."""

WAVES = (1, 2, 4)
"""A cell's coordinates are given as they are, and as cosines of so many periods."""


@dataclass(frozen=True)
class Tokens:
    codec: Codec  # the layout, on the cells that are generated
    channels: Array  # [d, c]: conditions and coordinates
    kinds: Indices  # [d]: the layout's variable, or the anchor
    matched: Mask  # [d]: which cells have a counterpart in past designs
    shared: Array  # the conditions of the whole problem
    described: bool  # whether it has any of the conditions in which past problems differed


@dataclass(frozen=True)
class Vocabulary:
    """How the past problems were described, and so how any problem is."""

    layout: Codec
    anchors: tuple[int, ...] = ()
    ordered: tuple[str, ...] = ()  # the variables whose cells lie along a line or on a grid
    per_variable: tuple[Scaling, ...] = ()
    per_problem: tuple[Scaling, ...] = ()

    @staticmethod
    def of(
        layout: Codec,
        anchors: Sequence[int],
        problems: Sequence[tuple[Codec, Conditions]],
        designs: Array,
    ) -> "Vocabulary":
        """`designs` are good ones, [any, d], of runs on the layout's own mesh."""
        free = ~np.isin(np.arange(layout.n_var), anchor_columns(anchors, layout.n_var))
        parts = ((v, layout.slices[v.name]) for v in layout.variables)
        ordered = [v.name for v, part in parts if _is_ordered(v, designs[:, part][:, free[part]])]
        vectors = [per_variable(*problem) for problem in problems]
        scalars = [{k: [v] for k, v in per_problem(*problem).items()} for problem in problems]
        return Vocabulary(
            layout, tuple(anchors), tuple(ordered), _scalings(vectors), _scalings(scalars)
        )

    @cached_property
    def mesh(self) -> Codec:
        """The layout on the cells that the networks are trained on."""
        variables = [_coarse(v) if v.name in self.ordered else v for v in self.layout.variables]
        return replace(self.layout, variables=tuple(variables))

    @property
    def kinds(self) -> int:
        return len(self.layout.variables) + len(self.anchors)

    def read(self, codec: Codec, conditions: Conditions) -> Tokens:
        own = self._cells_for(codec)
        vectors, scalars = per_variable(codec, conditions), per_problem(codec, conditions)
        unknown = np.full(codec.n_var, np.nan)
        given = [each.channels(vectors.get(each.name, unknown)) for each in self.per_variable]
        channels = rearranged(np.vstack([np.zeros((0, codec.n_var)), *given]), codec, own)
        shared = [each.channels([scalars.get(each.name, np.nan)]) for each in self.per_problem]
        telling = [each.tells(vectors.get(each.name, ())) for each in self.per_variable]
        telling += [each.tells([scalars.get(each.name, np.nan)]) for each in self.per_problem]
        return Tokens(
            own,
            np.vstack([np.nan_to_num(channels), self._coordinates(own)]).T,
            *self._kinds(own),
            np.concatenate([[], *map(np.ravel, shared)]),
            any(telling),
        )

    def _cells_for(self, codec: Codec) -> Codec:
        """The problem's own, but for grids of whose cells nothing is known.

        Those are generated on the mesh of training and resampled, which gives better designs.
        """
        own = remeshed(self.layout, codec)
        if self.per_variable:
            return own
        pairs = zip(own.variables, self.mesh.variables, strict=True)
        kept = (old if len(new.mesh) == len(old.mesh) == 2 else new for new, old in pairs)
        return replace(own, variables=tuple(kept))

    def _kinds(self, own: Codec) -> tuple[Indices, Mask]:
        """Each cell's kind, and whether it is matched."""
        pairs = zip(own.variables, self.layout.variables, strict=True)
        same = np.array([new.name in self.ordered or new.mesh == old.mesh for new, old in pairs])
        kinds = np.repeat(np.arange(len(same)), [variable.width for variable in own.variables])
        matched, shortest = same[kinds], min(own.n_var, self.layout.n_var)
        for kind, anchor in enumerate(self.anchors, start=len(same)):
            column = anchor_columns([anchor], own.n_var, shortest)
            kinds[column], matched[column] = kind, True
        return kinds, matched

    def on_mesh(self, values: Array, tokens: Tokens) -> Array:
        """Rows with a value for each token, on the cells of training."""
        return rearranged(values, tokens.codec, self.mesh, self.anchors, nearest=True)

    def grids(self, own: Codec) -> list[tuple[slice, tuple[int, ...]]]:
        """The ordered variables' cells. Each has the rank that it had, whatever it declares now."""
        found = []
        for new, old in zip(own.variables, self.layout.variables, strict=True):
            if new.name in self.ordered:
                flat = old.mesh if new.width == old.width else (new.width, 1)[: len(old.mesh)]
                mesh = new.mesh if len(new.mesh) == len(old.mesh) else flat
                found.append((own.slices[new.name], mesh))
        return found

    def _coordinates(self, own: Codec) -> Array:
        grids = self.grids(own)
        rank = max((len(mesh) for _, mesh in grids), default=0)
        channels = np.zeros((rank, 1 + len(WAVES), own.n_var))
        for cells, mesh in grids:
            at = (np.indices(mesh).reshape(len(mesh), -1) + 0.5) / np.array(mesh)[:, None]
            waves = [7 * (at - 0.5), *(np.cos(2 * np.pi * k * at) for k in WAVES)]
            channels[: len(mesh), :, cells] = np.stack(waves, axis=1)
        return channels.reshape(-1, own.n_var)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "Vocabulary":
        scalings = (stored.get(key, ()) for key in ("per_variable", "per_problem"))
        return Vocabulary(
            Codec.from_json(stored["layout"]),
            tuple(stored["anchors"]),
            tuple(stored.get("ordered", ())),
            *(tuple(Scaling(**fields) for fields in each) for each in scalings),
        )


def _scalings(problems: Sequence[Mapping[str, Any]]) -> tuple[Scaling, ...]:
    # The entries of arrays take turns, so that a long one crowds out no other condition.
    names = list(dict.fromkeys(name for each in problems for name in each))
    names = sorted(names, key=lambda name: int(match[1]) if (match := ENTRY.search(name)) else 0)
    names = names[:MOST_CONDITIONS]
    return tuple(
        Scaling.of(name, [each.get(name, [np.nan]) for each in problems]) for name in names
    )


def _is_ordered(variable: Variable, designs: Array) -> bool:
    if variable.choices or designs.shape[1] < SHORTEST_VECTOR or len(variable.mesh) > 2:
        return False
    centred = np.nan_to_num(designs - designs.mean(axis=1, keepdims=True))
    neighbours = (centred[:, 1:] * centred[:, :-1]).sum()
    return bool(variable.shape) or bool(neighbours >= ORDERED * np.square(centred).sum())


def _coarse(variable: Variable) -> Variable:
    mesh = variable.mesh
    scale = min(1.0, (MOST_CELLS[len(mesh)] / prod(mesh)) ** (1 / len(mesh)))
    return on_mesh(variable, tuple(max(1, int(scale * cells)) for cells in mesh))
