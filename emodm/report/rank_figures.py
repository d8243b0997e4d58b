"""Figures of a ranking, and of how it moves with the seeds and the weights."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from emodm.arrays import Array
from emodm.ranking.comparison import Comparison, Verdict
from emodm.ranking.criteria import Criterion
from emodm.ranking.robustness import SWEEP
from emodm.report.axes import BELOW, BLUES, GREY, LISTED, SYMBOLS, log_axis
from emodm.report.blocks import Figure
from emodm.report.notation import column_order, directions, percent
from emodm.report.ranking_tables import RULES

SHOWN = 25
"""The most methods in a figure. The tables list them all."""

TIE = -1
"""Stands for a method's index where several share the first place."""


def bootstrap_figure(verdict: Verdict, rule: str) -> Figure | None:
    places = verdict.robustness[rule].places
    if places is None:
        return None
    order = getattr(verdict, rule).order[:SHOWN]
    shares = places[order, :SHOWN]
    text = [[percent(share) if share >= 0.005 else "" for share in row] for row in shares]
    figure = _grid(range(1, len(order) + 1), [verdict.methods[j] for j in order], shares, text)
    figure["layout"]["xaxis"]["title"] = {"text": "Rank"}
    return Figure(
        figure,
        "Each method's runs are drawn again with replacement, and the ranking is repeated.",
        f"{RULES[rule]}: probability of each rank",
        height=90 + 30 * max(len(order), 4),
        wide=False,
    )


def sweep_figure(
    comparison: Comparison, verdict: Verdict, rule: str, colours: Mapping[str, str]
) -> Figure | None:
    criteria = comparison.weighted
    if len(criteria) < 2:
        return None
    data: list[dict[str, Any]] = []
    for j, bar in _winning_spans(criteria, verdict, rule).items():
        name = "(tie)" if j == TIE else verdict.methods[j]
        colour = GREY if j == TIE else colours[name]
        style = {"name": name, "marker": {"color": colour}, "hoverinfo": "name"}
        data.append({"type": "bar", "orientation": "h", **bar, **style})
    weights, titles = np.array([c.weight for c in criteria]), [c.title for c in criteria]
    diamond = {"symbol": "diamond", "size": 9, "color": "white", "line": {"width": 1.5}}
    chosen = {"x": weights / weights.sum(), "y": titles, "mode": "markers", "marker": diamond}
    layout = {
        "barmode": "overlay",
        "bargap": 0.3,
        "xaxis": {"title": {"text": "Weight of the criterion"}, "range": [0, 1]},
        "yaxis": LISTED | {"categoryarray": titles, "showgrid": False},
        "legend": BELOW,
    }
    return Figure(
        {"data": [*data, chosen | {"name": "weight in use", "hoverinfo": "x"}], "layout": layout},
        "Who is first as one weight goes from 0 to 1 and the others keep their proportions.",
        f"{RULES[rule]}: the winner under other weights",
        height=140 + 30 * len(criteria),
        wide=False,
    )


def _winning_spans(
    criteria: Sequence[Criterion], verdict: Verdict, rule: str
) -> dict[int, dict[str, Any]]:
    """By each method's index, the bars over the weights at which it alone is first."""
    edges = np.concatenate([[0], (SWEEP[1:] + SWEEP[:-1]) / 2, [1]])
    bars: dict[int, dict[str, Any]] = {}
    for criterion, first in zip(criteria, verdict.robustness[rule].sweep, strict=True):
        start = 0
        for j, steps in groupby(np.where(first.sum(axis=1) > 1, TIE, first.argmax(axis=1))):
            end = start + len(list(steps))
            bar = bars.setdefault(int(j), {"y": [], "base": [], "x": []})
            bar["y"].append(criterion.title)
            bar["base"].append(round(edges[start], 3))
            bar["x"].append(round(edges[end] - edges[start], 3))
            start = end
    return bars


def friedman_figure(comparison: Comparison) -> Figure | None:
    if not comparison.friedman or comparison.overall is None:
        return None
    overall = comparison.overall
    order = overall.topsis.order[:SHOWN]
    ranks = overall.matrix[order]
    figure = _grid(
        [criterion.title for criterion in comparison.weighted],
        [overall.methods[j] for j in order],
        1 - (ranks - 1) / max(len(overall.methods) - 1, 1),
        [[f"{rank:.2f}" for rank in row] for row in ranks],
    )
    return Figure(
        figure,
        "The mean rank over the problems, where 1 is best. This is the decision matrix of the "
        "overall ranking.",
        "Friedman ranks",
        height=70 + 30 * max(len(order), 4),
    )


def overview_figure(
    comparison: Comparison, criterion: Criterion, colours: Mapping[str, str]
) -> Figure | None:
    """Every method's median on every problem, where there are few enough to tell apart."""
    cases, table = list(comparison.problems), comparison.statistics
    if len(comparison.methods) > SHOWN or len(cases) > 4 * SHOWN:
        return None
    table = table[(table["criterion"] == criterion.name) & (table["undefined"] == 0)]
    data = []
    for i, method in enumerate(column_order(comparison)):  # the reference is drawn on top
        rows, lead = table[table["method"] == method], method == comparison.reference
        symbol = "circle" if lead else SYMBOLS[1 + i % (len(SYMBOLS) - 1)]
        marker = {"color": colours[method], "symbol": symbol, "size": 11 if lead else 9}
        points = {"x": rows["median"].tolist(), "y": rows["case"].tolist(), "mode": "markers"}
        data.append(points | {"name": method, "marker": marker, "opacity": 0.9})
    rows_axis = LISTED | {"categoryarray": cases, "autorange": False, "range": [len(cases), -1]}
    above = {"xref": "paper", "x": 0, "yanchor": "bottom", "yshift": 5, "showarrow": False}
    narrow = {  # On a phone, each name stands above its row and the legend below the plot.
        "yaxis": rows_axis | {"showticklabels": False},
        "annotations": [above | {"y": row, "text": case} for row, case in enumerate(cases)],
        "margin": {"l": 4, "r": 12},
        "legend": BELOW,
        "height": 130 + 46 * len(cases) + 20 * len(data),
    }
    layout = {
        "xaxis": log_axis(criterion.title, table["median"]),
        "yaxis": rows_axis,
        "showlegend": True,
        "meta": {"narrow": narrow},
    }
    return Figure(
        {"data": data, "layout": layout},
        f"The median over seeds, where every run has a score. {directions([criterion])}",
        f"{criterion.title} on each problem",
        height=110 + 24 * max(len(cases), len(data)),
    )


def _grid(
    columns: Iterable[object], rows: list[str], shade: Array, text: list[list[str]]
) -> dict[str, Any]:
    """Cells of text, each shaded by a value from 0 to 1."""
    cells = {"x": list(map(str, columns)), "y": rows, "z": shade.round(3).tolist(), "text": text}
    colour = {"colorscale": BLUES, "zmin": 0, "zmax": 1, "showscale": False}
    style = {"texttemplate": "%{text}", "hoverinfo": "skip", "xgap": 2, "ygap": 2}
    return {
        "data": [{"type": "heatmap", **cells, **colour, **style}],
        "layout": {
            "xaxis": {"type": "category", "showgrid": False},
            "yaxis": LISTED | {"showgrid": False},
        },
    }
