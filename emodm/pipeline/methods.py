"""The jobs behind one method on one case. Each function returns them with the run itself last."""

from itertools import product

from emodm.errors import EmodmError
from emodm.evolution.names import DEFAULT_TEACHER, NEEDS_HISTORY
from emodm.pipeline import jobs
from emodm.pipeline.cases import Case, problems
from emodm.pipeline.config import Config, Experiment, Method, Prompts, Training
from emodm.pipeline.problem_spec import ProblemSpec
from emodm.pipeline.sources import content_digest
from emodm.pipeline.versions import hashed_name, version
from emodm.problems.factories import factory_source
from emodm.samplers.budget import DEFAULT_EVALUATIONS, default_batch, default_population
from emodm.samplers.guided.settings import GuidedSettings
from emodm.samplers.paper.settings import PaperSettings
from emodm.samplers.settings import TrainSettings

PAPER_TEACHERS = ("nsga2",)
VARIANT_M_TEACHERS = ("nsga2", "moead", "smsemoa")


def method_jobs(
    config: Config, experiment: Experiment, case: Case, method: Method
) -> list[jobs.Job]:
    training = config.training
    prompts = experiment.prompts.model_copy(update=method.prompts.model_dump(exclude_unset=True))
    budget = method.evaluations or experiment.evaluations
    if not case.train and method.name in ("paper", *NEEDS_HISTORY):
        raise EmodmError(f"{method.name} learns from past runs; give the experiment `train`")
    if method.name == "paper":
        seen = problems(experiment, "test", case.train_n_var) if method.variant == "T" else ()
        return _paper(case.problem, case.train + seen, method, budget, prompts, training)
    learns = method.name in ("guided", *NEEDS_HISTORY) and method.model
    history = _prompts(case.train if learns else (), prompts, (DEFAULT_TEACHER,))
    if method.name == "guided":
        return _guided(case.problem, history, method, budget or DEFAULT_EVALUATIONS, training)
    run = _baseline(case.problem, history, method, budget or DEFAULT_EVALUATIONS, config.scored)
    return [*history, run]


def _guided(
    problem: ProblemSpec,
    history: list[jobs.PromptJob],
    method: Method,
    budget: int,
    training: Training,
) -> list[jobs.Job]:
    fitting = TrainSettings(samplers=("guided",), prior=training.prior)
    model = _model("train_prior", history, [], fitting, training.prior) if history else None
    settings = method.settings if isinstance(method.settings, GuidedSettings) else GuidedSettings()
    batch = method.batch or default_batch(budget)
    reads = problem.identity, budget, batch, settings, model and model.path
    name = hashed_name("generate_guided", [*problem.words, "guided", budget], *reads)
    run = jobs.GenerateJob(
        path=f"results/generated/{name}",
        problem=problem,
        algorithm="guided",
        evaluations=budget,
        batch=batch,
        guided=settings,
        model=model,
    )
    return [*history, *([model] if model else []), run]


def _paper(
    problem: ProblemSpec,
    train: tuple[ProblemSpec, ...],
    method: Method,
    budget: int | None,
    prompts: Prompts,
    training: Training,
) -> list[jobs.Job]:
    smallest = min(train, key=lambda past: past.n_var)
    if smallest.n_var < problem.n_var:
        raise EmodmError(
            f"paper cannot transfer upward, from {smallest.label} with {smallest.n_var} variables "
            f"to {problem.label} with {problem.n_var}; guided can"
        )
    settings, count = _paper_schedule(method, prompts, budget)
    if method.variant == "M":
        prompts = prompts.model_copy(update={"teachers": VARIANT_M_TEACHERS})
    history = _prompts(train, prompts, PAPER_TEACHERS)
    attention = [_attention(prompt) for prompt in history]
    fitting = TrainSettings(samplers=("paper",), noise=training.noise)
    model = _model("train_noise", history, attention, fitting, training.noise)
    reads = problem.identity, settings, model.path
    name = hashed_name("generate_paper", [*problem.words, "paper", count], *reads)
    run = jobs.GenerateJob(
        path=f"results/generated/{name}",
        problem=problem,
        algorithm="paper",
        evaluations=count,
        batch=settings.population,
        paper=settings,
        model=model,
    )
    return [*history, *attention, model, run]


