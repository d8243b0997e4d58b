"""Smooth shapes along a problem's vectors: a basis that runs from coarse to fine."""

from dataclasses import dataclass

import numpy as np

from emodm.arrays import Array, Indices, Mask
from emodm.space.codec import Codec

SHORTEST_VECTOR = 8
"""A shorter vector is as easily searched variable by variable."""

MODES_PER_VECTOR = 32
"""About as many shape coefficients as a thousand evaluations can determine."""

MODES_IN_ALL = 64


@dataclass(frozen=True)
class Modes:
    """Orthonormal shapes, [r, d]. `order` is 0 for a constant, and grows with the sign changes."""

    shapes: Array
    order: Indices
    covered: Mask

    @staticmethod
    def of(codec: Codec, apart: Mask | None = None) -> "Modes":
        """The shapes of every long vector. They are zero at the variables that stand `apart`.

        Their number does not depend on `apart`: a shape with no room left is zero throughout.
        """
        free = ~(codec.fixed | codec.categorical)
        parts = [(v, codec.slices[v.name]) for v in codec.variables]
        vectors = [(v, part) for v, part in parts if free[part].sum() >= SHORTEST_VECTOR]
        most = max(1, min(MODES_PER_VECTOR, MODES_IN_ALL // max(len(vectors), 1)))
        shapes, order = [np.zeros((0, codec.n_var))], [np.zeros(0, dtype=int)]
        for variable, part in vectors:
            rank = len(variable.mesh)  # A grid has as many shapes of each order as it has axes.
            count = min(rank * (most - 1) + 1, int(free[part].sum()))
            order.append(-(-np.arange(count) // rank))
            shapes.append(np.zeros((count, codec.n_var)))
            cells = np.flatnonzero(free[part] if apart is None else (free & ~apart)[part])
            count = min(count, len(cells))
            shapes[-1][:count, part.start + cells] = (
                cosines(count, len(cells))
                if rank == 1
                else _grid_modes(count, variable.mesh, cells)
            )
        stacked = np.vstack(shapes)
        return Modes(stacked, np.concatenate(order), np.asarray(stacked.any(axis=0)))

    def on(self, cells: Indices) -> "Modes":
        """The same shapes on some of the variables only, made orthonormal again."""
        if len(cells) == len(self.covered):
            return self
        shapes, present = self.shapes[:, cells], self.shapes.any(axis=1)
        shapes[present] = _orthonormal(shapes[present])
        return Modes(shapes, self.order, self.covered[cells])

    def coarsen(self, U: Array, levels: Indices | int) -> Array:
        """Keep, of each row's vectors, only the shapes whose order is below its level."""
        kept = (U @ self.shapes.T) * (self.order < np.reshape(levels, (-1, 1)))
        return np.where(self.covered, kept @ self.shapes, U)

    @property
    def unit_shapes(self) -> Array:
        """The shapes, scaled to a root mean square of 1 along their vector."""
        return self.shapes * np.sqrt(np.count_nonzero(self.shapes, axis=1, keepdims=True))


def cosines(count: int, cells: int) -> Array:
    """The first rows of the orthonormal discrete cosine basis."""
    basis = np.cos(np.pi * np.outer(np.arange(count), (np.arange(cells) + 0.5) / cells))
    return np.asarray(basis / np.linalg.norm(basis, axis=1, keepdims=True))


def _grid_modes(count: int, mesh: tuple[int, ...], cells: Indices) -> Array:
    """Products of cosines along the axes, the longest waves first, orthonormal on these cells."""
    waves = np.indices([min(n, count) for n in mesh]).reshape(len(mesh), -1).T
    waves = waves[np.argsort(np.square(waves / mesh).sum(axis=1), kind="stable")[:count]]
    axes = zip(mesh, waves.T, np.unravel_index(cells, mesh), strict=True)
    products = np.prod([cosines(min(count, n), n)[np.ix_(k, at)] for n, k, at in axes], axis=0)
    return _orthonormal(products)


def _orthonormal(rows: Array) -> Array:
    basis, triangle = np.linalg.qr(rows.T)
    return np.asarray((basis * np.sign(triangle.diagonal())).T)


def principal_directions(centred: Array, count: int) -> tuple[Array, Array]:
    """The leading directions of the rows, [count, d], and the rows' deviation along each.

    Where the rows span fewer, the rest are zero. The sketch is Halko, Martinsson and Tropp's.
    """
    span = np.random.default_rng(0).normal(size=(centred.shape[1], min(2 * count, *centred.shape)))
    for _ in range(2):
        span = np.linalg.qr(centred.T @ (centred @ span))[0]
    _, lengths, turn = np.linalg.svd(centred @ span, full_matrices=False)
    found = min(count, int((lengths > 1e-9 * lengths[0]).sum()))
    directions, deviations = np.zeros((count, centred.shape[1])), np.zeros(count)
    directions[:found] = turn[:found] @ span.T
    deviations[:found] = lengths[:found] / len(centred) ** 0.5
    return directions, deviations
