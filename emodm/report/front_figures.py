"""The figure of the fronts that the methods found on one problem."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np

from emodm.arrays import Array, Mask, unit_box
from emodm.ranking.scorecard import Record, Scorecard
from emodm.report.axes import BELOW, GREY, SYMBOLS, shortened
from emodm.report.blocks import Figure

FAR = 3.0
"""Points this many times further off than the nearest set would squeeze the rest into a corner."""

HEIGHT = 480
STRAY = "#5a6672"


def front_figure(
    card: Scorecard, records: Mapping[str, Record], colours: Mapping[str, str]
) -> Figure:
    """A scatter in two or three objectives, and otherwise a line per point across them."""
    m, (front, sets) = len(card.objectives), point_sets(card, records)
    within = within_view(sets, front)
    far = [name for name in sets if len(sets[name]) and name not in within]
    shown = list(within) if m <= 3 else list(within)[:1]
    data, strays = [_trace(front, front, GREY) | {"name": reference_name(card)}], {}
    for (name, points), symbol in zip(sets.items(), cycle(SYMBOLS)):
        if name in within and m > 1:
            points, strays[name] = points[within[name]], points[~within[name]]
        trace = _trace(points, front, colours[name], symbol)
        data.append(trace | {"name": name, "visible": name in shown or "legendonly"})
    if owners := [name for name, points in strays.items() for _ in points]:
        points = np.vstack(list(strays.values()))
        trace = _trace(points, front, [colours[o] for o in owners] if m <= 3 else STRAY, "circle")
        far.append(f"{len(owners)} stray points")
        text = np.repeat(owners, 1 if m <= 3 else m + 1)
        data.append(trace | {"name": far[-1], "text": text, "visible": "legendonly"})

    caption = "Each method's run with the median IGD."
    if m > 3:
        caption += " A line is a point; click a method in the legend to add it."
    if far:
        caption += f" Far off, and hidden until clicked in the legend: {', '.join(far)}."
    if empty := [name for name, points in sets.items() if not len(points)]:
        caption += f" Nothing feasible: {', '.join(empty)}."
    layout = {"legend": BELOW, "showlegend": True} | _axes(card.objectives)
    return Figure({"data": data, "layout": layout}, caption, "Fronts", HEIGHT, wide=False)


def point_sets(card: Scorecard, records: Mapping[str, Record]) -> tuple[Array, dict[str, Array]]:
    """The reference front, and each method's points."""
    shape = -1, len(card.objectives)
    sets = {name: np.reshape(record.front, shape) for name, record in records.items()}
    return np.reshape(card.front, shape), sets


def reference_name(card: Scorecard) -> str:
    return "pooled front" if card.pooled else "reference front"


def within_view(sets: Mapping[str, Array], front: Array) -> dict[str, Mask]:
    """The sets that lie mostly near the front, each with the mask of its points that do."""
    reach = {n: np.abs(unit_box(F, front) - 0.5).max(axis=1) for n, F in sets.items() if len(F)}
    limit = FAR * max(min(map(np.median, reach.values()), default=0.0), 1.0)
    return {name: r <= limit for name, r in reach.items() if np.median(r) <= limit}


def _axes(objectives: list[str]) -> dict[str, Any]:
    titled = zip(("xaxis", "yaxis", "zaxis"), objectives, strict=False)
    axes = {axis: {"title": {"text": name}} for axis, name in titled}
    if len(objectives) == 2:
        return axes
    if len(objectives) == 3:
        camera = {"eye": {"x": 1.6, "y": 1.3, "z": 0.8}, "center": {"z": -0.15}}
        scene = axes | {"aspectmode": "cube", "camera": camera}
        return {"scene": scene, "margin": {"l": 0, "r": 0, "t": 0, "b": 0}}
    return {
        "xaxis": {"tickvals": np.arange(len(objectives)), "ticktext": objectives},
        "yaxis": {"title": {"text": "Scaled to the front's range"}},
    }


def _trace(
    points: Array, front: Array, colour: str | list[str], symbol: str = ""
) -> dict[str, Any]:
    """With no symbol it is the reference front. Open symbols let overlapping sets show through."""
    n, m = points.shape
    if m in (2, 3):
        marker: dict[str, Any] = {"color": colour, "size": 4}
        if m == 3:
            marker["size"] = 3 if symbol else 2
        elif symbol:
            marker |= {"size": 7, "symbol": f"{symbol}-open", "line": {"width": 1.3}}
        kind = {"type": "scatter" if m == 2 else "scatter3d", "mode": "markers", "marker": marker}
        return kind | dict(zip("xyz", shortened(points.T), strict=False))
    scaled, gaps = unit_box(points, front) if n else points, np.full((n, 1), np.nan)
    return {
        "x": np.tile([*range(m), m - 1], n),
        "y": np.hstack([scaled, gaps]).ravel().round(3),
        "mode": "lines" if m > 1 else "markers",
        "line": {"color": colour, "width": 1},
        "opacity": 0.7 if symbol else 0.35,
        "hoverinfo": "name",
    }
