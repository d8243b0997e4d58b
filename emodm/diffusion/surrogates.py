"""Past problems' surrogates, distilled into one network with a head for each run.

The first layer weighs a line, a parabola and two bends of every variable. Its weights are a table
over the past problems' cells plus a function of each token's channels, so that it serves any mesh.
Its outputs are those of the Gaussian processes: warped, and standardised within each run.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from emodm.arrays import Array, Indices
from emodm.diffusion.tokens import Tokens, Vocabulary
from emodm.gp.kernel import harmonics
from emodm.space.codec import Codec
from emodm.space.layout import outputs_in, rearranged
from emodm.space.transfer import transfer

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
    before, now = np.bincount(kinds), np.bincount(kinds[nodes], known, kinds.max() + 1)
    share = tensor(np.tile(known * (before / now.clip(1))[kinds[nodes]], BASIS)[:, None])
    table = network.table[:, nodes] * tensor(placed(tokens.matched[None] * 1.0, own).T)
    weights = share * network.weights(tensor(placed(tokens.channels.T, own).T), table)

    low, high = tensor(placed(_quartiles(codec, own), own))
    columns = np.full(codec.n_obj + len(codec.constraints), np.nan)
    (found,) = outputs_in(codec, np.arange(float(network.leave.out_features))[None], mesh)
    columns[: len(found)] = found
    chosen, present = np.nan_to_num(columns).astype(int), tensor(np.isfinite(columns) * 1.0)

    def predict(U: Tensor) -> Tensor:
        then = torch.lerp(low, high, 2 * U.float().cpu() - 0.5).clamp(0, 1)
        outputs: Tensor = network(then[None], weights)
        return (outputs[..., chosen] * present).permute(2, 1, 0).to(U)

    return predict


def _quartiles(codec: Codec, own: Codec) -> Array:
    """Where a quarter and three quarters of each range lie within the past bounds, [2, d].

    They fix the map between the two unit cubes, up to the curve of a log scale.
    """
    if not (codec.named and own.named):
        return np.repeat([[0.25], [0.75]], own.n_var, axis=1)
    plain = tuple(replace(v, integer=False, step=0.0, levels=()) for v in codec.variables)
    free = replace(codec, variables=plain, input_constraints=())
    X = transfer(free.decode(np.repeat([[0.25], [0.75]], free.n_var, axis=1)), free, own)
    with np.errstate(divide="ignore", invalid="ignore"):  # A past log scale may not reach so far.
        return np.nan_to_num(own.encode(X), neginf=0.0)
