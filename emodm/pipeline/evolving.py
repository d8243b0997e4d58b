"""The jobs of the prompts and baselines rules. They do not load torch."""

from dataclasses import replace

from emodm.optimise.evolve import evolve
from emodm.pipeline.jobs import BaselineJob, PromptJob
from emodm.runs.store import load_run, save_run


def record_prompt(job: PromptJob) -> None:
    evolve(
        job.problem.build(),
        job.teacher,
        evaluations=job.evaluations,
        seed=job.seed,
        population=job.population,
        stride=job.stride,
        store=job.path,
    )


def run_baseline(job: BaselineJob, seed: int) -> None:
    history = [load_run(path) for path in job.history]
    run = evolve(
        job.problem.build(),
        job.algorithm,
        evaluations=job.evaluations,
        seed=seed,
        population=job.population,
        keep="summary",
        history=history or None,
    )
    training = {
        "training_evaluations": sum(past.evaluations for past in history),
        "training_seconds": sum(past.provenance["seconds"] for past in history),
    }
    save_run(replace(run, provenance={**run.provenance, **training}), job.store(seed))
