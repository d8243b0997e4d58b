"""What the surrogate makes of a run: evidence for the denoiser, and values to distil."""

import numpy as np
import torch

from emodm.arrays import Array, Indices
from emodm.attention.information import mutual_information
from emodm.diffusion.evidence import Evidence
from emodm.runs.fronts import front_rows, spread_rows
from emodm.runs.run import Run
from emodm.samplers.guided.allocation import Source
from emodm.samplers.guided.fitting import Fitter
from emodm.samplers.guided.normalisation import contenders
from emodm.samplers.guided.observations import Observations
from emodm.samplers.guided.posterior import Posterior
from emodm.samplers.guided.training_set import TrainingSet, training_set

DESIGNS = 12
"""Evidence is taken at so many designs along the front."""

ROWS, STAGES = 400, (0.15, 0.4, 1.0)
"""A past run is reviewed on so many of its results, after these shares of them."""

SAMPLES, NUDGE = 1000, 0.03
"""Its results are distilled as so many rows, and its last surrogate as so many more: blends of its
designs, with up to this much noise."""

OUTLYING = 8.0
"""In standard deviations. Values beyond are cut off, so that no penalty dominates the training."""


def evidence(data: TrainingSet, posterior: Posterior, fitter: Fitter) -> Evidence:
    codec, rows = fitter.codec, contenders(data.Y)
    rows = rows[front_rows(data.F[rows])]
    rows = rows[spread_rows(data.F[rows], DESIGNS)]
    U = posterior.kernel.tensor(posterior.window(data.U[rows]).repeat(codec.n_obj, axis=0))
    F, _ = posterior.median(U.requires_grad_())
    own = F.view(len(rows), codec.n_obj, -1).diagonal(dim1=1, dim2=2)
    slopes = np.zeros((len(rows), codec.n_obj, codec.n_var))
    (gradient,) = torch.autograd.grad(own.sum(), U)
    slopes[..., posterior.window.cells] = gradient.view(*own.shape, -1).cpu().numpy()
    # The weights are those for which the design would be the best of a round front.
    normalise = data.normalisation
    slopes *= ((1.1 - normalise.scale(data.F[rows]).clip(0, 1)) / normalise.span)[..., None]
    information = mutual_information(data.U, data.F).max(axis=0) * fitter.attention
    return Evidence(
        codec,
        data.U[rows],
        data.F[rows],
        slopes.sum(1),
        np.abs(slopes).sum(1),
        information,
        len(data.U),
    )


def review(run: Run, rng: np.random.Generator) -> tuple[list[Evidence], Array, Array]:
    """Replay a past run's results to the surrogate."""
    codec, rows = run.codec, _varied_rows(run, ROWS)
    U = codec.encode(np.asarray(run.designs[rows], dtype=float))
    fitter, found = Fitter(codec, conditions=run.conditions, unfold=False), []
    for share in STAGES:
        n, observations = max(round(share * len(rows)), 4), Observations(codec)
        observations.add(U[:n], run.objectives[rows[:n]], run.constraints[rows[:n]])
        data = training_set(observations, np.full(len(observations.keys), Source.BLIND))
        posterior, _ = fitter.fit(data, observations)
        if share < 1:  # The last stage's front is what the denoiser must generate.
            found.append(evidence(data, posterior, fitter))
    return found, *_distilled(run, posterior, rng)


def _distilled(run: Run, posterior: Posterior, rng: np.random.Generator) -> tuple[Array, Array]:
    """Designs, and their warped and standardised outputs. One that had no process is NaN."""
    codec, rows = run.codec, _varied_rows(run, SAMPLES)
    repeated, m = np.arange(SAMPLES) % len(rows), codec.n_obj
    U = codec.encode(np.asarray(run.designs[rows], dtype=float))[repeated]
    sizes = rng.random((2, SAMPLES, 1)) ** 2
    steps = sizes[0] * (rng.permutation(U) - U) / 2 + sizes[1] * NUDGE * rng.normal(size=U.shape)
    near, tensor = codec.snap(U + steps), posterior.kernel.tensor
    columns = np.r_[:m, m + posterior.modelled]
    observed = np.c_[run.objectives[rows], run.constraints[rows]][np.ix_(repeated, columns)]
    processes = posterior.outputs, *posterior.constraints
    parts = tensor(observed).split([process.outputs for process in processes], dim=1)  # type: ignore[no-untyped-call]
    warped = [
        torch.cat([process.warped(part), process.warped_mean(tensor(posterior.window(near)))])
        for process, part in zip(processes, parts, strict=True)
    ]
    values = np.full((2 * SAMPLES, m + len(codec.constraints)), np.nan)
    values[:, columns] = torch.cat(warped, dim=1).numpy()
    standardised = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12)
    return np.vstack([U, near]), standardised.clip(-OUTLYING, OUTLYING)


def _varied_rows(run: Run, most: int) -> Indices:
    """Distinct rows. Early ones differ the most from each other, so they teach the most."""
    rows = np.flatnonzero(~run.failed)
    if run.record == "populations":
        rows = np.sort(rows[np.unique(run.objectives[rows], axis=0, return_index=True)[1]])
    if len(rows) <= most:
        return rows
    share = np.linspace(0, 1, most)
    return rows.take((share * (most - 1) + share**3 * (len(rows) - most)).round().astype(np.intp))
