"""Fronts and convergence curves as vector PDF, a column wide, with their fonts embedded."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from math import ceil
from pathlib import Path
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from matplotlib import style
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from emodm.arrays import Array, unit_box
from emodm.files import atomic
from emodm.ranking.scorecard import Record, Scorecard
from emodm.report.axes import GREY, log_axis
from emodm.report.front_figures import point_sets, reference_name, within_view
from emodm.report.profile_figures import igd_name

WIDTH, HEIGHT = 3.4, 2.4
"""In inches: one column of a two-column page. The legend comes on top of the height."""

BOX = 0.16, 0.17, 0.82, 0.8
LEGEND_CHARACTERS = 58
"""About what fits the width of a column."""

MOST_SETS = 24
"""A page holds no more panels, and a legend no more lines. The first methods are drawn."""

MOST_TICKS = 6
"""So many labels such as 20,000 fit along a column."""

MARKERS = "osD^Pv*X<>ph"
"""As many as there are colours, so that print in grey tells the methods apart too."""

STYLE = {
    "text.parse_math": False,  # A label is the user's text, whatever dollar signs it has.
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "savefig.pad_inches": 0.03,
    "font.size": 8,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1,
    "legend.labelspacing": 0.3,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "axes.titlesize": 7,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "grid.linewidth": 0.3,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.2,
    "lines.markeredgewidth": 0.6,
}


class Series(NamedTuple):
    label: str
    points: Array
    colour: str


def write_fronts(
    path: Path, card: Scorecard, records: Mapping[str, Record], colours: Mapping[str, str]
) -> None:
    """Points that would squeeze the rest into a corner are left out, and the labels say so.

    Beyond two objectives, sets that overlap cannot be told apart, so each gets a panel.
    """
    m, (front, sets) = len(card.objectives), point_sets(card, records)
    within = within_view(sets, front)
    # A panel has a scale of its own, so it can show a set that is far off.
    shown = {name: F[within.get(name, np.full(len(F), m != 2))] for name, F in sets.items()}
    series = [
        Series(name + _left_out(len(sets[name]), len(points)), points, colours[name])
        for name, points in list(shown.items())[:MOST_SETS]
    ]
    with _page(path, trimmed=m != 3) as figure:
        draw = {2: _plane, 3: _cubes}.get(m, _parallel_axes)
        draw(figure, card.objectives, Series(reference_name(card), front, GREY), series)


def write_convergence(
    path: Path, card: Scorecard, records: Mapping[str, Record], colours: Mapping[str, str]
) -> None:
    """The median in a band of quartiles. Fronts from elsewhere with no budget have no curve."""
    curves = dict([item for item in records.items() if item[1].evaluations][:MOST_SETS])
    markers = dict(zip(records, cycle(MARKERS)))
    with _page(path) as figure:
        axes, lines = figure.add_axes(BOX), []
        for name, record in curves.items():
            x, (low, median, high) = record.evaluations, np.array(record.quartiles, dtype=float)
            axes.fill_between(x, low, high, color=colours[name], alpha=0.18, linewidth=0)
            lines += axes.plot(x, median, color=colours[name], marker=markers[name], markevery=[-1])
        spent = np.concatenate([record.evaluations for record in curves.values()])
        scores = np.hstack([np.array(record.quartiles, dtype=float) for record in curves.values()])
        _scale(axes, "x", "Evaluations", spent)
        _scale(axes, "y", igd_name(card), scores)
        _legend(figure, lines, list(curves))


@contextmanager
def _page(path: Path, *, trimmed: bool = True) -> Iterator[Figure]:
    """The user's own matplotlibrc plays no part, and equal figures give equal files."""
    edges = {"savefig.bbox": "tight" if trimmed else "standard"}
    with style.context(["default", STYLE, edges]), atomic(path) as draft:
        yield (figure := Figure((WIDTH, HEIGHT)))
        figure.savefig(draft, metadata={"CreationDate": None})


def _plane(figure: Figure, objectives: list[str], front: Series, sets: Sequence[Series]) -> None:
    axes = figure.add_axes(BOX, xlabel=objectives[0], ylabel=objectives[1])
    lines = axes.plot(*front.points.T, ".", color=front.colour, markersize=1.5)
    for (_, points, colour), marker in zip(sets, cycle(MARKERS)):
        lines += axes.plot(*points.T, marker, color=colour, markerfacecolor="none")
    _legend(figure, lines, [each.label for each in (front, *sets)])


