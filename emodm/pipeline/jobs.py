"""What each rule is told about a job. A job travels to its script as JSON.

Every `path` is relative to the working folder, and ends in a hash of all that decides its content.
"""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict, JsonValue

from emodm.pipeline.problem_spec import ProblemSpec
from emodm.ranking.settings import RankingSettings
from emodm.samplers.guided.settings import GuidedSettings
from emodm.samplers.paper.settings import PaperSettings
from emodm.samplers.settings import TrainSettings


class Job(BaseModel):
    model_config = ConfigDict(frozen=True)

    path: str

    @property
    def inputs(self) -> tuple[str, ...]:
        return ()


class PastRun(BaseModel):
    """A run store or study of the user's, with a hash of its content. Its date plays no part."""

    model_config = ConfigDict(frozen=True)

    path: str
    digest: str
    n_var: int
    values: int


class PromptJob(Job):
    """One teacher's run on one training problem, with its populations stored."""

    problem: ProblemSpec
    teacher: str
    evaluations: int
    population: int
    stride: int
    seed: int

    @property
    def title(self) -> str:
        return f"{self.problem.label}, {self.problem.n_var} variables, {self.teacher}"

    @property
    def values(self) -> int:
        """About how many variable values it stores."""
        return max(self.evaluations // self.stride, self.population) * self.problem.n_var


class OwnRunJob(PromptJob):
    """The guided sampler as the teacher. It stores every evaluation; `population` is its batch."""


class AttentionJob(Job):
    prompt: PromptJob

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.prompt.path,)


class TrainJob(Job):
    prompts: tuple[str, ...]
    history: tuple[PastRun, ...] = ()
    attention: tuple[str, ...]
    settings: TrainSettings
    values: int
    """How many variable values the prompts hold, which sets the job's memory and time."""

    @property
    def inputs(self) -> tuple[str, ...]:
        return *self.prompts, *self.attention


class RunJob(Job):
    """One method on one test problem. `path` is a folder that gets a store per seed."""

    problem: ProblemSpec
    algorithm: str
    evaluations: int

    def store(self, seed: int) -> str:
        return f"{self.path}/seed-{seed}.zarr"


class GenerateJob(RunJob):
    batch: int
    guided: GuidedSettings | None = None
    paper: PaperSettings | None = None
    model: TrainJob | None = None

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.model.path,) if self.model else ()


class BaselineJob(RunJob):
    population: int
    keep: Literal["summary", "final"] = "summary"
    options: dict[str, JsonValue] = {}
    prompts: tuple[str, ...] = ()
    history: tuple[PastRun, ...] = ()

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.prompts


class External(BaseModel):
    """Of runs that were made elsewhere: a hash of their files, and their budget if it is stated."""

    model_config = ConfigDict(frozen=True)

    digest: str
    evaluations: int | None


class Entry(BaseModel):
    """One method of one experiment on one problem.

    `runs` has a store for each seed, or an `external` method's file, or None if its job failed.
    """

    model_config = ConfigDict(frozen=True)

    experiment: str
    method: str
    train_n_var: int | None
    runs: tuple[str | None, ...]
    external: External | None = None


class EvaluateJob(Job):
    """All runs on one problem, so that they share a reference front and a reference point."""

    problem: ProblemSpec
    entries: tuple[Entry, ...]

    @property
    def inputs(self) -> tuple[str, ...]:
        stores = (run for entry in self.entries if not entry.external for run in entry.runs)
        return tuple(dict.fromkeys(filter(None, stores)))


class Missing(BaseModel):
    """The seeds of one method on one problem whose jobs left no result."""

    model_config = ConfigDict(frozen=True)

    experiment: str
    method: str
    problem: str
    seeds: tuple[int, ...]

    def __str__(self) -> str:
        return with_seeds(f"{self.method} on {self.problem}", self.seeds)


def with_seeds(title: str, seeds: Sequence[object]) -> str:
    return f"{title}, seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}" if seeds else title


class RankJob(Job):
    """`methods` and `problems` give each experiment's labels, in the config's order."""

    scores: tuple[str, ...]
    methods: dict[str, tuple[str, ...]]
    problems: dict[str, tuple[str, ...]] = {}
    settings: RankingSettings
    missing: tuple[Missing, ...] = ()

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.scores


class ReportJob(RankJob):
    """`attention` gives the stores to draw, by label."""

    ranking: str
    attention: dict[str, str]

    @property
    def inputs(self) -> tuple[str, ...]:
        return *self.scores, self.ranking, *self.attention.values()
