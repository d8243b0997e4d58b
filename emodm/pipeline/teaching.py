"""The jobs that come before a method's runs: prompts, their attention, and a model."""

from itertools import product

from emodm.evolution.names import DEFAULT_TEACHER
from emodm.pipeline import jobs
from emodm.pipeline.config import Prompts
from emodm.pipeline.problem_spec import ProblemSpec
from emodm.pipeline.sources import content_digest
from emodm.pipeline.versions import hashed_name, version
from emodm.problems.factories import factory_source
from emodm.samplers.budget import DEFAULT_EVALUATIONS, default_batch
from emodm.samplers.settings import TrainSettings


def prompt_jobs(
    train: tuple[ProblemSpec, ...], given: Prompts, teachers: tuple[str, ...]
) -> list[jobs.PromptJob]:
    """In an order of their own, so that reordering the config trains no new model."""
    found = {}
    for problem, teacher, seed in product(train, given.teachers or teachers, range(given.seeds)):
        own, sizes = teacher == "guided", given.model_dump(exclude={"teachers", "seeds"})
        if own:
            stated = given.model_dump(exclude_unset=True)
            budget = stated.get("evaluations", DEFAULT_EVALUATIONS)
            batch = stated.get("population", default_batch(budget))
            sizes = {"evaluations": budget, "population": batch, "stride": 1}
        stage, kind = ("own_runs", jobs.OwnRunJob) if own else ("prompts", jobs.PromptJob)
        reads = problem.identity, algorithm_identity(teacher), sizes, seed
        name = hashed_name(stage, [*problem.words, teacher, f"seed{seed}"], *reads)
        path = f"results/{stage}/{name}.zarr"
        found[path] = kind(path=path, problem=problem, teacher=teacher, seed=seed, **sizes)
    return [found[path] for path in sorted(found)]


def attention_job(prompt: jobs.PromptJob) -> jobs.AttentionJob:
    name = hashed_name("attention", [*prompt.problem.words, prompt.teacher], prompt.path)
    return jobs.AttentionJob(path=f"results/attention/{name}.zarr", prompt=prompt)


def train_job(
    stage: str,
    prompts: list[jobs.PromptJob],
    history: tuple[jobs.PastRun, ...],
    attention: list[jobs.AttentionJob],
    settings: TrainSettings,
    part: object,
) -> jobs.TrainJob:
    """`part` is the share of `settings` that this model reads."""
    stores = tuple(job.path for job in prompts), tuple(job.path for job in attention)
    words = [*(prompts[0].problem.words if prompts else ["history"]), *settings.samplers]
    name = hashed_name(stage, words, stores, [run.digest for run in history], part)
    return jobs.TrainJob(
        path=f"results/models/{name}.model",
        prompts=stores[0],
        history=history,
        attention=stores[1],
        settings=settings,
        values=sum(prompt.values for prompt in prompts) + sum(run.values for run in history),
    )


def algorithm_identity(name: str) -> object:
    """All that decides what an algorithm does, beyond its stage's version."""
    if ":" in name:
        return name, content_digest([factory_source(name)])
    return name, version("default_teacher") if name == DEFAULT_TEACHER else None
