"""The job of the report rule."""

from emodm.files import atomic
from emodm.pipeline.jobs import ReportJob
from emodm.pipeline.ranking import compare_cards
from emodm.ranking.scorecard import Scorecard
from emodm.report.attention_figures import attention_section
from emodm.report.blocks import Table
from emodm.report.comparison import write_report


def report(job: ReportJob) -> None:
    """Write `report.html`, its tables as CSV and LaTeX, and its figures as PDF and CSV."""
    cards = [Scorecard.load(path) for path in job.scores]
    attention = [attention_section(job.attention)] if job.attention else []
    with atomic(job.path) as draft:
        write_report(draft, compare_cards(job, cards), cards, attention, _missing_table(job))


def _missing_table(job: ReportJob) -> Table | None:
    rows = [[m.experiment, m.method, m.problem, ", ".join(map(str, m.seeds))] for m in job.missing]
    header = ["Experiment", "Method", "Problem", "Seed numbers"]
    caption = "Their jobs failed, or needed one that did. No table or ranking counts them."
    return Table(header, rows, caption, "Missing runs", len(header)) if rows else None
