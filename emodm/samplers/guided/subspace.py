"""A few directions in which good designs probably differ, so that few results can explore them."""

from dataclasses import dataclass

import numpy as np

from emodm.arrays import Array
from emodm.space.codec import Codec
from emodm.space.conditions import Conditions, per_variable
from emodm.space.modes import principal_directions

OF_DESIGNS, OF_FEATURES = 24, 20
"""At most so many directions come from good designs, and from what describes the variables."""

FEATURE_SIZE = 0.03
"""The deviation along the first of the latter, as a root mean square: about a draw's error."""

ALONG_FRONT = 3
"""So many leading directions only move along the front, and are cut to the next one's size."""

MOST_DESCRIPTIONS = 16
"""So many per-variable conditions are features of the surrogate."""


@dataclass(frozen=True)
class Subspace:
    directions: Array  # [r, d], orthonormal, or zero
    deviations: Array  # [r], falling

    @staticmethod
    def of(designs: Array, features: Array) -> "Subspace":
        """The principal directions of designs, then those of features, [any, d], and the level."""
        d = designs.shape[1]
        directions, deviations = principal_directions(designs - designs.mean(axis=0), OF_DESIGNS)
        centred = features - features.mean(axis=1, keepdims=True)
        level = np.full(d, np.linalg.norm(centred) / d**0.5 / 2 or 1.0)
        more, sizes = principal_directions(np.vstack([centred, level]), OF_FEATURES)
        sizes = FEATURE_SIZE * d**0.5 * (sizes / sizes[0]) ** 0.5
        spanning = np.vstack([directions * deviations[:, None], more * sizes[:, None]])
        directions, deviations = principal_directions(spanning, len(spanning))
        return Subspace(directions, deviations * len(spanning) ** 0.5)

    def steps(self, n: int, rng: np.random.Generator) -> Array:
        """Random ones, [n, d], with a root mean square of about 1."""
        sizes = self.deviations.clip(max=self.deviations[ALONG_FRONT] or np.inf)
        sizes = sizes / np.linalg.norm(sizes) * self.directions.shape[1] ** 0.5
        return np.asarray(rng.normal(size=(n, len(sizes))) * sizes @ self.directions)


def descriptions(codec: Codec, conditions: Conditions) -> Array:
    """The per-variable conditions that vary, as unit rows, [any, d].

    Outputs often depend on a design through its product with one, as a cost does with prices.
    """
    rows = np.nan_to_num([*per_variable(codec, conditions).values()]).reshape(-1, codec.n_var)
    rows = rows[np.ptp(rows, axis=1) > 0][:MOST_DESCRIPTIONS]
    rows = rows / np.abs(rows).max(axis=1, keepdims=True)
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def standardised(rows: Array) -> Array:
    centred = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(centred / (centred.std(axis=1, keepdims=True) + 1e-300))
