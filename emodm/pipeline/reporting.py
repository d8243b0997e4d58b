"""The job of the report rule."""

from emodm.files import atomic
from emodm.pipeline.jobs import ReportJob
from emodm.pipeline.ranking import compare_cards
from emodm.ranking.scorecard import Scorecard
from emodm.report.attention_figures import attention_section
from emodm.report.comparison import write_report


def report(job: ReportJob) -> None:
    """Write `report.html`, and its tables as CSV and LaTeX."""
    cards = [Scorecard.load(path) for path in job.scores]
    attention = [attention_section(job.attention)] if job.attention else []
    with atomic(job.path) as draft:
        write_report(draft, compare_cards(job, cards), cards, attention)
