"""The jobs that a config implies. Equal jobs get equal paths, so experiments share them."""

from collections import defaultdict
from pathlib import PurePosixPath
from typing import TypeVar

from emodm.errors import EmodmError
from emodm.pipeline import jobs
from emodm.pipeline.cases import Case, at, cases
from emodm.pipeline.config import Config, Experiment
from emodm.pipeline.methods import method_jobs
from emodm.pipeline.problem_spec import ProblemSpec
from emodm.pipeline.versions import hashed_name

AnyJob = TypeVar("AnyJob", bound=jobs.Job)


class Plan:
    """`jobs` has every job by the name in its path, and `report` is the last of them."""

    def __init__(self, config: Config, source: str = "config") -> None:
        self.config = config
        self.jobs: dict[str, jobs.Job] = {}
        self._problems: dict[tuple[str, int], ProblemSpec] = {}
        self._entries: dict[tuple[str, int], list[jobs.Entry]] = defaultdict(list)
        for index, experiment in enumerate(config.experiments):
            with at(f"{source}: experiments.{index}", "."):
                for case in cases(experiment):
                    self._add_case(experiment, case)
        self.report = self._report(self._rank())

    def outputs(self, job: jobs.Job) -> tuple[str, ...]:
        if isinstance(job, jobs.RunJob):
            return tuple(job.store(seed) for seed in range(self.config.seeds))
        return (job.path,)

    def _add(self, job: AnyJob) -> AnyJob:
        self.jobs.setdefault(PurePosixPath(job.path).stem, job)
        return job

    def _add_case(self, experiment: Experiment, case: Case) -> None:
        key = label, n_var = case.problem.label, case.problem.n_var
        if self._problems.setdefault(key, case.problem).identity != case.problem.identity:
            raise EmodmError(
                f"test: two different problems of {n_var} variables are called {label}; "
                "give one a `label`"
            )
        for index, method in enumerate(experiment.methods):
            with at(f"methods.{index}"):
                needed = method_jobs(experiment, case, method, self.config.training)
            for job in needed:
                self._add(job)
            entry = jobs.Entry(
                experiment=experiment.name,
                method=method.title,
                train_n_var=case.train_n_var,
                runs=self.outputs(needed[-1]),
            )
            self._entries[key].append(entry)

    def _evaluate(self, problem: ProblemSpec) -> jobs.EvaluateJob:
        entries = tuple(self._entries[problem.label, problem.n_var])
        name = hashed_name("evaluate", problem.words, problem.identity, problem.label, entries)
        path = f"results/scores/{name}.json"
        return self._add(jobs.EvaluateJob(path=path, problem=problem, entries=entries))

    def _rank(self) -> jobs.RankJob:
        scores = tuple(self._evaluate(problem).path for problem in self._problems.values())
        methods = {e.name: tuple(m.title for m in e.methods) for e in self.config.experiments}
        settings = self.config.ranking
        path = f"results/rankings/{hashed_name('rank', ['ranking'], scores, methods, settings)}"
        return self._add(jobs.RankJob(path=path, scores=scores, methods=methods, settings=settings))

    def _report(self, rank: jobs.RankJob) -> jobs.ReportJob:
        stores = [job for job in self.jobs.values() if isinstance(job, jobs.AttentionJob)]
        attention = {job.prompt.title: job.path for job in stores}
        path = f"results/reports/{hashed_name('report', ['report'], rank.path, attention)}"
        fields = dict(rank) | {"path": path, "ranking": rank.path, "attention": attention}
        return self._add(jobs.ReportJob.model_validate(fields))
