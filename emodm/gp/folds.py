"""Finding outputs of the form |h| - c, such as a value that must stay within a band.

The kink spoils every smooth model, while h itself may be almost linear. Its lost signs are
recovered as in phase retrieval: a sparse linear fit and the signs that it predicts take turns.
"""

import numpy as np
import torch

from emodm.arrays import Array, Indices
from emodm.gp import sparse

WIDTHS = (0.1, 0.2, 0.3, 0.5, 1.0, 1.0)
"""Each turn weighs about this share of the rows, starting around the best one, on its own side."""

UNFOLDED = 0.3
"""The signs are kept if they bring the squared residuals down to this share."""


def unfolded(U: Array, values: Array, centre: int) -> tuple[Array, Indices]:
    """The values, [n, k], with each folded column as two smooth ones, whose maximum it is.

    Also returns the column that each new one stands for.
    """
    rows, least = torch.as_tensor(U), values.min(axis=0)
    sizes = torch.as_tensor((values - least).T)
    distances = (rows - rows[centre]).square().sum(1)

    def fitted(y: torch.Tensor, width: float) -> tuple[torch.Tensor, torch.Tensor]:
        weights = 1 / (1 + (distances / distances.quantile(width).clamp_min(1e-12)) ** 2)
        slopes = sparse.select(lambda columns: columns * weights[:, None], rows, y) @ rows.T
        line = slopes + ((y - slopes) @ weights**2 / (weights @ weights))[:, None]
        return line, (y - line).square() @ weights**2

    signed = sizes
    for width in WIDTHS:
        line, residual = fitted(signed, width)
        signed = sizes.copysign(line)
    folded = (residual < UNFOLDED * fitted(sizes, WIDTHS[-1])[1]).numpy()
    h = signed.T.numpy()[:, folded]
    columns = np.concatenate([np.flatnonzero(each) for each in (~folded, folded, folded)])
    return np.hstack([values[:, ~folded], h + least[folded], least[folded] - h]), columns
