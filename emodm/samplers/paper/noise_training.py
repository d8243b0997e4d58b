"""Fitting the paper's noise model to evolutionary prompts (Algorithm 1)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor
from tqdm.auto import tqdm

from emodm.arrays import Indices
from emodm.attention.steps import information_by_step, rows_by_step
from emodm.device import computing
from emodm.runs.run import Run
from emodm.samplers.paper.noise import UNIFORM_DEVIATION, NoiseModel, Prompt
from emodm.samplers.paper.settings import NoiseSettings

FEWEST_STEPS = 8
"""Fitted for every prompt, however many there are."""

BLOCK_VALUES = 2**21
"""How much of a prompt is in memory at once."""


@computing()
def fit_noise(
    prompts: Sequence[Run],
    attention: Sequence[str | Path | None],
    settings: NoiseSettings,
    *,
    device: str,
    progress: bool,
) -> NoiseModel:
    """Fit each prompt, taking its mutual information from its attention store if it has one."""
    most = max(settings.size // sum(run.codec.n_var for run in prompts), FEWEST_STEPS)
    bar = tqdm(prompts, desc="noise model", delay=1, disable=None if progress else True)
    pairs = zip(bar, attention, strict=True)
    return NoiseModel(tuple(_fit_prompt(run, stored, most, device) for run, stored in pairs))


def _fit_prompt(run: Run, attention: str | Path | None, most: int, device: str) -> Prompt:
    steps, groups = rows_by_step(run)
    fitted = np.arange(len(steps))
    if most < len(steps):  # closer together early on, where a search changes fastest
        fitted = np.unique(np.rint(np.linspace(0, 1, most) ** 2 * fitted[-1]).astype(int))
    earlier = np.maximum(fitted - 1, 0)

    if attention is None:
        rows = [groups[i] for i in fitted]
        information = information_by_step(run.designs, rows, [run.objectives[r] for r in rows])
    else:
        from emodm.attention.store import load_attention

        information = load_attention(attention, of=run).information[fitted]

    size = max(map(len, groups))
    members = np.stack([rows[np.arange(size) * len(rows) // size] for rows in groups])
    per_block = max(BLOCK_VALUES // (size * max(run.codec.n_var, size)), 1)
    blocks = np.split(np.arange(len(fitted)), range(per_block, len(fitted), per_block))
    parts = [_moments(run, members, fitted[block], earlier[block], device) for block in blocks]
    mean, deviation, correlation = torch.cat(parts, dim=1).cpu()

    # Between the populations of a thinned prompt lie several steps, and correlations multiply.
    strides = np.maximum(steps[fitted] - steps[earlier], 1)
    correlation = correlation ** torch.from_numpy(1 / strides).float()[:, None]
    mean_information = torch.from_numpy(information.mean(axis=1))
    span = int(steps[-1] - steps[0])
    return Prompt(
        name=str(run.provenance.get("problem", "")),
        generations=span + 1,
        progress=(steps[fitted] - steps[0]) / max(span, 1),
        moments=torch.stack([mean, deviation, correlation, mean_information], dim=1),
    )


def _moments(run: Run, members: Indices, later: Indices, earlier: Indices, device: str) -> Tensor:
    """Mean, deviation and correlation with the `earlier` populations, [3, steps, d]."""
    needed = np.union1d(later, earlier)
    U = run.codec.encode(run.designs[members[needed].ravel()]).clip(0.0, 1.0)
    Y = torch.from_numpy(U).to(device, torch.float32).sub_(0.5).div_(UNIFORM_DEVIATION)
    Y = Y.reshape(len(needed), members.shape[1], -1)
    mean = Y.mean(dim=1, keepdim=True)
    deviation = Y.sub_(mean).square().mean(dim=1).sqrt()
    after, before = np.searchsorted(needed, later), np.searchsorted(needed, earlier)
    children = Y[after]
    covariance = (children * _paired(Y[before], children)).mean(dim=1)
    correlation = (covariance / (deviation[after] * deviation[before])).nan_to_num(0.0, 0.0, 0.0)
    return torch.stack([mean[after, 0], deviation[after], correlation.clamp(0, 1)])


def _paired(parents: Tensor, children: Tensor) -> Tensor:
    """Reorder each population of `parents` so that the total squared move to `children` is least.

    A survivor then pairs with itself. Under a one-to-one pairing the squared lengths sum to a
    constant, so the least move is the greatest sum of inner products.
    """
    closeness = (children @ parents.mT).cpu().numpy()
    order = np.stack([linear_sum_assignment(table, maximize=True)[1] for table in closeness])
    return parents[torch.arange(len(order))[:, None], torch.from_numpy(order)]
