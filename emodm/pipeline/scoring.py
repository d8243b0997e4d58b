"""The job of the evaluate rule."""

import logging

from emodm.arrays import Array
from emodm.files import atomic
from emodm.pipeline.jobs import EvaluateJob
from emodm.pipeline.problem_spec import ProblemSpec
from emodm.ranking.scorecard import score_problem
from emodm.runs.store import load_run

logger = logging.getLogger(__name__)


def evaluate(job: EvaluateJob) -> None:
    """Score every run on one problem, by one reference front and one hypervolume point."""
    paths = {path for entry in job.entries for path in entry.runs}
    runs = {path: load_run(path).summary() for path in paths}
    entries = {
        (entry.experiment, entry.method, entry.train_n_var): [runs[path] for path in entry.runs]
        for entry in job.entries
    }
    card = score_problem(job.problem.label, _known_front(job.problem), entries)
    with atomic(job.path) as draft:
        draft.write_text(card.model_dump_json(), encoding="utf-8")


def _known_front(spec: ProblemSpec) -> Array | None:
    problem = spec.build()
    try:
        front: Array | None = problem.pareto_front()
    except Exception as error:
        if spec.source is None:
            raise
        # Many of pymoo's own problems download their front, or want arguments for it.
        logger.warning("%s: pareto_front() raised %r; pooling the runs instead", spec.label, error)
        return None
    return front
