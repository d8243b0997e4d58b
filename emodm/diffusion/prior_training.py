"""Fitting the prior: align past Pareto sets, reduce them to components, train the denoiser."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.spatial.distance import cdist
from torch import Tensor
from tqdm.auto import tqdm

from emodm.arrays import Array
from emodm.diffusion.denoiser import COMPONENTS, context_of, fit_denoiser
from emodm.diffusion.examples import Example, find_anchors
from emodm.diffusion.prior import Prior, departure_unit
from emodm.diffusion.settings import PriorSettings
from emodm.diffusion.surfaces import MOST_SURFACES, fit_surfaces, surface_axes
from emodm.diffusion.task_weights import Conditions, describe, task_weights
from emodm.runs.fronts import spread_rows
from emodm.runs.run import Run
from emodm.space.conditions import per_problem
from emodm.space.layout import carry, common_layout
from emodm.space.modes import principal_directions

PLACES = 100
"""Along the front: as many as a run's summary has points."""

NEIGHBOURS = 6
"""A Pareto set is read at a place from this many designs, to average out the teacher's noise."""


def fit_prior(
    runs: Sequence[Run], *, seed: int, settings: PriorSettings, device: str, progress: bool
) -> Prior:
    layout = common_layout([run.codec for run in runs])
    listed = tqdm(runs, desc="runs", delay=1, disable=None if progress else True)
    examples = [Example.of(run, layout) for run in listed]
    anchors = [] if layout.named else find_anchors(examples)
    places = _places(examples)
    designs = np.stack(
        [carry(_read_at(places, example), example.codec, layout, anchors) for example in examples]
    )
    # A variable that a run lacks is taken from the runs that have it.
    known = np.isfinite(designs)
    mean = np.nansum(designs, axis=0) / known.sum(axis=0).clip(1)
    rows = np.where(known, designs, mean).reshape(-1, layout.n_var)
    centre = rows.mean(axis=0)
    basis = principal_directions(rows - centre, COMPONENTS)[0]
    sets = ((rows - centre) @ basis.T).reshape(len(runs), len(places), COMPONENTS)

    axes = surface_axes(layout, basis)
    latest = runs[-max(1, MOST_SURFACES // layout.n_obj) :]
    fits = [fit_surfaces(run, layout, anchors, centre, axes) for run in latest]
    surfaces, profiles = map(np.vstack, zip(*fits, strict=True))

    answers = np.stack([example.answers for example in examples])
    conditions = tuple(per_problem(run.codec, run.conditions) for run in runs)
    departures, contexts = _departures(sets, places, answers, conditions)
    denoiser = fit_denoiser(
        departures.to(device), contexts.to(device), settings.steps, seed, progress
    )
    return Prior(
        layout,
        tuple(anchors),
        conditions,
        centre,
        basis,
        places,
        sets,
        answers,
        axes,
        surfaces,
        profiles,
        denoiser,
    )


def _departures(
    sets: Array, places: Array, answers: Array, conditions: Sequence[Conditions]
) -> tuple[Tensor, Tensor]:
    """The denoiser's departures and contexts: from the mean set, then from informed blends.

    Each run's prior mean comes from the other runs, so the denoiser learns how wrong they are.
    """

    def tensor(array: Array) -> Tensor:
        return torch.tensor(array.reshape(-1, array.shape[-1]), dtype=torch.float32)

    described = describe(answers, conditions)
    typical = np.ma.masked_invalid(described).mean(axis=0).filled(np.nan)
    tasks = task_weights(described, typical, sets.reshape(len(sets), -1), answers[0].size)
    unit, mean = departure_unit(sets), np.broadcast_to(sets.mean(axis=0), sets.shape)
    means = {False: mean, True: np.tensordot(tasks.held_out, sets, axes=1)}
    positions = tensor(np.tile(places, (len(sets), 1)))
    departures = [tensor((sets - prior_mean) / unit) for prior_mean in means.values()]
    contexts = [
        context_of(positions, tensor((prior_mean - mean) / unit), informed)
        for informed, prior_mean in means.items()
    ]
    return torch.stack(departures), torch.stack(contexts)


def _places(examples: list[Example]) -> Array:
    """Evenly spread positions that cover where most runs' fronts lie."""
    pooled = np.vstack([example.positions for example in examples[:32]])
    return pooled[spread_rows(pooled, PLACES)]


def _read_at(places: Array, example: Example) -> Array:
    """The run's Pareto set at each place, by a local linear fit; choices come from the nearest."""
    distance = cdist(places, example.positions)
    near = distance.argsort(axis=1)[:, :NEIGHBOURS]
    distance = np.take_along_axis(distance, near, axis=1)
    width = distance[:, [min(2, near.shape[1] - 1)]] + 1e-3
    weights = np.exp(-((distance / width) ** 2) / 2)
    weights /= weights.sum(axis=1, keepdims=True)
    offsets = example.positions[near] - places[:, None]
    bias = np.einsum("gn,gnm->gm", weights, offsets)
    offsets -= bias[:, None]
    scatter = np.einsum("gn,gnm,gnl->gml", weights, offsets, offsets)
    scatter += (0.2 * width[..., None]) ** 2 * np.eye(places.shape[1])  # Tames extrapolation.
    weights *= 1 - (offsets @ np.linalg.solve(scatter, bias[..., None]))[..., 0]
    mixing = np.zeros((len(places), len(example.designs)))
    np.put_along_axis(mixing, near, weights, axis=1)
    smooth = (mixing @ example.designs).clip(0.0, 1.0)
    return np.where(example.codec.categorical, example.designs[near[:, 0]], smooth)
