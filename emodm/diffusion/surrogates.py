"""Past problems' surrogates, distilled into one network with a head for each run.

The first layer weighs a line, a parabola and two bends of every variable. Its weights are a table
over the past problems' cells plus a function of each token's channels, so that it serves any mesh.
Its outputs are those of the Gaussian processes: warped, and standardised within each run.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from emodm.arrays import Array, Indices
from emodm.diffusion.tokens import Tokens, Vocabulary
from emodm.gp.kernel import harmonics
from emodm.space.codec import Codec
from emodm.space.layout import carry, outputs_in, rearranged

BASIS, WIDTH = 4, 64

TOKEN_GAIN = 0.3
"""The tokens' weights start about as large as the table's."""


class Surrogates(nn.Module):
    def __init__(self, cells: int, channels: int, runs: int, outputs: int) -> None:
        super().__init__()
        self.sizes = {"cells": cells, "channels": channels, "runs": runs, "outputs": outputs}
        self.table = nn.Parameter(0.1 * torch.randn(BASIS, cells, WIDTH))
        self.of_token = nn.Sequential(
            nn.Linear(channels + 1, WIDTH), nn.SiLU(), nn.Linear(WIDTH, BASIS * WIDTH)
        )
        self.run = nn.Parameter(torch.zeros(runs, 2, WIDTH))
        self.middle = nn.Linear(2 * WIDTH, WIDTH)
        self.leave = nn.Linear(3 * WIDTH, outputs)
        self.scale = nn.Parameter(torch.ones(runs, outputs))
        self.level = nn.Parameter(torch.zeros(runs, outputs))

    def weights(self, channels: Tensor, table: Tensor) -> Tensor:
        """The first layer for tokens with these channels, [..., d, c]: [..., BASIS * d, WIDTH]."""
        padded = functional.pad(channels, (0, 1))  # A layer needs an input, even with no channels.
        own: Tensor = self.of_token(padded).unflatten(-1, (BASIS, WIDTH)).movedim(-2, -3)
        return torch.div((table + TOKEN_GAIN * own).flatten(-3, -2), self.table.shape[1] ** 0.5)

    def forward(self, U: Tensor, weights: Tensor) -> Tensor:
        """Designs, [runs or 1, n, d], to [runs, n, outputs]."""
        basis = harmonics(U.flatten(0, 1), BASIS).view(*U.shape[:2], -1)
        z = basis @ weights + self.run[:, :1]
        first = torch.cat([functional.silu(z), z.square() / 4], dim=2)
        second = functional.silu(self.middle(first) + self.run[:, 1:])
        outputs = self.leave(torch.cat([first, second], dim=2))
        return torch.addcmul(self.level[:, None], outputs, self.scale[:, None])


def past_surrogates(
    network: Surrogates, vocabulary: Vocabulary, tokens: Tokens, codec: Codec, cells: Indices
) -> Callable[[Tensor], Tensor]:
    """As functions of these of a codec's cells: [n, cells] to [outputs, n, runs].

    The outputs are the codec's objectives and constraints. One that no past run had is 0.
    """
    own, mesh, anchors = tokens.codec, vocabulary.mesh, vocabulary.anchors

    def placed(values: Array, source: Codec) -> Array:
        return rearranged(values, source, codec, anchors, nearest=True)[:, cells]

    def tensor(values: Array) -> Tensor:
        return torch.tensor(np.nan_to_num(values), dtype=torch.float32)

    (counterparts,) = placed(np.arange(float(mesh.n_var))[None], mesh)
    known, nodes = np.isfinite(counterparts), np.nan_to_num(counterparts).astype(int)
    # A variable weighs as much as it did, however many of its cells there are now.
    kinds = vocabulary.read(mesh, {}).kinds
    then, now = np.bincount(kinds), np.bincount(kinds[nodes], known, kinds.max() + 1)
    share = tensor(np.tile(known * (then / now.clip(1))[kinds[nodes]], BASIS)[:, None])
    table = network.table[:, nodes] * tensor(placed(tokens.matched[None] * 1.0, own).T)
    weights = share * network.weights(tensor(placed(tokens.channels.T, own).T), table)

    # Named variables may have other bounds now. Two points fix the map, up to a log scale's curve.
    quartiles = np.repeat([[0.25], [0.75]], codec.n_var, axis=1)
    low, high = tensor(placed(carry(quartiles, codec, own, anchors), own))
    columns = np.full(codec.n_obj + len(codec.constraints), np.nan)
    (found,) = outputs_in(codec, np.arange(float(network.leave.out_features))[None], mesh)
    columns[: len(found)] = found
    chosen, present = np.nan_to_num(columns).astype(int), tensor(np.isfinite(columns) * 1.0)

    def predict(U: Tensor) -> Tensor:
        outputs: Tensor = network(torch.lerp(low, high, 2 * U.float().cpu() - 0.5)[None], weights)
        return (outputs[..., chosen] * present).permute(2, 1, 0).to(U)

    return predict
