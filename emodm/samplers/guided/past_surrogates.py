"""The objectives of past problems, as functions of the new problem's variables."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from emodm.arrays import Array, Indices
from emodm.diffusion.prior import Prior
from emodm.diffusion.surfaces import CONSTANT
from emodm.space.codec import Codec
from emodm.space.layout import carry

STEP = 1e-4
"""Of the finite differences that linearise the map from the prior's variables to the new ones."""

LEAST_STRETCH = 0.01
"""A variable that moves less than this, per unit of the past one, is taken to be unknown."""


@dataclass(frozen=True)
class PastSurrogates:
    """The surfaces of `diffusion.surfaces`, with z = U @ matrix + offset and o = U - centre."""

    forms: Tensor
    matrix: Tensor
    offset: Tensor
    centre: Tensor
    lines: Tensor
    parabolas: Tensor

    def __call__(self, U: Tensor) -> Tensor:
        """[n, cells] -> [n, surfaces]."""
        z, o = torch.addmm(self.offset, U, self.matrix), U - self.centre
        return ((z @ self.forms) * z).sum(2).T + o @ self.lines.T + o.square() @ self.parabolas.T


def past_surrogates(
    prior: Prior, codec: Codec, cells: Indices, device: torch.device
) -> PastSurrogates:
    """The prior's surfaces, as functions of these of the codec's variables."""
    inner, root = prior.centre.clip(0.01, 0.99), prior.layout.n_var**0.5

    def carried(U: Array) -> Array:
        return np.nan_to_num(carry(U, prior.layout, codec, prior.anchors)[:, cells])

    centre = carried(inner[None])[0]

    def displaced(directions: Array) -> Array:
        step = STEP / (np.abs(directions).max(initial=0) or 1.0)
        return np.asarray((carried(inner + step * directions) - centre) / step)

    matrix = np.linalg.pinv(displaced(prior.axes), rcond=0.05) / root
    offset = prior.axes @ (inner - prior.centre) / root - centre @ matrix
    # A variable whose range is now narrower is stretched. That multiplies a displacement, and
    # divides a slope once and a curvature twice.
    stretch = displaced(np.ones((1, len(inner))))[0]
    known = stretch > LEAST_STRETCH
    shrink, share = known / stretch.clip(LEAST_STRETCH), 1 / max(known.sum(), 1)
    arrays = (
        prior.surfaces,
        np.pad(matrix, ((0, 0), (0, 1))),
        np.append(offset, CONSTANT),
        centre,
        displaced(prior.profiles[:, 0]) * shrink**2 * share,
        displaced(prior.profiles[:, 1]) * shrink**3 * share,
    )
    return PastSurrogates(*(torch.as_tensor(a, dtype=torch.float64, device=device) for a in arrays))