def _paper_schedule(
    method: Method, prompts: Prompts, budget: int | None
) -> tuple[PaperSettings, int]:
    """The settings with T and the variant filled in, and the evaluations that they fix."""
    generations = prompts.evaluations // prompts.population
    if generations < 2:
        raise EmodmError("paper needs prompts of two generations; raise `prompts.evaluations`")
    given = method.settings if isinstance(method.settings, PaperSettings) else PaperSettings()
    attends = given.attention and method.variant != "A"
    settings = given.model_copy(update={"steps": given.steps or generations, "attention": attends})
    count = settings.evaluations(generations)
    if budget and budget < count:
        raise EmodmError(
            f"paper needs {count} evaluations for T = {settings.steps} and xi = {settings.xi}, but "
            f"its budget is {budget}; write {{name: paper, evaluations: {count}}}"
        )
    return settings, count


def _baseline(
    problem: ProblemSpec, history: list[jobs.PromptJob], method: Method, budget: int, scored: str
) -> jobs.BaselineJob:
    population = method.population or default_population(budget)
    options = {key: value for key, (value,) in method.options.items()}
    if ":" in method.name:
        from emodm.evolution.catalogue import users_own  # slow, and only users' algorithms need it

        # A mistake fails now, and not in every job.
        users_own(method.name, problem.build(), population, options)
    paths = tuple(prompt.path for prompt in history)
    reads = problem.identity, _algorithm(method.name), options, budget, population, paths, scored
    name = hashed_name("baselines", [*problem.words, method.name, budget], *reads)
    return jobs.BaselineJob(
        path=f"results/baselines/{name}",
        problem=problem,
        algorithm=method.name,
        evaluations=budget,
        population=population,
        keep="final" if scored == "population" else "summary",
        options=options,
        history=paths,
    )


def _prompts(
    train: tuple[ProblemSpec, ...], given: Prompts, teachers: tuple[str, ...]
) -> list[jobs.PromptJob]:
    """In an order of their own, so that reordering the config trains no new model."""
    shared = given.model_dump(include={"evaluations", "population", "stride"})
    found = {}
    for problem, teacher, seed in product(train, given.teachers or teachers, range(given.seeds)):
        reads = problem.identity, _algorithm(teacher), shared, seed
        name = hashed_name("prompts", [*problem.words, teacher, f"seed{seed}"], *reads)
        path = f"results/prompts/{name}.zarr"
        found[path] = jobs.PromptJob(
            path=path, problem=problem, teacher=teacher, seed=seed, **shared
        )
    return [found[path] for path in sorted(found)]


def _attention(prompt: jobs.PromptJob) -> jobs.AttentionJob:
    name = hashed_name("attention", [*prompt.problem.words, prompt.teacher], prompt.path)
    return jobs.AttentionJob(path=f"results/attention/{name}.zarr", prompt=prompt)


def _model(
    stage: str,
    prompts: list[jobs.PromptJob],
    attention: list[jobs.AttentionJob],
    settings: TrainSettings,
    part: object,
) -> jobs.TrainJob:
    """`part` is the share of `settings` that this model reads."""
    stores = tuple(job.path for job in prompts), tuple(job.path for job in attention)
    name = hashed_name(stage, [*prompts[0].problem.words, *settings.samplers], stores, part)
    return jobs.TrainJob(
        path=f"results/models/{name}.model",
        prompts=stores[0],
        attention=stores[1],
        settings=settings,
        values=sum(prompt.values for prompt in prompts),
    )


def _algorithm(name: str) -> object:
    """All that decides what an algorithm does, beyond its stage's version."""
    if ":" in name:
        return name, content_digest([factory_source(name)])
    return name, version("default_teacher") if name == DEFAULT_TEACHER else None
