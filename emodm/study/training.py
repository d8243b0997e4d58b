"""Training a model on past runs."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from emodm.device import computing, resolve_device
from emodm.diffusion.prior_training import fit_prior
from emodm.errors import EmodmError, require_seed
from emodm.runs.run import Run
from emodm.samplers.guided.review import review
from emodm.samplers.model import Model
from emodm.samplers.paper.noise_training import fit_noise
from emodm.samplers.settings import TrainSettings, as_settings
from emodm.study.past_runs import open_runs


@computing()
def train(
    runs: Iterable[Run | str | Path] | Run | str | Path,
    *,
    seed: int = 0,
    settings: TrainSettings | Mapping[str, Any] | None = None,
    attention: Sequence[str | Path] | str | Path | None = None,
    device: str = "auto",
    progress: bool = True,
) -> Model:
    """Learn from runs, run stores and study folders, of any dimensions and lengths.

    Every run teaches the guided sampler. Those that record populations, as `evolve` does, teach
    the paper's sampler too. `attention` may give each run's attention store, to save computing it.
    """
    require_seed(seed)
    settings = as_settings(TrainSettings, settings)
    device = resolve_device(device)
    loaded = open_runs(runs)
    given = [attention] if isinstance(attention, str | Path) else attention
    stores = [None] * len(loaded) if given is None else given
    if len(stores) != len(loaded):
        raise EmodmError(f"there are {len(loaded)} runs but {len(stores)} attention stores")
    usable = [i for i, run in enumerate(loaded) if not run.failed.all()]
    if not usable:
        raise EmodmError("there is nothing to train on: give at least one run with a result in it")

    prior = noise = None
    prompts = [i for i in usable if loaded[i].record == "populations"]
    if "paper" in settings.samplers and prompts:
        noise = fit_noise(
            [loaded[i] for i in prompts],
            [stores[i] for i in prompts],
            settings.noise,
            device=device,
            progress=progress,
        )
    if "guided" in settings.samplers:
        prior = fit_prior(
            [loaded[i] for i in usable],
            review,
            seed=seed,
            settings=settings.prior,
            device=device,
            progress=progress,
        )
    elif noise is None:
        raise EmodmError("the paper's sampler learns from populations: train on runs of `evolve`")
    provenance = {"runs": len(loaded), "seed": int(seed), "settings": settings.model_dump()}
    return Model(prior, noise, sum(int(run.evaluations) for run in loaded), provenance)
