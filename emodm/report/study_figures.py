"""The figures of a study's report."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import Any

import numpy as np

from emodm.arrays import Array, Indices
from emodm.attention.information import mutual_information
from emodm.report.blocks import Figure
from emodm.report.page import COLOURS
from emodm.study.problem_file import ProblemSpec
from emodm.study.status import Mark

MOST_PAIRS, MOST_BARS, MOST_AXES = 10, 15, 6
"""What stays legible: plots of two objectives, and variables as bars and as parallel axes."""


def fronts(
    spec: ProblemSpec, Y: Array, G: Array, front: Indices, knee: Indices
) -> Iterator[Figure]:
    """Each pair of objectives, opened on the front. One objective is drawn against the id."""
    axes = [
        (f"{spec.label(name)}, to {objective.goal}", Y[:, i])
        for i, (name, objective) in enumerate(spec.objectives.items())
    ]
    if len(axes) == 1:
        axes.insert(0, ("id", np.arange(len(Y)) + 1.0))
    infeasible = (G > 0).any(axis=1)
    others = np.setdiff1d(np.flatnonzero(np.isfinite(Y[:, 0]) & ~infeasible), front)
    groups: list[tuple[str, Indices, dict[str, Any]]] = [
        ("infeasible", np.flatnonzero(infeasible), {"color": "#d9b38c", "symbol": "x", "size": 5}),
        ("dominated", others, {"color": "#aab2ba", "size": 5}),
        ("front", front, {"color": COLOURS[0], "size": 8}),
        ("default pick", knee, {"color": COLOURS[1], "size": 15, "symbol": "star"}),
    ]
    for (x_title, x), (y_title, y) in islice(combinations(axes, 2), MOST_PAIRS):
        data = [
            {"type": "scatter", "mode": "markers", "name": name, "marker": marker}
            | {"x": x[rows], "y": y[rows], "customdata": rows + 1}
            | {"hovertemplate": "id %{customdata}<br>%{x:.5g}, %{y:.5g}<extra></extra>"}
            for name, rows, marker in groups
            if len(rows)
        ]
        layout = {"xaxis": _axis(x_title, x[front]), "yaxis": _axis(y_title, y[front])}
        caption = "Hover for a design's id, drag to zoom, and double-click to see every design."
        yield Figure({"data": data, "layout": layout}, caption, height=460, wide=len(axes) == 2)


def attention(spec: ProblemSpec, U: Array, F: Array) -> tuple[Indices, Figure]:
    """The columns in order of their mutual information with any objective, and its chart."""
    information = mutual_information(U, F)
    ranked = np.argsort(-information.max(axis=0), kind="stable")[:MOST_BARS]
    names = np.array(spec.codec.columns)[ranked].tolist()
    data = [
        {"type": "bar", "name": objective, "x": names, "y": information[i, ranked]}
        for i, objective in enumerate(spec.objectives)
    ]
    layout = {"xaxis": {"type": "category"}, "yaxis": _axis("mutual information, 0 to 1")}
    caption = (
        f"The {len(ranked)} of {spec.codec.n_var} variables that say most about an objective, over "
        f"{len(U)} designs. A variable that moves with an important one scores highly too."
    )
    return ranked, Figure({"data": data, "layout": layout}, caption)


def parallel(spec: ProblemSpec, X: Array, Y: Array, ranked: Indices) -> Figure:
    dimensions: list[dict[str, Any]] = []
    for column in ranked[:MOST_AXES]:
        name = spec.codec.columns[column]
        bounds = [spec.codec.lower[column], spec.codec.upper[column]]
        dimensions.append(
            {"label": spec.label(name), "values": X[:, column].tolist(), "range": bounds}
        )
        if choices := next(v.choices for v in spec.codec.variables if name in v.columns):
            dimensions[-1] |= {"tickvals": list(range(len(choices))), "ticktext": choices}
    for name, values in zip(spec.outputs, Y.T.tolist(), strict=True):
        dimensions.append({"label": spec.label(name), "values": values})
    line = {"color": Y[:, 0].tolist(), "colorscale": "Viridis"}
    data = [{"type": "parcoords", "dimensions": dimensions, "line": line}]
    caption = (
        "The front (or, with none, all designs), by the variables that matter most and the "
        "outputs. Colour follows the first objective. Drag along an axis to filter."
    )
    margin = {"t": 60, "l": 70, "r": 70, "b": 30}
    return Figure({"data": data, "layout": {"margin": margin}}, caption, height=420)


def progress(marks: Sequence[Mark]) -> Figure:
    x, y = [mark.evaluations for mark in marks], [mark.hypervolume for mark in marks]
    data = [{"type": "scatter", "mode": "lines+markers", "name": "hypervolume", "x": x, "y": y}]
    layout = {"xaxis": _axis("evaluations"), "yaxis": _axis("hypervolume"), "showlegend": False}
    caption = "After each batch, the share that the front dominates of a box around all the fronts."
    return Figure({"data": data, "layout": layout}, caption)


def _axis(title: str, focus: Array | None = None) -> dict[str, Any]:
    axis: dict[str, Any] = {"title": {"text": title}}
    if focus is not None and len(focus) > 2 and (margin := 0.1 * float(np.ptp(focus))):
        axis["range"] = [float(focus.min()) - margin, float(focus.max()) + margin]
    return axis
