"""Figures of how IGD falls on one problem: with evaluations, and with the steps of diffusion."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from emodm.ranking.scorecard import Record, Scorecard
from emodm.report.axes import BELOW, log_axis, shortened
from emodm.report.blocks import Figure
from emodm.report.front_figures import HEIGHT

TRANSLUCENT = "2e"
"""The opacity of a band, as the last two digits of its colour."""


def profile_figure(
    card: Scorecard, records: Mapping[str, Record], colours: Mapping[str, str]
) -> Figure | None:
    bands, lines = [], []
    if not (records := {name: record for name, record in records.items() if record.evaluations}):
        return None
    for name, record in records.items():
        low, median, high = shortened(np.array(record.quartiles, dtype=float))
        x, whole = np.array(record.evaluations), np.isfinite(high)
        style = {"legendgroup": name, "name": name, "line": {"color": colours[name], "width": 2}}
        outline = {
            "x": np.concatenate([x[whole], x[whole][::-1]]),
            "y": np.concatenate([low[whole], high[whole][::-1]]),
            "mode": "none",
            "fill": "toself",
            "fillcolor": colours[name] + TRANSLUCENT,
        }
        bands.append(style | outline | {"showlegend": False, "hoverinfo": "skip"})
        last = {"size": [0] * (len(x) - 1) + [8], "opacity": 1, "line": {"width": 0}}
        lines.append(style | {"x": x, "y": median, "mode": "lines+markers", "marker": last})
    igd = igd_name(card)
    layout = {
        "xaxis": log_axis("Evaluations", np.concatenate([line["x"] for line in lines])),
        "yaxis": log_axis(igd, np.concatenate([trace["y"] for trace in bands + lines])),
        "legend": BELOW,
        "showlegend": True,
    }
    return Figure(
        {"data": bands + lines, "layout": layout},
        "The median over seeds, in a band from the lower to the upper quartile.",
        f"{igd} against evaluations",
        HEIGHT,
        wide=False,
    )


def denoising_figure(
    card: Scorecard, records: Mapping[str, Record], colours: Mapping[str, str]
) -> Figure | None:
    """The EmoDM paper's Figure 4, for the methods whose runs carry that diagnostic."""
    data: list[dict[str, Any]] = []
    for name, record in records.items():
        if record.denoising:
            steps, igd = shortened(np.array(record.denoising, dtype=float).T)
            style = {"name": name, "mode": "lines", "line": {"color": colours[name]}}
            data.append(style | {"x": steps.max() - steps, "y": igd})
    if not data:
        return None
    layout = {
        "xaxis": {"title": {"text": "Steps of reverse diffusion"}},
        "yaxis": log_axis(igd_name(card), np.concatenate([trace["y"] for trace in data])),
        "showlegend": True,
    }
    return Figure(
        {"data": data, "layout": layout},
        "One run's population, evaluated on the side. The sampler sees none of these values, and "
        "they are not counted as its evaluations.",
        f"{igd_name(card)} during the paper's sampler",
        height=300,
    )


def igd_name(card: Scorecard) -> str:
    return "Scaled IGD" if card.unlike else "IGD"
