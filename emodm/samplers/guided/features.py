"""What the surrogate sees of a design: a few features, and each variable's own harmonics."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from emodm.arrays import Array, Indices
from emodm.samplers.guided.recall import PastObjectives
from emodm.space.modes import Modes

DETAIL_LEVELS = (1, 4, 16, 32)
"""The size of what lies beyond this many modes is a feature: smooth problems punish it."""

OCTAVES = (0, 1, 2, 4, 8, 16, 32, 64)
"""Harmonics share one variance within each of these bands."""

SALIENT_BANDS = (0, 4, 16, 64)
"""Salient variables have all harmonics in any dimension, and variances of their own."""

MOST_HARMONICS = 1000
"""Over all variables. More than there are evaluations cannot be told from noise."""

POOLED_BANDS, POOLING_MODES = (0, 2, 4, 8, 32), 12
"""Harmonics are also summed along each vector, with smooth weights. That is the form of an integral
of a local quantity, and takes far fewer evaluations to learn than each variable's own."""

MOST_POOLED = 16_000
"""Harmonics times variables: a limit on time."""

DIRECTIONS = 16
"""The leading directions of past Pareto sets are features too."""

ALL_WATCHED, WATCHED = 1000, 500
"""Beyond the first number of cells the fitted rows cannot tell their slopes apart, so a sample of
the second number serves as well, at a fraction of the time."""

MOST_SALIENT = 12
"""Salient variables are attended ones that belong to no smooth shape."""


class Features:
    """Functions of the `watched` variables, which are all that the surrogate is shown.

    `directions` are those of past Pareto sets, and `recall` gives past objectives on any variables.
    `extra` inputs may follow the variables. They are attended, and the only salient ones.
    """

    def __init__(
        self,
        attended: Indices,
        modes: Modes,
        device: torch.device,
        directions: Array | None = None,
        recall: Callable[[Indices], PastObjectives] | None = None,
        extra: int = 0,
    ) -> None:
        self.watched = watched = _watched(attended, modes)
        width = min(len(modes.covered), ALL_WATCHED)  # Unlike d, it stays when attention moves.
        self.d, self.device, modes = len(watched), device, modes.on(watched)
        attended, added = np.searchsorted(watched, attended), self.d + np.arange(extra)
        salient = attended[~modes.covered[attended] & modes.covered.any()][:MOST_SALIENT]
        self.salient = torch.as_tensor(added if extra else salient, device=device)
        self._attended = torch.as_tensor(np.r_[attended, added], device=device)

        if directions is None:
            directions = modes.shapes[:0]
        else:
            directions = directions[:DIRECTIONS, watched] * (directions.shape[1] / self.d) ** 0.5
        self._past = recall(watched) if recall else None
        self._linear = self.tensor(np.vstack([modes.shapes, directions]) / self.d**0.5)
        self._covered = self.tensor(modes.covered / self.d)
        levels = np.array(DETAIL_LEVELS if len(modes.order) else ())
        self._within = self.tensor(modes.order[:, None] < levels)
        self.sizes = (len(self._attended), len(modes.order), len(directions), len(levels))

        self.octaves = [e for e in OCTAVES if e <= 2 or e * width <= MOST_HARMONICS]
        most_pooled = MOST_POOLED * modes.covered.any()
        self.pooled_octaves = [e for e in POOLED_BANDS if e <= 2 or e * width <= most_pooled]
        low = modes.order < POOLING_MODES
        damping = (self.d * (1.0 + modes.order[low, None])) ** 0.5
        self._pooling = self.tensor(modes.shapes[low] / damping)

    def tensor(self, array: object) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float64, device=self.device)

    def design(self, U: Tensor) -> Tensor:
        """U without the extra inputs. A needless slice would cost a copy in every gradient."""
        return U[:, : self.d] if U.shape[1] > self.d else U

    def __call__(self, U: Tensor) -> Tensor:
        """Attended variables, modes, directions from history and sizes of detail: [n, p]."""
        design = self.design(U)
        linear = design @ self._linear.T
        coarse = linear[:, : len(self._within)].square() @ self._within
        detail = (design.square() @ self._covered)[:, None] - coarse
        return torch.cat([U[:, self._attended], linear, (detail.clamp_min(0) + 1e-8).sqrt()], dim=1)

    def trends(self, U: Tensor, features: Tensor) -> list[Tensor]:
        """Groups of features that an output may follow linearly: energies, and past objectives."""
        energies = 10 * features[:, features.shape[1] - self.sizes[-1] :].square()
        return [energies, self._past(self.design(U)) if self._past else U[:, :0]]

    def bands(self, U: Tensor) -> list[Tensor]:
        """Each band's harmonics, [n, any]: every variable's own, pooled ones, and salient ones."""
        values = harmonics(self.design(U), max(self.octaves[-1], self.pooled_octaves[-1]))
        own = values[:, : self.octaves[-1]] / self.d**0.5
        pooled = values[:, : self.pooled_octaves[-1]] @ self._pooling.T
        salient = harmonics(U[:, self.salient], SALIENT_BANDS[-1])
        kinds = (own, self.octaves), (pooled, self.pooled_octaves), (salient, SALIENT_BANDS)
        return [
            part[:, start:stop].flatten(1)
            for part, edges in kinds
            for start, stop in pairwise(edges)
        ]

    def per_variable(self, weights: list[Tensor]) -> tuple[Tensor, Tensor]:
        """Turn the bands' weights into [k, harmonics, variables]: for all, and for the salient."""
        own, pooled = len(self.octaves) - 1, len(self.pooled_octaves) - 1
        k, count = len(weights[0]), max(self.octaves[-1], self.pooled_octaves[-1])
        common = weights[0].new_zeros(k, count, self.d)
        alone = torch.cat(weights[:own], dim=1).view(k, -1, self.d)
        common[:, : self.octaves[-1]] = alone / self.d**0.5
        shared = torch.cat(weights[own : own + pooled], dim=1)
        shared = shared.view(k, self.pooled_octaves[-1], len(self._pooling))
        common[:, : self.pooled_octaves[-1]] += shared @ self._pooling
        salient = torch.cat(weights[own + pooled :], dim=1)
        return common, salient.view(k, SALIENT_BANDS[-1], len(self.salient))


def _watched(attended: Indices, modes: Modes) -> Indices:
    """Of very long vectors, evenly spaced cells. The features are means, which these estimate."""
    cells = np.flatnonzero(modes.covered)
    if len(cells) > ALL_WATCHED:
        cells = cells[((np.arange(WATCHED) + 0.5) * len(cells) / WATCHED).astype(int)]
    return np.union1d(cells, np.r_[attended, np.flatnonzero(~modes.covered)])


def harmonics(U: Tensor, count: int) -> Tensor:
    """Of each variable a line, a parabola and then cosines: [n, d] -> [n, count, d]."""
    centred = 2 * U[:, None] - 1
    k = torch.arange(3, count + 1, device=U.device, dtype=U.dtype)[:, None]
    waves = torch.cos(math.pi * k * U[:, None])
    return torch.cat([centred, 1.5 * centred * centred - 0.5, waves], dim=1)
