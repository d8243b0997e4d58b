"""The jobs behind one method on one case. Each function returns them with the run itself last."""

from dataclasses import replace

from emodm.errors import EmodmError
from emodm.evolution.names import DEFAULT_TEACHER, NEEDS_HISTORY
from emodm.pipeline import jobs
from emodm.pipeline.cases import Case, problems
from emodm.pipeline.config import Config, Experiment, Method, Prompts, Training
from emodm.pipeline.problem_spec import ProblemSpec
from emodm.pipeline.teaching import algorithm_identity, attention_job, prompt_jobs, train_job
from emodm.pipeline.versions import hashed_name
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
    if not case.train and method.name == "paper":
        raise EmodmError("paper learns from past runs of the pipeline; give the experiment `train`")
    if not (case.train or case.history) and method.name in NEEDS_HISTORY:
        raise EmodmError(f"{method.name} learns from past runs; give `train` or `history`")
    if method.name == "paper":
        seen = problems(experiment, "test", case.train_n_var) if method.variant == "T" else ()
        return _paper(case.problem, case.train + seen, method, budget, prompts, training)
    if not (method.name in ("guided", *NEEDS_HISTORY) and method.model):
        case = replace(case, train=(), history=())
    taught = prompt_jobs(case.train, prompts, (DEFAULT_TEACHER,))
    budget = budget or DEFAULT_EVALUATIONS
    if method.name == "guided":
        return _guided(case, taught, method, budget, training)
    return [*taught, _baseline(case, taught, method, budget, config.scored)]


def _guided(
    case: Case, taught: list[jobs.PromptJob], method: Method, budget: int, training: Training
) -> list[jobs.Job]:
    problem, model = case.problem, None
    if taught or case.history:
        fitting = TrainSettings(samplers=("guided",), prior=training.prior)
        model = train_job("train_prior", taught, case.history, [], fitting, training.prior)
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
    return [*taught, *([model] if model else []), run]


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
    if method.variant == "M":
        prompts = prompts.model_copy(update={"teachers": VARIANT_M_TEACHERS})
    if "guided" in prompts.teachers:
        raise EmodmError(
            "paper learns from populations, and the teacher guided has none; "
            "write {name: paper, prompts: {teachers: nsga2}}"
        )
    settings, count = _paper_schedule(method, prompts, budget)
    taught = prompt_jobs(train, prompts, PAPER_TEACHERS)
    attention = [attention_job(prompt) for prompt in taught]
    fitting = TrainSettings(samplers=("paper",), noise=training.noise)
    model = train_job("train_noise", taught, (), attention, fitting, training.noise)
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
    return [*taught, *attention, model, run]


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
    case: Case, taught: list[jobs.PromptJob], method: Method, budget: int, scored: str
) -> jobs.BaselineJob:
    problem, population = case.problem, method.population or default_population(budget)
    options = {key: value for key, (value,) in method.options.items()}
    if ":" in method.name:
        from emodm.evolution.catalogue import users_own  # slow, and only users' algorithms need it

        # A mistake fails now, and not in every job.
        users_own(method.name, problem.build(), population, options)
    paths = tuple(prompt.path for prompt in taught)
    past = paths, [run.digest for run in case.history]
    algorithm = algorithm_identity(method.name), options
    reads = problem.identity, algorithm, budget, population, past, scored
    name = hashed_name("baselines", [*problem.words, method.name, budget], *reads)
    return jobs.BaselineJob(
        path=f"results/baselines/{name}",
        problem=problem,
        algorithm=method.name,
        evaluations=budget,
        population=population,
        keep="final" if scored == "population" else "summary",
        options=options,
        prompts=paths,
        history=case.history,
    )
