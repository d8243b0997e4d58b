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
    """Orthonormal shapes, [r, d]. `order` is 0 for a constant, and counts the sign changes."""

    shapes: Array
    order: Indices
    covered: Mask

    @staticmethod
    def of(codec: Codec, apart: Mask | None = None) -> "Modes":
        """The shapes of every long vector. They are zero at the variables that stand `apart`.

        Their number does not depend on `apart`: a shape with no room left is zero throughout.
        """
        free = ~(codec.fixed | codec.categorical)
        vectors = [np.flatnonzero(free[part]) + part.start for part in codec.slices.values()]
        vectors = [vector for vector in vectors if len(vector) >= SHORTEST_VECTOR]
        most = max(1, min(MODES_PER_VECTOR, MODES_IN_ALL // max(len(vectors), 1)))
        shapes, order = [np.zeros((0, codec.n_var))], [np.zeros(0, dtype=int)]
        for vector in vectors:
            order.append(np.arange(min(most, len(vector))))
            shapes.append(np.zeros((len(order[-1]), codec.n_var)))
            cells = vector if apart is None else vector[~apart[vector]]
            count = min(most, len(cells))
            shapes[-1][:count, cells] = cosines(count, len(cells))
        stacked = np.vstack(shapes)
        return Modes(stacked, np.concatenate(order), np.asarray(stacked.any(axis=0)))

    def on(self, cells: Indices) -> "Modes":
        """The same shapes on some of the variables only, made orthonormal again."""
        if len(cells) == len(self.covered):
            return self
        shapes, present = self.shapes[:, cells], self.shapes.any(axis=1)
        basis, triangle = np.linalg.qr(shapes[present].T)
        shapes[present] = (basis * np.sign(triangle.diagonal())).T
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
