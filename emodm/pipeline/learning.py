"""The jobs of the own_runs, train and generate rules."""

import time
from dataclasses import replace

import torch

from emodm.optimise.minimize import minimize
from emodm.pipeline.history import open_past_runs
from emodm.pipeline.jobs import GenerateJob, OwnRunJob, TrainJob
from emodm.runs.sealed import SealedStore
from emodm.runs.store import save_run
from emodm.samplers.model import load_model
from emodm.samplers.paper_trace import trace
from emodm.study.training import train


def record_own_run(job: OwnRunJob, device: str) -> None:
    problem, budget, batch = job.problem.build(), job.evaluations, job.population
    run = minimize(problem, evaluations=budget, batch=batch, seed=job.seed, device=device)
    save_run(run, job.path)


def fit_model(job: TrainJob, threads: int, device: str) -> None:
    """The model records the seconds that went into it: prompts, attention and fitting."""
    torch.set_num_threads(threads)
    started, runs = time.perf_counter(), open_past_runs(job.prompts, job.history)
    model = train(runs, settings=job.settings, attention=job.attention or None, device=device)
    seconds = time.perf_counter() - started + sum(run.provenance.get("seconds", 0) for run in runs)
    seconds += sum(SealedStore(path, "attention").attributes["seconds"] for path in job.attention)
    replace(model, provenance={**model.provenance, "seconds": seconds}).save(job.path)


def generate(job: GenerateJob, seed: int, device: str) -> None:
    problem, model = job.problem.build(), load_model(job.model.path) if job.model else None
    run = minimize(
        problem,
        model=model,
        method=job.algorithm,
        evaluations=job.evaluations,
        batch=job.batch,
        seed=seed,
        settings=job.guided or job.paper,
        device=device,
    )
    provenance = {**run.provenance, "training_seconds": model.provenance["seconds"] if model else 0}
    # The paper's Figure 4 evaluates off the budget, which only a built-in problem can afford.
    if model and job.paper and seed == 0 and job.problem.source is None:
        fronts = trace(problem, model, seed=seed, settings=job.paper, device=device)
        provenance["trace"] = list(fronts.items())
    save_run(replace(run.summary(), provenance=provenance), job.store(seed))
