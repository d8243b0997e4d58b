"""The job of the rank rule."""

from collections.abc import Sequence

from emodm.files import atomic
from emodm.pipeline.jobs import RankJob
from emodm.ranking.comparison import Comparison, compare
from emodm.ranking.results import write_results
from emodm.ranking.samples import Scores
from emodm.ranking.scorecard import KEYS, Scorecard, score_rows
from emodm.tables import write_table


def rank(job: RankJob) -> None:
    """Write `scores.csv`, `ranking.csv` and the statistics behind them."""
    cards = [Scorecard.load(path) for path in job.scores]
    order = {experiment: i for i, experiment in enumerate(job.methods)}
    rows = score_rows(cards).sort_values("experiment", key=lambda s: s.map(order), kind="stable")
    with atomic(job.path) as draft:
        write_table(rows, draft / "scores.csv")
        write_results(compare_cards(job, cards), draft)


def compare_cards(job: RankJob, cards: Sequence[Scorecard]) -> list[Comparison]:
    """Each experiment's comparison, in the config's order. Its first method is the reference."""
    scores = Scores(score_rows(cards), job.settings.criteria(), KEYS)
    references = {experiment: methods[0] for experiment, methods in job.methods.items()}
    comparisons = compare(scores, job.settings, references)
    return sorted(comparisons, key=lambda comparison: [*job.methods].index(comparison.experiment))
