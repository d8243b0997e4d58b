"""Training the denoiser: noise is added to past designs, and it learns to take it away."""

import numpy as np
import torch
from scipy.spatial.distance import cdist
from torch import Tensor

from emodm.arrays import Array, Indices
from emodm.diffusion.corpus import Corpus
from emodm.diffusion.denoiser import SPREAD, Denoiser, Grid, Inputs, hints, shared_inputs
from emodm.diffusion.fitting import descend, robust
from emodm.diffusion.tokens import Vocabulary

TOKENS, DESIGNS = 3072, (8, 64)
"""A step sees about so many tokens, in a number of designs within these limits."""

SAMPLED, MOST_SHORT = 48, 256
"""Of the cells that have no order, a step sees so many, and all in short variables if so few."""

LEARNING_RATE, WEIGHT_DECAY, MOST_DECAY = 1e-2, 96.0, 2.0
"""The decay is divided by the squared number of runs. A few are otherwise learned by heart, while
many need every weight."""

LOG_NOISE = (0.5, 1.4)
"""The mean and deviation of the noise's logarithm. A draw is decided at the high levels."""

WITHHELD = 0.5
"""The blend and the evidence are each withheld this often, as a new problem may lack either."""

AT_BOUND, OVERSHOOT = 0.01, 0.2
"""A value this near a bound is learned as lying so far beyond it. A draw then hits it exactly."""

ROBUST = 0.3
"""Errors count linearly beyond this size, as the teacher's designs have outliers."""

JITTER, LEAST_JITTER = 64.0, 0.07
"""The noise on a problem's conditions, in squared distances between neighbouring past problems:
the first over their squared number. Where runs are too few, the network so ignores conditions."""


def fit_denoiser(
    vocabulary: Vocabulary,
    corpus: Corpus,
    steps: int,
    rng: np.random.Generator,
    device: str,
    progress: bool,
) -> Denoiser:
    def tensor(array: Array) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=device)

    U, owners, (runs, conditions) = corpus.designs, corpus.owners, corpus.conditions.shape
    targets = tensor(2 * U - 1 + OVERSHOOT * ((U > 1 - AT_BOUND) * 1.0 - (U < AT_BOUND)))
    blends, spread, evidence = map(tensor, (corpus.blends, corpus.spread, corpus.evidence))
    channels, matched = tensor(corpus.channels), tensor(corpus.matched)
    kinds = torch.as_tensor(vocabulary.read(vocabulary.mesh, {}).kinds, device=device)
    (always, sampled, grids), jitter = _cells(vocabulary), _jitter(corpus.conditions)
    shared, meshes = corpus.places.shape[1] + conditions, [list(mesh) for _, mesh in grids]
    network = Denoiser(channels.shape[2], vocabulary.kinds, shared, meshes, jitter).to(device)
    n = int(np.clip(TOKENS // (len(always) + min(SAMPLED, len(sampled))), *DESIGNS))
    batches = iter(rng.choice(len(U), (steps, n), p=1 / np.bincount(owners)[owners] / runs))

    def inputs(rows: Indices, cells: Indices) -> Inputs:
        of_run, shown = np.ix_(owners[rows], cells), rng.random((2, n)) > WITHHELD
        stage = corpus.stages[rows, rng.integers(corpus.stages.shape[1], size=n)] * shown[0]
        given = matched[of_run] * tensor(shown[1, :, None] * 1.0)
        jittered = corpus.conditions[owners[rows]] + jitter * rng.normal(size=(n, conditions))
        return Inputs(
            channels[of_run],
            kinds[cells],
            hints(
                blends[np.ix_(rows, cells)], spread[cells], given, evidence[np.ix_(stage, cells)]
            ),
            tensor(shared_inputs(corpus.places[rows], jittered, jitter)),
            grids,
        )

    def loss() -> Tensor:
        rows, cells = next(batches), np.r_[always, rng.permutation(sampled)[:SAMPLED]]
        target, noise = targets[np.ix_(rows, cells)], tensor(rng.lognormal(*LOG_NOISE, (n, 1)))
        clean = target.nan_to_num()
        noisy = clean + noise * tensor(rng.standard_normal(clean.shape, np.float32))
        errors = (network(noisy, noise, inputs(rows, cells)) - clean) * target.isfinite()
        return robust(errors * (SPREAD**-2 + noise**-2).sqrt(), ROBUST).mean()

    descend(network, loss, steps, LEARNING_RATE, min(WEIGHT_DECAY / runs**2, MOST_DECAY), progress)
    return network


def _cells(vocabulary: Vocabulary) -> tuple[Indices, Indices, list[Grid]]:
    """The cells that every step sees, the others, and where the grids lie among the first."""
    mesh = vocabulary.mesh
    widths = np.array([variable.width for variable in mesh.variables])
    short = (widths <= SAMPLED) & (widths[widths <= SAMPLED].sum() <= MOST_SHORT)
    seen = np.repeat(short | [v.name in vocabulary.ordered for v in mesh.variables], widths)
    seen |= vocabulary.read(mesh, {}).kinds >= len(mesh.variables)
    before = np.r_[0, seen.cumsum()].tolist()
    grids = [(slice(before[c.start], before[c.stop]), shape) for c, shape in vocabulary.grids(mesh)]
    return np.flatnonzero(seen), np.flatnonzero(~seen), grids


def _jitter(shared: Array) -> float:
    distances = np.sort(cdist(shared, shared, "sqeuclidean"), axis=1)
    nearest = float(np.median(distances[:, min(1, len(shared) - 1)]))
    return max(JITTER / len(shared) ** 2, LEAST_JITTER) * nearest
