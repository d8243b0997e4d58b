"""The jobs of the prompts and baselines rules. They do not load torch."""

from dataclasses import replace

from emodm.evolution.catalogue import users_own
from emodm.optimise.evolve import evolve
from emodm.pipeline.history import open_past_runs
from emodm.pipeline.jobs import BaselineJob, PromptJob
from emodm.runs.store import save_run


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
    history = open_past_runs(job.prompts, job.history)
    problem = job.problem.build()
    run = evolve(
        problem,
        users_own(job.algorithm, problem, job.population, job.options)
        if job.options
        else job.algorithm,
        evaluations=job.evaluations,
        seed=seed,
        population=job.population,
        keep=job.keep,
        history=history or None,
    )
    provenance = {
        **run.provenance,
        "algorithm": job.algorithm,
        "options": job.options,
        "training_evaluations": sum(past.evaluations for past in history),
        "training_seconds": sum(past.provenance.get("seconds", 0) for past in history),
    }
    save_run(replace(run, provenance=provenance), job.store(seed))
