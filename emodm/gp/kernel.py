"""What the kernel sees of a design: a few features, and groups of basis functions."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import Tensor

from emodm.arrays import Array, Indices, Mask

DETAIL_LEVELS = (1, 4, 16, 32)
"""The size of what lies beyond this many modes is a feature: smooth problems punish it."""

OCTAVES = (0, 1, 2, 3, 4, 8, 16, 32, 64)
"""Harmonics share one variance within each of these bands."""

NEAR_BOUND, BEND_MEAN = 0.03, 0.86
"""A bend is the logarithm of the distance to this far beyond a bound, less its mean."""

SALIENT_BANDS = (0, 4, 16, 64)
"""Salient variables have all harmonics in any dimension, and variances of their own."""

MOST_HARMONICS = 1000
"""Over all variables. More than there are evaluations cannot be told from noise."""

POOLED_BANDS, POOLING_MODES = (0, 2, 4, 8, 32), 12
"""Harmonics are also summed along each vector, with smooth weights. That is the form of an integral
of a local quantity, and takes far fewer evaluations to learn than each variable's own."""

POOLED_DIRECTIONS = 0.5
"""They are summed with the weights of each further direction too, at this scale."""

MOST_POOLED = 16_000
"""Harmonics times variables: a limit on time."""

MOST_INDICATORS = 40
"""The indicators of unordered choices have length scales of their own, if they are so few."""

MOST_SALIENT = 12
"""Salient variables are attended ones that belong to no smooth shape."""


@dataclass(frozen=True)
class Structure:
    """What is known beforehand of how the d variables act."""

    attended: Indices  # those with a length scale of their own
    shapes: Array  # [r, d], orthonormal smooth modes along vectors
    order: Indices  # [r], each mode's sign changes
    covered: Mask  # [d], the variables that some mode moves
    directions: Array  # [any, d], further directions with a length scale of their own
    choices: Indices  # [d], how many unordered values a variable has; 0 for a number
    width: int  # the number of variables from which the number of harmonics follows

    @staticmethod
    def plain(d: int) -> "Structure":
        """Unordered variables, each with its own length scale."""
        none = np.zeros((0, d))
        return Structure(
            np.arange(d), none, np.arange(0), np.zeros(d, dtype=bool), none, np.zeros(d, int), d
        )


