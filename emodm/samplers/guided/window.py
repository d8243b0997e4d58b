"""What the surrogate is shown of a very long design."""

from dataclasses import dataclass

import numpy as np

from emodm.arrays import Array, Indices
from emodm.space.codec import Codec
from emodm.space.modes import Modes

ALL_WATCHED, WATCHED = 1000, 500
"""Beyond the first number of cells the fitted rows cannot tell their slopes apart, so a sample of
the second number serves as well, at a fraction of the time."""

FEWEST = 32
"""Of each vector: enough for its modes."""


@dataclass(frozen=True)
class Window:
    """Evenly spaced cells, corrected so that they show a design's exact place in some shapes."""

    cells: Indices
    shapes: Array  # [r, d], orthonormal
    reading: Array  # [cells, r]: from the cells to the coefficients of the shapes

    @staticmethod
    def of(codec: Codec, attended: Indices, modes: Modes, exact: Array) -> "Window":
        """`exact`, [any, d], spans the shapes."""
        if modes.covered.sum() <= ALL_WATCHED:
            return Window(np.arange(codec.n_var), exact[:0], exact[:0].T)
        parts = [attended, np.flatnonzero(~modes.covered)]
        for variable in codec.variables:
            part = codec.slices[variable.name]
            own = part.start + np.flatnonzero(modes.covered[part])
            count = max(round(WATCHED * len(own) / modes.covered.sum()), min(len(own), FEWEST))
            # A fixed stride would keep to a few columns of a grid.
            offsets = np.random.default_rng(0).random(count) if variable.shape else 0.5
            parts.append(own[((np.arange(count) + offsets) * len(own) / max(count, 1)).astype(int)])
        cells = np.unique(np.concatenate(parts))
        _, sizes, shapes = np.linalg.svd(exact, full_matrices=False)
        shapes = shapes[sizes > 1e-6]
        return Window(cells, shapes, np.linalg.pinv(shapes[:, cells], rcond=1e-3))

    def __call__(self, U: Array) -> Array:
        shown = U[:, self.cells]
        if len(self.shapes):
            shown += (U @ self.shapes.T - shown @ self.reading) @ self.shapes[:, self.cells]
        return shown

    def weights(self, directions: Array) -> Array:
        """Those of the cells that give each direction's projection, scaled as a unit vector's."""
        if len(self.cells) == directions.shape[1]:
            return directions
        share = len(self.cells) / directions.shape[1]
        return np.asarray(directions @ self.shapes.T @ self.reading.T * share**0.5)
