"""The report of a comparison: one page, and its tables and figures as files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import pandas as pd

from emodm.ranking.comparison import Comparison, Verdict
from emodm.ranking.criteria import SCALED, Criterion
from emodm.ranking.scorecard import Record, Scorecard
from emodm.report.blocks import Block, Figure, Picker, Section, Table, Text
from emodm.report.costs import cost_figures, cost_table
from emodm.report.exports import export, file_name
from emodm.report.indicator_tables import STATISTICS, indicator_table, transfer_table
from emodm.report.notation import column_order
from emodm.report.page import COLOURS, write_page
from emodm.report.rank_figures import (
    bootstrap_figure,
    friedman_figure,
    overview_figure,
    sweep_figure,
)
from emodm.report.ranking_tables import (
    RULES,
    decision_table,
    places_table,
    problem_table,
    verdict_table,
)
from emodm.report.summary import summary_section
from emodm.text import listed

_REFERENCES = {
    "pooled": "The reference is the non-dominated set pooled from all runs, so these scores "
    "compare the methods with each other and not with the best possible.",
    "best known": "The reference is the best front known, with any point of a run that adds to it.",
}


def write_report(
    folder: Path,
    comparisons: Sequence[Comparison],
    cards: Sequence[Scorecard] = (),
    appendix: Sequence[Section] = (),
    missing: Table | None = None,
) -> None:
    """Write `report.html` and `tables/`. `cards` add costs, and figures with their files."""
    methods = [c.reference for c in comparisons] + [m for c in comparisons for m in column_order(c)]
    colours = dict(zip(dict.fromkeys(methods), cycle(COLOURS)))
    sections = [summary_section(comparisons, missing)]
    if missing:
        export(folder / "tables", "missing", missing)
    for comparison in comparisons:
        name = comparison.experiment
        chapter = _Chapter(comparison, cards, colours, folder)
        sections += [
            Section("Indicators", chapter.indicators(), name),
            Section("Ranking", chapter.ranking(), name),
            Section("Problem by problem", chapter.problems(), name),
            *([Section("Cost", chapter.costs(), name)] if cards else []),
        ]
    subtitle = "Ranked by TOPSIS and VIKOR. The tables are also in tables/, as CSV and LaTeX."
    write_page(folder / "report.html", "Comparison of optimisers", [*sections, *appendix], subtitle)


class _Chapter:
    """One experiment's sections. Each table is exported as it is made."""

    def __init__(
        self,
        comparison: Comparison,
        cards: Sequence[Scorecard],
        colours: Mapping[str, str],
        home: Path,
    ) -> None:
        self._comparison, self._colours, self._home = comparison, colours, home
        self._folder = home / "tables" / file_name(comparison.experiment)
        self._caveats = [note for note in comparison.notes if note != comparison.disagreement]
        self._evidence = _evidence(comparison, cards) if cards else {}

    def ranking(self) -> list[Block]:
        comparison = self._comparison
        blocks: list[Block] = []
        if overall := comparison.overall:
            table = verdict_table(comparison, overall, "Overall ranking")
            blocks += [
                self._exported("overall-ranking", table, comparison.notes),
                *self._robustness(overall),
            ]
        if figure := friedman_figure(comparison):
            blocks.append(figure)
        views = {
            title: [self._exported(f"{rule}-ranks", places_table(comparison, rule), self._caveats)]
            for rule, title in RULES.items()
        }
        return [*blocks, Picker("Ranks by", views)]

    def indicators(self) -> list[Block]:
        comparison, views = self._comparison, {}
        repeated = comparison.statistics["runs"].max() > 1
        for criterion in self._igd_first():
            tables = {
                statistic: indicator_table(comparison, criterion, statistic)
                for statistic in (STATISTICS if repeated else ["mean"])
            }
            if transfer := transfer_table(comparison, criterion):
                tables["transfer"] = transfer
            for kind, table in tables.items():
                name = f"{file_name(criterion.name)}-{kind}"
                views[f"{criterion.title}: {kind}"] = [self._exported(name, table, self._caveats)]
        overview = overview_figure(comparison, self._igd_first()[0], self._colours)
        notes = list(comparison.notes)
        for kind, meaning in _REFERENCES.items():
            if cases := [case for case, e in self._evidence.items() if e[0].reference == kind]:
                notes.append(f"No true front is known for {listed(cases)}. {meaning}")
        warnings = [Text(note, note=True) for note in notes]
        return [*filter(None, [overview]), Picker("Table", views), *warnings]

    def problems(self) -> list[Block]:
        comparison, verdicts = self._comparison, self._comparison.problems
        decisions = {case: decision_table(comparison, v) for case, v in verdicts.items()}
        normal = {c: decision_table(comparison, v, normalize=True) for c, v in verdicts.items()}
        rankings = {c: verdict_table(comparison, v, "Ranking", c) for c, v in verdicts.items()}
        export(self._folder, "decision-matrices", decisions, self._caveats)
        export(self._folder, "normalised-matrices", normal, self._caveats)
        export(self._folder, "rankings", rankings, self._caveats)
        views: dict[str, list[Block]] = {}
        for case, verdict in verdicts.items():
            blocks: list[Block] = []
            if case in self._evidence:
                card, _ = self._evidence[case]
                blocks += [Text(_REFERENCES[card.reference], note=True)] if card.pooled else []
                blocks += self._figures(case)
            matrices = {"Means": [decisions[case]], "Normalised": [normal[case]]}
            blocks += [rankings[case], Picker("Matrix", matrices), *self._robustness(verdict)]
            views[case] = [
                replace(block, title=f"{block.title} ({case})")
                if isinstance(block, Figure)
                else block
                for block in blocks
            ]
        if not self._evidence:
            return [Picker("Problem", views)]
        table = problem_table(comparison, {case: e[0] for case, e in self._evidence.items()})
        return [Picker("Problem", views), self._exported("problems", table)]

    def costs(self) -> list[Block]:
        table = self._exported("costs", cost_table(self._comparison))
        return [table, *cost_figures(self._comparison, self._colours)]

    def _figures(self, case: str) -> list[Figure]:
        from emodm.report.figure_files import problem_figures  # A table of scores needs none.

        (card, records), name = self._evidence[case], self._comparison.experiment
        return problem_figures(
            card, records, self._colours, home=self._home, experiment=name, case=case
        )

    def _robustness(self, verdict: Verdict) -> list[Block]:
        figures = [bootstrap_figure(verdict, rule) for rule in RULES]
        figures += [sweep_figure(self._comparison, verdict, rule, self._colours) for rule in RULES]
        return [figure for figure in figures if figure]

    def _igd_first(self) -> list[Criterion]:
        """Open on raw IGD, as in the papers, unless some problem's objectives are unlike."""
        unlike = any(card.unlike for card, _ in self._evidence.values())
        lead = f"igd{SCALED}" if unlike else "igd"
        return sorted(self._comparison.criteria, key=lambda criterion: criterion.name != lead)

    def _exported(self, name: str, table: Table, caveats: Sequence[str] = ()) -> Table:
        export(self._folder, name, table, caveats)
        return table


def _evidence(
    comparison: Comparison, cards: Sequence[Scorecard]
) -> dict[str, tuple[Scorecard, dict[str, Record]]]:
    """Each problem's scorecard, with the records of this experiment's methods on it."""
    by_problem = {(card.problem, len(card.objectives), card.n_var): card for card in cards}
    evidence = {}
    for row in comparison.rows.drop_duplicates("case").to_dict("records"):
        card = by_problem[row["problem"], row["n_obj"], row["n_var"]]
        trained = None if pd.isna(row["train_n_var"]) else row["train_n_var"]
        records = {
            entrant.method: entrant.record
            for entrant in card.entrants
            if (entrant.experiment, entrant.train_n_var) == (comparison.experiment, trained)
        }
        evidence[row["case"]] = card, records
    return evidence