class Kernel:
    """`extra` inputs may follow the variables. They are attended, and the only salient ones.

    Without `waves`, each variable's own function is a parabola.
    """

    def __init__(
        self,
        structure: Structure,
        device: torch.device,
        extra: int = 0,
        waves: bool = True,
    ) -> None:
        self.device, order = device, structure.order
        self._variables, self._choices = len(structure.covered), structure.choices
        indicators = int(structure.choices.sum())
        shapes, directions = (
            np.pad(A, ((0, 0), (0, indicators))) for A in (structure.shapes, structure.directions)
        )
        covered, attended = np.pad(structure.covered, (0, indicators)), structure.attended
        self.d, width = len(covered), structure.width + indicators if waves else math.inf
        added = self.d + np.arange(extra)
        salient = attended[~covered[attended] & covered.any()][: MOST_SALIENT * waves]
        if indicators <= MOST_INDICATORS:
            attended = np.r_[attended, np.arange(self._variables, self.d)]
        self.salient = torch.as_tensor(added if extra else salient, device=device)
        self._attended = torch.as_tensor(np.r_[attended, added], device=device)

        self._linear = self.tensor(np.vstack([shapes, directions]) / self.d**0.5)
        self._covered = self.tensor(covered / self.d)
        levels = np.array(DETAIL_LEVELS if len(order) else ())
        self._within = self.tensor(order[:, None] < levels)
        self.sizes = (len(self._attended), len(order), len(directions), len(levels))

        self.octaves = [
            e for e in OCTAVES if e <= (4 if waves else 2) or e * width <= MOST_HARMONICS
        ]
        most_pooled = MOST_POOLED * covered.any()
        self.pooled_octaves = [e for e in POOLED_BANDS if e <= 2 or e * width <= most_pooled]
        low = order < POOLING_MODES
        self._pooling = self.tensor(
            np.vstack(
                [shapes[low] / (1.0 + order[low, None]) ** 0.5, POOLED_DIRECTIONS * directions]
            )
            / self.d**0.5
        )

    def tensor(self, array: object) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float64, device=self.device)

    def inputs(self, U: Tensor) -> Tensor:
        """U with each unordered choice as indicators, so that their order does not matter."""
        if not len(columns := np.flatnonzero(self._choices)):
            return U
        owners, counts = np.repeat(columns, self._choices[columns]), self._choices[columns]
        values = self.tensor(np.concatenate([np.arange(count) for count in counts]))
        indicators = (U[:, owners] * self.tensor(self._choices[owners])).floor() == values
        numbers = U[:, : self._variables] * self.tensor(self._choices == 0)
        return torch.cat([numbers, indicators, U[:, self._variables :]], dim=1)

    def design(self, U: Tensor) -> Tensor:
        """U without the extra inputs. A needless slice would cost a copy in every gradient."""
        return U[:, : self.d] if U.shape[1] > self.d else U

    def features(self, U: Tensor) -> Tensor:
        """Attended variables, modes, directions and sizes of detail: [n, p]."""
        design = self.design(U)
        linear = design @ self._linear.T
        coarse = linear[:, : len(self._within)].square() @ self._within
        detail = (design.square() @ self._covered)[:, None] - coarse
        return torch.cat([U[:, self._attended], linear, (detail.clamp_min(0) + 1e-8).sqrt()], dim=1)

    def energies(self, features: Tensor, origin: Tensor) -> list[Tensor]:
        """Squares that an output may follow linearly: of the detail, and along the directions."""
        details = features.shape[1] - self.sizes[3]
        along = (features - origin)[:, details - self.sizes[2] : details]
        return [10 * features[:, details:].square(), 100 * along.square()][
            : 1 + bool(self.sizes[2])
        ]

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

    def hyperprior(self, prior_means: bool = False) -> tuple[Array, Array]:
        """The mean and covariance of theta. It is wide, but ties like entries to each other."""
        attended, modes, directions, details = self.sizes
        groups = [  # size, mean, deviation shared by the group, deviation of each entry
            (attended, np.log(0.3 / min(self.d, 30)), 2.0, 2.0),
            (modes, -2.0, 2.0, 1.5),
            (directions, -2.0, 2.0, 1.5),
            (details, -2.0, 2.0, 2.0),
            (1, -2.0, 0.0, 3.0),  # the distance between whole designs
            (1, -3.0, 0.0, 4.0),  # energies
            (directions > 0, 0.0, 0.0, 4.0),  # squares along the directions
            (prior_means, 2.0, 0.0, 3.0),  # the average of the prior means
            (prior_means, 0.0, 0.0, 3.0),  # how they differ
            (2, -3.0, 3.0, 3.0),  # lines and parabolas
            (len(self.octaves) - 3, -5.0, 3.0, 3.0),  # waves
            (len(self.pooled_octaves) - 1, -4.0, 3.0, 3.0),  # pooled harmonics
            (len(SALIENT_BANDS) - 1, -8.0, 3.0, 3.0),  # salient harmonics
            (2, -9.0, 3.0, 4.0),  # noise
        ]
        mean = np.concatenate([np.full(int(size), centre) for size, centre, _, _ in groups])
        covariance = block_diag(
            *[shared**2 + own**2 * np.eye(int(size)) for size, _, shared, own in groups]
        )
        lengths = sum(self.sizes) + 1
        covariance[:lengths, :lengths] += 2.0**2
        return mean, covariance


def harmonics(U: Tensor, count: int) -> Tensor:
    """Of each variable a line, a parabola, two bends and then cosines: [n, d] -> [n, count, d]."""
    U = U[:, None]
    parts = [centred := 2 * U - 1, 1.5 * centred * centred - 0.5]
    if count > 2:
        k = torch.arange(3, count - 1, device=U.device, dtype=U.dtype)[:, None]
        parts += [*bends(U), torch.cos(math.pi * k * U)]
    return torch.cat(parts, dim=1)


def bends(U: Tensor) -> list[Tensor]:
    """Curves that steepen toward each bound, as a stress does when a size nears zero."""
    inside = U.clamp(0, 1)
    return [(NEAR_BOUND + each).log() + BEND_MEAN for each in (inside, 1 - inside)]
