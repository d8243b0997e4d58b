"""The jobs that a config implies. Equal jobs get equal paths, so experiments share them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from emodm.errors import EmodmError
from emodm.pipeline import jobs
from emodm.pipeline.cases import Case, at, cases
from emodm.pipeline.config import Config, Experiment, Method
from emodm.pipeline.external import files_digest, front_files
from emodm.pipeline.methods import method_jobs
from emodm.pipeline.problem_spec import ProblemSpec
from emodm.pipeline.versions import hashed_name


class Plan:
    """`jobs` has every job by the name in its path, and `report` is the last of them."""

    def __init__(self, config: Config, source: str = "config") -> None:
        self.config = config
        self.jobs: dict[str, jobs.Job] = {}
        self._problems: dict[tuple[str, int], ProblemSpec] = {}
        self._entries: dict[tuple[str, int], list[jobs.Entry]] = defaultdict(list)
        self._labels: dict[str, list[str]] = defaultdict(list)
        self._titles: dict[str, str] = {}
        self._external: dict[tuple[str | None, ...], str] = {}
        for index, experiment in enumerate(config.experiments):
            with at(f"{source}: experiments.{index}", "."):
                for case in cases(experiment):
                    self._add_case(experiment, case)
        evaluations, rank, self.report = self.summaries(lambda _: True)
        self._add(*evaluations, rank, self.report)

    def outputs(self, job: jobs.Job) -> tuple[str, ...]:
        if isinstance(job, jobs.RunJob):
            return tuple(job.store(seed) for seed in range(self.config.seeds))
        return (job.path,)

    def title(self, name: str) -> str:
        """A job in the user's words. A run that experiments share has its first label."""
        match job := self.jobs.get(name):
            case jobs.RunJob():
                return self._titles[job.path]
            case jobs.PromptJob():
                return f"teacher {job.teacher} on {_case_title(job.problem)}, seed {job.seed}"
            case jobs.AttentionJob():
                return f"attention of {job.prompt.teacher} on {_case_title(job.prompt.problem)}"
            case jobs.TrainJob():
                return f"training for {self._titles[job.path]}"
            case jobs.EvaluateJob():
                return f"scoring {_case_title(job.problem)}"
        return name.partition("-")[0]

    def summaries(
        self, exists: Callable[[str], bool]
    ) -> tuple[list[jobs.EvaluateJob], jobs.RankJob, jobs.ReportJob]:
        """The jobs that score, rank and report those runs that exist."""
        evaluations, missing = [], list[jobs.Missing]()
        for key, problem in self._problems.items():
            entries = [_with_existing(entry, exists) for entry in self._entries[key]]
            missing += _missing(problem, entries)
            if entries := [entry for entry in entries if any(entry.runs)]:
                evaluations.append(_evaluate(problem, tuple(entries)))
        fields = {
            "scores": tuple(job.path for job in evaluations),
            "methods": {e.name: e.titles for e in self.config.experiments},
            "problems": {name: tuple(dict.fromkeys(own)) for name, own in self._labels.items()},
            "settings": self.config.ranking,
            "missing": missing,
        }
        ranking = f"results/rankings/{hashed_name('rank', ['ranking'], fields)}"
        stores = [job for job in self.jobs.values() if isinstance(job, jobs.AttentionJob)]
        attention = {job.prompt.title: job.path for job in stores if exists(job.path)}
        path = f"results/reports/{hashed_name('report', ['report'], ranking, attention)}"
        report = fields | {"path": path, "ranking": ranking, "attention": attention}
        rank = jobs.RankJob.model_validate(fields | {"path": ranking})
        return evaluations, rank, jobs.ReportJob.model_validate(report)

    def _add(self, *needed: jobs.Job) -> None:
        for job in needed:
            self.jobs.setdefault(PurePosixPath(job.path).stem, job)

    def _add_case(self, experiment: Experiment, case: Case) -> None:
        key = label, n_var = case.problem.label, case.problem.n_var
        if self._problems.setdefault(key, case.problem).identity != case.problem.identity:
            raise EmodmError(
                f"test: two different problems of {n_var} variables are called {label}; "
                "give one a `label`"
            )
        self._labels[experiment.name].append(label)
        for index, method in experiment.compared():
            with at(f"methods.{index}"):
                runs, external = self._runs(experiment, case, method)
            entry = jobs.Entry(
                experiment=experiment.name,
                method=method.title,
                train_n_var=case.train_n_var,
                runs=runs,
                external=external,
            )
            self._entries[key].append(entry)

    def _runs(
        self, experiment: Experiment, case: Case, method: Method
    ) -> tuple[tuple[str, ...], jobs.External | None]:
        if not method.files:
            self._add(*(needed := method_jobs(self.config, experiment, case, method)))
            title = f"{method.title} on {_case_title(case.problem, case.train_n_var)}"
            for job in needed:
                self._titles.setdefault(job.path, title)
            return self.outputs(needed[-1]), None
        problem = case.problem
        fields: dict[str, object] = {
            "problem": problem.label,
            "n_var": problem.n_var,
            "n_obj": problem.n_obj,
        }
        files = front_files(method.files, self.config.seeds, fields)
        if self._external.setdefault(files, problem.identity) != problem.identity:
            raise EmodmError(
                f"files: {files[0]} would serve two problems; add {{problem}} or {{n_var}}"
            )
        return files, jobs.External(digest=files_digest(files), evaluations=method.evaluations)


def _with_existing(entry: jobs.Entry, exists: Callable[[str], bool]) -> jobs.Entry:
    runs = tuple(run if run and exists(run) else None for run in entry.runs)
    return entry.model_copy(update={"runs": runs})


def _missing(problem: ProblemSpec, entries: list[jobs.Entry]) -> Iterator[jobs.Missing]:
    for entry in entries:
        if seeds := tuple(seed for seed, run in enumerate(entry.runs) if not run):
            case = _case_title(problem, entry.train_n_var)
            yield jobs.Missing(
                experiment=entry.experiment, method=entry.method, problem=case, seeds=seeds
            )


def _case_title(problem: ProblemSpec, train_n_var: int | None = None) -> str:
    trained = f"{train_n_var}->" * (train_n_var not in (None, problem.n_var))
    return f"{problem.label} (d={trained}{problem.n_var})"


def _evaluate(problem: ProblemSpec, entries: tuple[jobs.Entry, ...]) -> jobs.EvaluateJob:
    name = hashed_name("evaluate", problem.words, problem.identity, problem.label, entries)
    return jobs.EvaluateJob(path=f"results/scores/{name}.json", problem=problem, entries=entries)
