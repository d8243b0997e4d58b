"""Fitting the prior: align the past Pareto sets, and train both networks."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy.spatial.distance import cdist
from tqdm.auto import tqdm

from emodm.arrays import Array
from emodm.diffusion.corpus import Corpus
from emodm.diffusion.denoiser_training import fit_denoiser
from emodm.diffusion.evidence import Evidence
from emodm.diffusion.examples import Example, between_neighbours, find_anchors
from emodm.diffusion.fitting import seeded
from emodm.diffusion.prior import Prior
from emodm.diffusion.settings import PriorSettings
from emodm.diffusion.surrogate_training import MOST_CELLS, Samples, fit_surrogates
from emodm.diffusion.tokens import Vocabulary
from emodm.runs.fronts import spread_rows
from emodm.runs.run import Run
from emodm.space.codec import Codec
from emodm.space.conditions import per_problem
from emodm.space.layout import carry, common_layout

PLACES, STORED_VALUES = (12, 100), 4_000_000
"""Each Pareto set is stored at as many places as these limits and so many numbers in all allow."""

NEIGHBOURS = 6
"""A Pareto set is read at a place from up to so many designs, which averages out their noise."""

REVIEWED, FEWEST_ROWS = 8, 20
"""So many latest runs, of at least so many results, give evidence and surrogates."""

Review = Callable[[Run, np.random.Generator], tuple[list[Evidence], Array, Array]]
"""Gives a run's evidence at a few stages, and designs with its last surrogate's values."""


def fit_prior(
    runs: Sequence[Run],
    review: Review,
    *,
    seed: int,
    settings: PriorSettings,
    device: str,
    progress: bool,
) -> Prior:
    layout, rng = common_layout([run.codec for run in runs]), np.random.default_rng(seed)
    count = int(np.clip(STORED_VALUES // (len(runs) * layout.n_var), *PLACES))
    examples = [Example.of(run, layout, count) for run in runs]
    prior = _aligned(examples, layout, _places(examples, count, rng))
    vocabulary, steps = prior.vocabulary, settings.steps_for(len(runs))

    found: list[list[Evidence]] = [[] for _ in runs]
    samples, long = [], [i for i, run in enumerate(runs) if (~run.failed).sum() >= FEWEST_ROWS]
    for i in tqdm(long[-REVIEWED:], desc="runs", delay=1, disable=None if progress else True):
        try:
            found[i], U, values = review(runs[i], rng)
        except torch.linalg.LinAlgError:  # type: ignore[attr-defined]
            continue  # Its Pareto set still teaches.
        if vocabulary.mesh.n_var <= MOST_CELLS:
            samples.append(Samples.of(vocabulary, runs[i], U, values))
    with seeded(seed):
        corpus, options = Corpus.of(prior, examples, found), (steps, rng, device, progress)
        return replace(
            prior,
            denoiser=fit_denoiser(vocabulary, corpus, *options),
            surrogates=fit_surrogates(vocabulary, samples, *options) if samples else None,
        )


def _aligned(examples: Sequence[Example], layout: Codec, places: Array) -> Prior:
    """The prior without its networks."""
    anchors = [] if layout.named or layout.variables[0].shape else find_anchors(examples)
    sets = np.stack(
        [carry(_read_at(places, each), each.codec, layout, anchors) for each in examples],
        dtype=np.float32,
    )
    # A variable that a run lacks is taken from the runs that have it.
    known = np.isfinite(sets)
    np.copyto(sets, np.nansum(sets, axis=0) / known.sum(axis=0).clip(1), where=~known)
    # Designs that were resampled to a finer mesh would look smooth whether they are or not.
    sizes = np.array([example.codec.n_var for example in examples])
    finest = sets[sizes >= min(layout.n_var, sizes.max())].reshape(-1, layout.n_var)
    problems = [(example.codec, example.conditions) for example in examples]
    return Prior(
        Vocabulary.of(layout, anchors, problems, finest),
        tuple(per_problem(*problem) for problem in problems),
        places,
        sets,
        np.stack([example.answers for example in examples]),
    )


def _places(examples: Sequence[Example], count: int, rng: np.random.Generator) -> Array:
    """Evenly spread positions that cover where most runs' fronts lie, and their gaps."""
    known = [example.positions for example in examples[:32]]
    pooled = np.vstack([*known, *(between_neighbours(each, count, rng) for each in known)])
    return np.asarray(pooled[spread_rows(pooled, count)])


def _read_at(places: Array, example: Example) -> Array:
    """The run's Pareto set at each place, by a local linear fit; choices come from the nearest."""
    distance, m = cdist(places, example.positions), places.shape[1]
    near = distance.argsort(axis=1)[:, : np.clip(len(example.designs) // 12, m, max(m, NEIGHBOURS))]
    distance = np.take_along_axis(distance, near, axis=1)
    width = distance[:, [min(2, near.shape[1] - 1)]] + 1e-3
    weights = np.exp(-((distance / width) ** 2) / 2)
    weights /= weights.sum(axis=1, keepdims=True)
    offsets = example.positions[near] - places[:, None]
    bias = np.einsum("gn,gnm->gm", weights, offsets)
    offsets -= bias[:, None]
    scatter = np.einsum("gn,gnm,gnl->gml", weights, offsets, offsets)
    scatter += (0.2 * width[..., None]) ** 2 * np.eye(m)  # Tames extrapolation.
    weights *= 1 - (offsets @ np.linalg.solve(scatter, bias[..., None]))[..., 0]
    mixing = np.zeros((len(places), len(example.designs)))
    np.put_along_axis(mixing, near, weights, axis=1)
    smooth = (mixing @ example.designs).clip(0.0, 1.0)
    return np.where(example.codec.categorical, example.designs[near[:, 0]], smooth)
