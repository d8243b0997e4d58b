"""Generous estimates of a job's memory, time and disk space, from its size.

Each stage's function is the one home of its rates. They err high, since a cluster kills a job that
exceeds its request. A value is one variable of one design.
"""

import shutil
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from emodm.pipeline import jobs
from emodm.pipeline.plan import Plan

PYTHON_MB, TORCH_MB = 1000, 2000
"""Snakemake's two processes in a cluster job and the libraries, before any data."""

STARTUP_SECONDS = 120
STORE_BYTES = 100_000
"""A store's metadata, objectives and checkpoints, and its log, in whole disk blocks."""

FLOAT32_BYTES = 4
SCORED_BYTES = 8 * 100
"""For each variable of a test run, which keeps at most 100 points in float64."""


@dataclass(frozen=True)
class Cost:
    megabytes: int
    seconds: float
    disk_bytes: int

    @staticmethod
    def of(*, megabytes: float, seconds: float, disk_bytes: float) -> "Cost":
        """A job's own work, with its files' overhead on top."""
        return Cost(ceil(megabytes), seconds, STORE_BYTES + ceil(disk_bytes))

    @property
    def minutes(self) -> int:
        """To ask a cluster for, with the job's start-up."""
        return ceil((STARTUP_SECONDS + self.seconds) / 60)


def cost(job: jobs.Job) -> Cost:
    match job:
        case jobs.OwnRunJob():
            return _generating(job, disk_bytes=2 * FLOAT32_BYTES * job.values)
        case jobs.PromptJob():
            return _evolving(job, disk_bytes=FLOAT32_BYTES * job.values)
        case jobs.BaselineJob():
            return _evolving(job, disk_bytes=SCORED_BYTES * job.problem.n_var)
        case jobs.AttentionJob():
            return _attending(job.prompt)
        case jobs.TrainJob():
            return _training(job)
        case jobs.GenerateJob():
            return _generating(job, disk_bytes=SCORED_BYTES * job.problem.n_var)
        case _:
            return _summarising(len(job.inputs), draws=isinstance(job, jobs.ReportJob))


def disk_notice(plan: Plan) -> str:
    """Say how much room the results that do not exist yet will take, and how much there is."""
    needed = sum(
        cost(job).disk_bytes * sum(not Path(path).exists() for path in plan.outputs(job))
        for job in plan.jobs.values()
    )
    free = shutil.disk_usage(Path("results") if Path("results").is_dir() else Path()).free
    room = f"up to {needed / 1e9:,.2f} GB more, of {free / 1e9:,.1f} GB free"
    advice = " A larger `prompts.stride` needs less." if needed > free else ""
    return f"Estimated disk space: {room}.{advice}"


def _evolving(job: jobs.PromptJob | jobs.BaselineJob, disk_bytes: int) -> Cost:
    front_values = min(job.evaluations * job.problem.n_var, 4e7)  # See `Ledger`.
    seconds_per_evaluation = job.problem.seconds + 2e-3 + 2e-6 * job.problem.n_var
    return Cost.of(
        megabytes=PYTHON_MB + 4e-4 * job.population * job.problem.n_var + 2e-5 * front_values,
        seconds=job.evaluations * seconds_per_evaluation,
        disk_bytes=disk_bytes,
    )


def _attending(prompt: jobs.PromptJob) -> Cost:
    steps_by_variables = prompt.values / prompt.population
    return Cost.of(
        megabytes=2 * PYTHON_MB + 1e-4 * steps_by_variables,
        seconds=5e-7 * prompt.values,
        disk_bytes=FLOAT32_BYTES * steps_by_variables * prompt.problem.n_obj,
    )


def _training(job: jobs.TrainJob) -> Cost:
    fitted_triples = min(job.values / 100, job.settings.noise.size) if job.attention else 0
    return Cost.of(
        megabytes=2 * TORCH_MB + 1e-6 * job.values,
        seconds=900 + 5e-7 * job.values,
        disk_bytes=1e7 + 20 * fitted_triples,
    )


def _generating(job: jobs.GenerateJob | jobs.OwnRunJob, disk_bytes: int) -> Cost:
    problem, values = job.problem, job.evaluations * job.problem.n_var
    model, paper = (job.model, job.paper) if isinstance(job, jobs.GenerateJob) else (None, None)
    if paper:  # It fits no surrogate, and a very long run records only its front.
        values_held, sampling_seconds = min(values, 3e7), 2e-7 * values
    else:
        values_held, sampling_seconds = values, 2e-5 * values + 2e-4 * job.evaluations**2
    model_bytes = cost(model).disk_bytes if model else 0
    return Cost.of(
        megabytes=TORCH_MB + 3e-6 * model_bytes + 4e-5 * values_held,
        seconds=job.evaluations * problem.seconds + sampling_seconds + problem.n_var / 25,
        disk_bytes=disk_bytes,
    )


def _summarising(inputs: int, *, draws: bool) -> Cost:
    return Cost.of(
        megabytes=2 * PYTHON_MB + 10 * inputs,
        seconds=120 + (20 if draws else 2) * inputs,
        disk_bytes=(5e5 if draws else 3e4) * inputs,
    )