def _cubes(figure: Figure, objectives: list[str], front: Series, sets: Sequence[Series]) -> None:
    """Two panels to a row, or four across both columns where there are many."""
    columns = 2 if len(sets) <= 6 else 4
    rows = ceil(len(sets) / columns)
    figure.set_size_inches(WIDTH / 2 * columns, 1.6 * rows)
    for place, (label, points, colour) in enumerate(sets):
        left, bottom = place % columns, rows - 1 - place // columns
        box = (left + 0.2) / columns, (bottom + 0.08) / rows, 0.72 / columns, 0.77 / rows
        axes: Any = figure.add_axes(box, projection="3d", elev=24, azim=40)
        axes.plot(*front.points.T, ".", color=front.colour, markersize=0.8)
        axes.plot(*points.T, ".", color=colour, markersize=2.5)
        axes.set_title(fill(label, LEGEND_CHARACTERS // 2), y=1.02, pad=0)
        axes.tick_params(pad=-4, labelsize=5.5)
        axes.locator_params(nbins=3)
        for axis, name in zip((axes.xaxis, axes.yaxis, axes.zaxis), objectives, strict=True):
            axis.set_label_text(name, fontsize=7)
            axis.labelpad = -9
            axis.set_pane_color("white")


def _parallel_axes(
    figure: Figure, objectives: list[str], front: Series, panels: Sequence[Series]
) -> None:
    """A line for each point, scaled to the front's range."""

    def lines(points: Array, colour: str) -> LineCollection:
        scaled = unit_box(points, front.points) if len(points) else points
        # With one objective, a point is a short dash.
        places = np.arange(m) if m > 1 else np.array([-0.3, 0.3])
        pairs = np.stack(np.broadcast_arrays(places, scaled), axis=-1)
        return LineCollection(list(pairs), colors=colour, linewidths=0.4)

    m, rows = len(objectives), len(panels)
    figure.set_figheight(height := 0.85 * rows + 0.3)
    margins = {"left": 0.16, "right": 0.98, "bottom": 0.3 / height, "top": 1 - 0.15 / height}
    grid = figure.subplots(rows, sharex=True, squeeze=False, gridspec_kw=margins | {"hspace": 0.45})
    for axes, (label, points, colour) in zip(grid[:, 0], panels, strict=True):
        axes.add_collection(lines(front.points, "#dde3e9"))
        axes.add_collection(lines(points, colour))
        axes.set_title(label, loc="left", pad=3)
        axes.autoscale_view()
    crowded = m * max(map(len, objectives)) > LEGEND_CHARACTERS * 0.7
    axes.set_xticks(range(m), objectives, **({"rotation": 45, "ha": "right"} if crowded else {}))
    figure.supylabel("Scaled to the front's range", fontsize=8)


def _scale(axes: Any, which: str, title: str, values: Array) -> None:
    """The ticks of the page, or some of them."""
    axes.set(**{f"{which}label": title})
    if (plan := log_axis(title, values)).get("type") == "log":
        axes.set(**{f"{which}scale": "log"})
        axis, low, high = getattr(axes, f"{which}axis"), np.nanmin(values), np.nanmax(values)
        margin = (high / low) ** 0.04
        low, high = low / margin, high * margin
        labelled = zip(plan["tickvals"], plan["ticktext"], strict=True)
        ticks = [(tick, label) for tick, label in labelled if low <= tick <= high]
        if which == "x":  # Labels that stand side by side must not touch.
            ticks = ticks[:: ceil(len(ticks) / MOST_TICKS)]
        axis.set_ticks(*zip(*ticks, strict=True))
        axis.minorticks_off()
        axes.set(**{f"{which}lim": (low, high)})


def _legend(figure: Figure, lines: Sequence[Any], labels: Sequence[str]) -> None:
    columns = max(1, LEGEND_CHARACTERS // (max(map(len, labels)) + 6))
    figure.legend(lines, labels, ncols=columns, loc="upper center", bbox_to_anchor=(0.52, 0.02))


def _left_out(points: int, shown: int) -> str:
    if not points:
        return " (nothing feasible)"
    if not shown:
        return " (out of view)"
    return f" ({points - shown} out of view)" * (shown < points)
