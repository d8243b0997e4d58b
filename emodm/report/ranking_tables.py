"""Decision matrices and rankings, in the layouts of the ranking paper's tables."""

from collections.abc import Mapping, Sequence

import numpy as np

from emodm.arrays import Array
from emodm.ranking.comparison import Comparison, Verdict
from emodm.ranking.mcdm import normalized
from emodm.ranking.samples import PENALTY
from emodm.ranking.scorecard import Scorecard
from emodm.report.blocks import Table
from emodm.report.notation import (
    MISSING,
    between,
    case_labels,
    column_order,
    count,
    defined,
    directions,
    percent,
    scientific,
    weighting,
)
from emodm.text import listed

RULES = {"topsis": "TOPSIS", "vikor": "VIKOR"}


def problem_table(comparison: Comparison, cards: Mapping[str, Scorecard]) -> Table:
    """The paper's Table 2, with what the indicators were measured against."""
    header, labels = case_labels(comparison)
    rows = []
    for case, names in labels.items():
        corner = ", ".join(MISSING if x is None else scientific(x) for x in cards[case].corner)
        rows.append([*names, cards[case].reference, corner])
    header += ["Reference front", "Reference point of the hypervolume"]
    caption = "m objectives, d variables. All methods on a problem share both references."
    if any(len(card.objectives) > 4 for card in cards.values()):
        caption += " Beyond four objectives, the hypervolume of a large set is an estimate."
    return Table(header, rows, caption, "Problems", len(header))


def decision_table(comparison: Comparison, verdict: Verdict, *, normalize: bool = False) -> Table:
    """The paper's Table 3, or Table 4 once normalised."""
    criteria = comparison.weighted
    methods = [method for method in column_order(comparison) if method in verdict.methods]
    means = verdict.matrix[[verdict.methods.index(method) for method in methods]]
    matrix = normalized(means) if normalize else means
    costs = matrix * [-1 if criterion.maximize else 1 for criterion in criteria]
    best = np.argwhere((costs == costs.min(axis=0)) & (np.ptp(costs, axis=0) > 0))
    write = "{:.4f}".format if normalize else scientific
    source = "Each column over its Euclidean length." if normalize else "Means over runs."
    if comparison.statistics["undefined"].any():
        source += f" An undefined score enters as {PENALTY:.0%} worse than the worst."
    return Table(
        ["Method", *(criterion.title for criterion in criteria)],
        [[name, *map(write, row)] for name, row in zip(methods, matrix, strict=True)],
        f"{source} {directions(criteria)} {defined(criteria)}",
        "Normalised decision matrix" if normalize else "Decision matrix",
        bold=frozenset((int(row), int(column) + 1) for row, column in best),
    )


def verdict_table(
    comparison: Comparison, verdict: Verdict, title: str, case: str | None = None
) -> Table:
    """The paper's Tables 5, 6 and 9 side by side, for one problem or overall."""
    topsis, vikor = verdict.topsis, verdict.vikor
    columns: dict[str, Sequence[str]] = {
        "Method": verdict.methods,
        **_budgets(comparison, verdict, case),
        "TOPSIS rank": list(map(str, topsis.ranks)),
        "Closeness": _fixed(topsis.scores),
        "D+": _fixed(topsis.to_best),
        "D-": _fixed(topsis.to_worst),
        "VIKOR rank": list(map(str, vikor.ranks)),
        "Q": _fixed(vikor.scores),
        "S": _fixed(vikor.S),
        "R": _fixed(vikor.R),
        "Close-Q rank": list(map(str, vikor.paper_ranks)),
    }
    caption = (
        f"{vikor_conclusion(verdict)} Close-Q rank: S decides between values of Q less than "
        f"{vikor.threshold:.2g} apart; v = {comparison.settings.v:g}."
    )
    by_topsis, by_vikor = verdict.robustness.values()
    if by_topsis.places is not None and by_vikor.places is not None:
        columns["First, by seeds"] = _pairs(by_topsis.places[:, 0], by_vikor.places[:, 0])
    if len(comparison.weighted) > 1:
        columns["First, by weights"] = _pairs(by_topsis.wins, by_vikor.wins)
    if any(name.startswith("First") for name in columns):
        caption += (
            " First: how often TOPSIS / VIKOR put the method first when runs are resampled, or "
            "when weights are drawn at random."
        )
    rows = [[column[j] for column in columns.values()] for j in topsis.order]
    places = [k for k, name in enumerate(columns) if name.endswith("rank")]
    bold = frozenset((i, k) for i, row in enumerate(rows) for k in places if row[k] == "1")
    caption += f" {weighting(comparison)}"
    return Table(list(columns), rows, caption, title, bold=bold)


def vikor_conclusion(verdict: Verdict) -> str:
    vikor = verdict.vikor
    held = {True: "holds", False: "fails"}
    return (
        f"VIKOR's advantage condition {held[vikor.acceptable_advantage]} and its stability "
        f"condition {held[vikor.acceptable_stability]}. "
        f"Compromise set: {listed([verdict.methods[j] for j in vikor.compromise_set], 12)}."
    )


def places_table(comparison: Comparison, rule: str) -> Table:
    """The paper's Table 7 (TOPSIS) or 8 (VIKOR, with its rule for close Q)."""
    header, labels = case_labels(comparison)
    methods, rows = column_order(comparison), []
    for case, verdict in comparison.problems.items():
        ranks = verdict.topsis.ranks if rule == "topsis" else verdict.vikor.paper_ranks
        place = dict(zip(verdict.methods, map(str, ranks), strict=True))
        rows.append(labels[case] + [place.get(method, "") for method in methods])
    columns = range(len(header), len(header) + len(methods))
    bold = frozenset((i, k) for i, row in enumerate(rows) for k in columns if row[k] == "1")
    wins = [str(sum(row[k] == "1" for row in rows)) for k in columns]
    basis = "By closeness." if rule == "topsis" else "By Q, with S deciding between close values."
    return Table(
        header + methods,
        rows,
        f"{basis} {weighting(comparison)}",
        f"{RULES[rule]} rank on each problem",
        len(header),
        bold,
        [["First places", *[""] * (len(header) - 1), *wins]],
    )


def _budgets(comparison: Comparison, verdict: Verdict, case: str | None) -> dict[str, list[str]]:
    """The evaluations of each method, which a rank by itself would hide."""
    runs = comparison.rows
    if "evaluations" not in runs:
        return {}
    spent = (runs if case is None else runs[runs["case"] == case]).groupby("method")["evaluations"]
    low, high = spent.min(), spent.max()
    return {"Evaluations": [between(count(low[m]), count(high[m])) for m in verdict.methods]}


def _fixed(values: Array) -> list[str]:
    return [f"{value:.4f}" for value in values]


def _pairs(first: Array, second: Array) -> list[str]:
    return [f"{percent(a)} / {percent(b)}" for a, b in zip(first, second, strict=True)]
