"""A comparison as plain text."""

import textwrap
from collections.abc import Iterator

from emodm.ranking.comparison import Comparison
from emodm.report.blocks import Table
from emodm.report.indicator_tables import indicator_table
from emodm.report.notation import directions
from emodm.report.ranking_tables import RULES, places_table, verdict_table

WIDTH = 100


def describe(comparison: Comparison) -> str:
    """The overall ranking, the ranks on each problem, and the statistics of each criterion."""
    return "\n\n".join(_paragraphs(comparison)) + "\n"


def _paragraphs(comparison: Comparison) -> Iterator[str]:
    if comparison.experiment:
        yield f"Experiment {comparison.experiment}"
    if comparison.overall:
        yield _aligned(verdict_table(comparison, comparison.overall, "Overall ranking"))
    if len(comparison.problems) > 1:
        yield from (_aligned(places_table(comparison, rule)) for rule in RULES)
    if len(comparison.problems) > 1 or comparison.statistics["runs"].max() > 1:
        for criterion in comparison.weighted:
            yield _aligned(indicator_table(comparison, criterion, "mean"))
    names = ", ".join(criterion.title for criterion in comparison.weighted)
    for note in [f"Criteria: {names}. {directions(comparison.weighted)}", *comparison.notes]:
        yield _wrapped(note)


def _aligned(table: Table) -> str:
    """The table in panels that fit the width, each of which repeats the rows' labels."""
    columns = []
    for k, cells in enumerate(zip(table.header, *table.rows, *table.footer, strict=True)):
        width, pad = max(map(len, cells)), str.ljust if k < table.labels else str.rjust
        columns.append([pad(cell, width) for cell in (cells[0], "-" * width, *cells[1:])])
    panels = [[columns[k] for k in panel] for panel in table.panels(WIDTH)]
    texts = ["\n".join("  ".join(row).rstrip() for row in zip(*p, strict=True)) for p in panels]
    return "\n".join([table.title, "\n\n".join(texts), _wrapped(table.caption)])


def _wrapped(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_on_hyphens=False, break_long_words=False)
