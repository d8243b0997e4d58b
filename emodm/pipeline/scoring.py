"""The job of the evaluate rule."""

import logging

from pymoo.core.problem import Problem

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.files import atomic
from emodm.pipeline.external import files_digest, read_front
from emodm.pipeline.jobs import Entry, EvaluateJob
from emodm.pipeline.problem_spec import ProblemSpec
from emodm.ranking.scorecard import score_problem
from emodm.runs.run import Run
from emodm.runs.store import load_run
from emodm.space.codec import Codec

logger = logging.getLogger(__name__)


def evaluate(job: EvaluateJob) -> None:
    """Score every run on one problem, by one reference front and one hypervolume point."""
    problem = job.problem.build()
    stored = {path: load_run(path).summary() for path in job.inputs}
    entries = {
        (entry.experiment, entry.method, entry.train_n_var): external_runs(entry, Codec.of(problem))
        if entry.external
        else [stored[path] if path else None for path in entry.runs]
        for entry in job.entries
    }
    best_known = problem.best_known_front() if hasattr(problem, "best_known_front") else None
    card = score_problem(job.problem.label, _known_front(job.problem, problem), entries, best_known)
    with atomic(job.path) as draft:
        draft.write_text(card.model_dump_json(), encoding="utf-8")


def external_runs(entry: Entry, codec: Codec) -> list[Run | None]:
    assert entry.external
    files = list(filter(None, entry.runs))
    if files_digest(files) != entry.external.digest:
        raise EmodmError(
            f"{entry.method}'s files changed after the pipeline started; start it again"
        )
    return [read_front(path, codec, entry.external.evaluations) for path in files]


def _known_front(spec: ProblemSpec, problem: Problem) -> Array | None:
    try:
        front: Array | None = problem.pareto_front()
    except Exception as error:
        if spec.source is None:
            raise
        # Many of pymoo's own problems download their front, or want arguments for it.
        logger.warning("%s: pareto_front() raised %r; pooling the runs instead", spec.label, error)
        return None
    return front
