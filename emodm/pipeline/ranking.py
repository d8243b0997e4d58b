"""The job of the rank rule."""

from collections.abc import Sequence
from dataclasses import replace

from emodm.files import atomic
from emodm.pipeline.jobs import RankJob
from emodm.ranking.comparison import Comparison, compare
from emodm.ranking.results import write_results
from emodm.ranking.samples import Scores
from emodm.ranking.scorecard import KEYS, Scorecard, score_rows
from emodm.tables import write_table
from emodm.text import listed


def rank(job: RankJob) -> None:
    """Write `scores.csv`, `ranking.csv` and the statistics behind them."""
    cards = [Scorecard.load(path) for path in job.scores]
    order = {experiment: i for i, experiment in enumerate(job.methods)}
    rows = score_rows(cards).sort_values("experiment", key=lambda s: s.map(order), kind="stable")
    with atomic(job.path) as draft:
        counts = dict.fromkeys(["evaluations", "training_evaluations"], "Int64")
        write_table(rows.astype(counts), draft / "scores.csv")
        write_results(compare_cards(job, cards), draft)


def compare_cards(job: RankJob, cards: Sequence[Scorecard]) -> list[Comparison]:
    """Each experiment's comparison, in the config's order. Its first method is the reference."""
    scores = Scores(score_rows(cards), job.settings.criteria(), KEYS)
    references = {experiment: methods[0] for experiment, methods in job.methods.items()}
    found = {c.experiment: c for c in compare(scores, job.settings, references)}
    return [_as_configured(found[name], job) for name in job.methods if name in found]


def _as_configured(comparison: Comparison, job: RankJob) -> Comparison:
    """With the config's order of methods and problems, and a note of its runs that are missing."""
    name, labels = comparison.experiment, job.problems.get(comparison.experiment, ())
    places = (
        comparison.rows.groupby("case")["problem"].first().map({p: i for i, p in enumerate(labels)})
    )
    problems = sorted(comparison.problems.items(), key=lambda item: places[item[0]])
    missing = listed([str(runs) for runs in job.missing if runs.experiment == name])
    caveats = [f"These runs failed, and are missing: {missing}."] if missing else []
    return replace(
        comparison,
        order=job.methods[name],
        problems=dict(problems),
        notes=[*caveats, *comparison.notes],
    )
