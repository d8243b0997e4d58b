"""The first screen of a comparison's report: who won each experiment."""

from collections.abc import Sequence

from emodm.ranking.comparison import Comparison
from emodm.report.blocks import Block, Facts, Section, Table, Text
from emodm.report.headline import headline
from emodm.report.ranking_tables import RULES
from emodm.text import listed


def summary_section(comparisons: Sequence[Comparison], missing: Table | None) -> Section:
    facts = {
        "Experiments": len(comparisons),
        "Problems": sum(len(comparison.problems) for comparison in comparisons),
        "Methods": len({method for comparison in comparisons for method in comparison.methods}),
        "Runs": f"{sum(len(comparison.rows) for comparison in comparisons):,}",
    }
    rows = []
    for comparison in comparisons:
        outcome = ["no problem has every method", "", ""]
        if overall := comparison.overall:
            close = [overall.methods[j] for j in overall.vikor.compromise_set]
            outcome = [listed(overall.first(rule), 3) for rule in RULES] + [listed(close, 3)]
        problems = str(len(comparison.problems))
        rows.append([comparison.experiment or "all", problems, _most_wins(comparison), *outcome])
    firsts = [f"First by {title}" for title in RULES.values()]
    header = ["Experiment", "Problems", "Best mean most often", *firsts, "Compromise set"]
    caption = "The rankings judge the fronts alone, whatever each method spent to find them."
    flags = [
        Text(f"{comparison.experiment}: {comparison.disagreement}".removeprefix(": "), note=True)
        for comparison in comparisons
        if comparison.disagreement
    ]
    table = Table(header, rows, caption, labels=len(header))
    leads = [
        Text(f"{c.experiment}: " * (len(comparisons) > 1) + headline(c), lead=True)
        for c in comparisons
    ]
    incomplete = Text("This report is incomplete: some runs are missing.", note=True)
    gaps: list[Block] = [incomplete, missing] if missing else []
    return Section("Summary", [*leads, *gaps, Facts(facts), table, *flags])


def _most_wins(comparison: Comparison) -> str:
    """Such as `guided: IGD on 7 of 9`, which a ranking on many criteria can hide."""
    lead = min(comparison.criteria, key=lambda criterion: criterion.name != "igd")
    means = comparison.statistics
    means = means[(means["criterion"] == lead.name) & (means["undefined"] == 0)]
    best = means.groupby("case")["mean"].transform("max" if lead.maximize else "min")
    wins = means.loc[means["mean"] == best, "method"].value_counts()
    if wins.empty:
        return ""
    leaders = listed(sorted(wins.index[wins == wins.max()]), 3)
    return f"{leaders}: {lead.title} on {wins.max()} of {len(comparison.problems)}"
