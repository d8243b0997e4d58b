"""Distilling past runs' results and Gaussian processes into the network of past surrogates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from emodm.arrays import Array
from emodm.diffusion.fitting import descend, robust
from emodm.diffusion.surrogates import Surrogates
from emodm.diffusion.tokens import Vocabulary
from emodm.runs.run import Run
from emodm.space.layout import carry, outputs_in

BATCH, LEARNING_RATE, WEIGHT_DECAY = 256, 1e-2, 0.05

MOST_CELLS, MOST_STEPS, CELL_STEPS = 1200, 1500, 400_000
"""Limits on the time: on the cells, on the steps, and on their product."""

SMALL_ERROR = 0.05
"""In standard deviations of an output. Larger errors count linearly."""

TABLE_WITHHELD = 0.5
"""So often where only the conditions will describe a problem of another size."""


@dataclass(frozen=True)
class Samples:
    """One run's, on the vocabulary's mesh."""

    U: Array
    values: Array  # of the objectives and then the constraints, NaN where unknown
    channels: Array
    matched: Array

    @staticmethod
    def of(vocabulary: Vocabulary, run: Run, U: Array, values: Array) -> "Samples":
        tokens = vocabulary.read(run.codec, run.conditions)
        U = vocabulary.on_mesh(carry(U, run.codec, tokens.codec, vocabulary.anchors), tokens)
        # A spare column makes the layout's constraints appear, even if this run has none.
        mesh, padded = vocabulary.mesh, np.c_[values, np.full(len(U), np.nan)]
        return Samples(
            np.nan_to_num(U, nan=0.5),
            outputs_in(mesh, padded, run.codec),
            vocabulary.on_mesh(tokens.channels.T, tokens).T,
            vocabulary.on_mesh(tokens.matched[None] * 1.0, tokens),
        )


def fit_surrogates(
    vocabulary: Vocabulary,
    samples: Sequence[Samples],
    steps: int,
    rng: np.random.Generator,
    device: str,
    progress: bool,
) -> Surrogates:
    def tensor(arrays: object) -> Tensor:
        return torch.as_tensor(np.array(arrays), dtype=torch.float32, device=device)

    U, values, channels, matched = (
        tensor([getattr(each, name) for each in samples])
        for name in ("U", "values", "channels", "matched")
    )
    (runs, rows, cells), known, m = U.shape, values.isfinite(), vocabulary.mesh.n_obj
    network = Surrogates(cells, channels.shape[2], runs, values.shape[2]).to(device)
    # The objectives count about as much as all the constraints.
    weight = known / known.sum(2, keepdim=True).clamp_min(1)
    weight[..., :m] = known[..., :m] / m
    withheld = TABLE_WITHHELD if vocabulary.per_variable and not vocabulary.ordered else 0.0

    def loss() -> Tensor:
        chosen = rng.integers(rows, size=max(BATCH // runs, 1))
        given = matched[..., None] * tensor(rng.random((runs, 1, 1, 1)) >= withheld)
        predicted = network(U[:, chosen], network.weights(channels, network.table * given))
        errors = robust(predicted - values[:, chosen].nan_to_num(), SMALL_ERROR)
        return (errors * weight[:, chosen]).sum(2).mean()

    steps = min(steps, MOST_STEPS, CELL_STEPS // cells)
    descend(network, loss, steps, LEARNING_RATE, WEIGHT_DECAY, progress)
    return network
