"""The sections of a study's report that rest on a model, and say so."""

from __future__ import annotations

import numpy as np
import pandas as pd

from emodm.report.blocks import Block, Figure, Section, Table, Text
from emodm.report.page import COLOURS
from emodm.study.findings import Findings
from emodm.study.prediction import FEWEST_RESULTS, Predictor
from emodm.study.sensitivity import parts_of, sensitivity
from emodm.study.tolerances import BUILDS, Builds, Tolerances
from emodm.study.wording import listed

GROUP = "Predicted by a model"

STRETCHES = 8
"""A vector's effect is also shown for this many stretches of it."""

MOST_VARIABLES, MOST_CAVEATS, MOST_PLOTS = 25, 8, 8
"""What a reader takes in: rows of shares, caveats about them, and plots of held-out predictions."""


def evidence(found: Findings, star: int, tolerances: Tolerances | None) -> list[Section]:
    if not tolerances and (found.succeeded & found.learnable).sum() < FEWEST_RESULTS:
        return [Section("Accuracy", [Text(f"A model needs {FEWEST_RESULTS} results.")], GROUP)]
    builds = Builds.around(found, star, tolerances) if tolerances else None
    predictor = Predictor(found)
    sections = {
        "Tolerances": _tolerances(predictor, builds) if builds else [],
        "Sensitivity": _sensitivity(predictor),
        "Accuracy": _accuracy(predictor),
    }
    return [Section(title, blocks, GROUP) for title, blocks in sections.items() if blocks]


def _tolerances(predictor: Predictor, builds: Builds) -> list[Block]:
    found, star, fares = predictor.found, builds.row, builds.predicted(predictor)
    rows = [
        [
            found.spec.label(name) + ", predicted poorly" * (name in fares.poor),
            f"{observed:.5g}",
            f"{low:.5g} to {high:.5g}",
            f"{fares.within[name]:.0%}" if name in fares.within else "",
        ]
        for (name, (low, high)), observed in zip(fares.ranges.items(), found.Y[star], strict=True)
    ]
    built = f"design {found.ids[star]} with {fares.tolerances}"
    verdict = f"Of builds of {built}, {fares.feasible:.0%} are predicted to meet every limit."
    caption = (
        f"From {BUILDS} random builds, each value uniform within its tolerance. None was "
        "simulated. The ranges include the model's doubt about the change."
    )
    header = ["Output", "Observed", "Predicted for 90% of builds", "Within its limit"]
    return [Text(verdict if fares.within else f"Builds of {built}."), Table(header, rows, caption)]


def _sensitivity(predictor: Predictor) -> list[Block]:
    codec = predictor.found.spec.codec
    whole, stretches = parts_of(codec, 1), parts_of(codec, STRETCHES)
    stretches = {name: cells for name, cells in stretches.items() if name not in whole}
    lead = (
        "The share of each output's variation, across the whole range of designs, in which a "
        "variable takes part. Variables that act together each count, so the sum can pass 100%."
    )
    blocks: list[Block] = [Text(lead)]
    if len(whole) > 1 or not stretches:
        result = sensitivity(predictor, whole)
        blocks += _shares(result.total, "Variable", by_size=True)
        if caveats := listed(result.caveats(), MOST_CAVEATS):
            blocks.append(Text("", note=True, items=[f"{caveat}." for caveat in caveats]))
    if stretches:
        result = sensitivity(predictor, stretches)
        blocks += _shares(result.total.drop(columns=list(result.rough)), "Cells")
        if unclear := ", ".join(listed([*result.rough, *result.withheld], MOST_CAVEATS)):
            blocks.append(Text(f"The results do not show which cells drive {unclear}."))
    return blocks


def _shares(shares: pd.DataFrame, kind: str, by_size: bool = False) -> list[Table]:
    if (shares := shares.dropna(axis=1)).empty:
        return []
    largest = np.argsort(-shares.max(axis=1).to_numpy(), kind="stable")[:MOST_VARIABLES]
    shown = shares.iloc[largest if by_size else np.sort(largest)]
    rows = [[str(name), *(f"{s:.0%}" for s in row)] for name, row in shown.iterrows()]
    bars = {(r, c + 1): float(share) for (r, c), share in np.ndenumerate(shown.to_numpy())}
    caption = f"The {len(rows)} largest of {len(shares)}." if len(rows) < len(shares) else ""
    return [Table([kind, *shares.columns], rows, caption, bars=bars)]


def _accuracy(predictor: Predictor) -> list[Block]:
    spec, accuracy = predictor.found.spec, predictor.accuracy()
    rows = [
        [spec.label(str(name)), verdict, _r2(r2), f"{error:.2g}", _r2(r2_near), f"{near:.2g}"]
        for name, r2, error, r2_near, near, verdict in accuracy.itertuples()
    ]
    header = ["Output", "Fit", "R²", "Median error", "R² near the front", "Median error near it"]
    lead = (
        f"Each of {len(predictor.held_out.rows)} results was predicted with that result held out. "
        "R² is 1 for a perfect model, and 0 for one that is no better than the average."
    )
    varied = np.flatnonzero(accuracy.verdict != "constant")[:MOST_PLOTS]
    return [Text(lead), Table(header, rows, labels=2), *(_parity(predictor, i) for i in varied)]


def _r2(value: float) -> str:
    return "" if np.isnan(value) else "below 0" if value < 0 else f"{value:.2f}"


def _parity(predictor: Predictor, output: int) -> Figure:
    found, every, near = predictor.found, predictor.held_out, len(predictor.near.rows)
    x, y = every.observed[:, output], every.predicted[:, output]
    ends = [float(x.min()), float(x.max())]
    line = {"color": "#b8c1ca", "width": 1}
    data: list[dict[str, object]] = [
        {"mode": "lines", "x": ends, "y": ends, "line": line, "showlegend": False}
    ]
    groups = ("others", slice(near, None), "#aab2ba"), ("near the front", slice(near), COLOURS[0])
    data += [
        {"mode": "markers", "name": name, "marker": {"color": colour, "size": 5}}
        | {"x": x[part], "y": y[part], "text": found.ids[every.rows[part]].tolist()}
        | {"hovertemplate": "design %{text}<br>%{x:.5g}, predicted %{y:.5g}<extra></extra>"}
        for name, part, colour in groups
    ]
    wide = min(x.min(), y.min()) > 0 and x.max() > 100 * x.min()
    scale = {"type": "log", "dtick": 1} if wide else {}
    layout = {
        "xaxis": {"title": {"text": "observed"}} | scale,
        "yaxis": {"title": {"text": "predicted"}} | scale,
        "legend": {"x": 0.02, "y": 1, "bgcolor": "rgba(0,0,0,0)"},
    }
    title = found.spec.label(predictor.names[output])
    return Figure({"data": data, "layout": layout}, title=title, height=270, wide=False)
