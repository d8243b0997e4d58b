"""The paper's Figure 4: the population's objectives all along the reverse diffusion."""

from pathlib import Path

import numpy as np
from pymoo.core.problem import Problem

from emodm.arrays import Array
from emodm.errors import require_count, require_seed
from emodm.optimise.evaluation import Evaluator
from emodm.optimise.loop import drive
from emodm.runs.fronts import scored_rows
from emodm.samplers.methods import Method
from emodm.samplers.model import Model
from emodm.samplers.paper.sampler import PaperSampler
from emodm.samplers.paper.settings import PaperSettings
from emodm.space.codec import Codec


def trace(
    problem: Problem,
    model: Model | str | Path,
    *,
    seed: int = 0,
    settings: PaperSettings | None = None,
    device: str = "auto",
    points: int = 50,
) -> dict[int, Array]:
    """The front of Z_t, at `points` evenly spaced steps t from T down to 0.

    This is a diagnostic for cheap problems. It repeats the generation that `minimize` makes from
    the same seed, and evaluates the population on the side: the sampler sees none of that.
    """
    require_count("points", points)
    require_seed(seed)
    method, codec = Method.of("paper", model, settings, device), Codec.of(problem)
    assert isinstance(method.settings, PaperSettings)
    fronts: dict[int, Array] = {}

    def watch(t: int, sampler: PaperSampler) -> None:
        if t in np.linspace(0, sampler.steps, points).round():
            X = codec.decode(sampler.population())
            out = problem.evaluate(X, return_as_dictionary=True)
            fronts[t] = out["F"][scored_rows(out["F"], out["G"] if codec.constraints else None)]

    sampler = PaperSampler(
        codec,
        method.noise,
        seed=seed,
        settings=method.settings,
        device=method.device,
        watch=watch,
    )
    watch(sampler.steps, sampler)
    evaluate, batch = Evaluator(problem, codec), method.settings.population
    for _ in drive(sampler, evaluate, sampler.evaluations, batch, progress=False):
        pass
    return fronts
