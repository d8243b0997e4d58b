"""The EmoDM paper's Figures 3 and 4, drawn from the pipeline's scorecards."""

from contextlib import chdir
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scaled import BASELINE_EVALUATIONS

from emodm.pipeline.config import load_config
from emodm.pipeline.plan import Plan
from emodm.ranking.scorecard import Record, Scorecard
from emodm.report.axes import GREY
from emodm.report.page import COLOURS

METHODS = ("guided", "paper", f"nsga2@{BASELINE_EVALUATIONS}")
DIMENSIONS = (500, 1000, 3000, 5000)
REACH = 2
"""Points beyond this many times the true front's extent would shrink it to a line."""


def draw(folder: Path, path: Path) -> None:
    with chdir(folder):
        scores = Plan(*load_config(["config.yaml"], {})).report.scores
        cards = {(card.problem, card.n_var): card for card in map(Scorecard.load, scores)}
    figure = Figure(figsize=(10, 6.2), layout="constrained")
    top, bottom = figure.subfigures(2)
    _fronts(top.add_subplot(121), cards["wfg3", 31], "table1-wfg")
    _fronts(top.add_subplot(122, projection="3d"), cards["lsmop8", 200], "table1-lsmop")
    top.axes[0].legend(frameon=False)
    panels = bottom.subplots(1, 4, sharey=True)
    for problem, pair in zip(("lsmop6", "lsmop7"), panels.reshape(2, 2), strict=True):
        _profiles(*pair, [cards[problem, d] for d in DIMENSIONS])
    panels[0].set(ylabel="IGD", yscale="log")
    bottom.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, dpi=90)


def _records(card: Scorecard, experiment: str) -> dict[str, Record]:
    return {e.method: e.record for e in card.entrants if e.experiment == experiment}


def _fronts(axes: Axes, card: Scorecard, experiment: str) -> None:
    records = _records(card, experiment)
    axes.plot(*np.transpose(card.front), ".", color=GREY, markersize=2, label="true front")
    for method, colour, marker in zip(METHODS, COLOURS, "os^", strict=False):
        if method in records:
            found = np.array(records[method].front)
            points = found[(found <= REACH * np.max(card.front, axis=0)).all(axis=1)].T
            axes.plot(*points, marker, color=colour, fillstyle="none", markersize=4, label=method)
    axes.set(title=f"{card.problem}, d = {card.n_var}", xlabel="f1", ylabel="f2")
    if axes.name == "3d":
        axes.view_init(elev=20, azim=45)


def _profiles(paper: Axes, guided: Axes, cards: list[Scorecard]) -> None:
    for card, colour in zip(cards, COLOURS[3:], strict=False):
        records = _records(card, "table2")
        steps, igd = np.array(records["paper"].denoising, dtype=float).T
        paper.plot(steps.max() - steps, igd, color=colour, label=f"d = {card.n_var}")
        if record := records.get("guided"):
            guided.plot(record.evaluations, record.quartiles[1], color=colour)
    paper.set(title=f"{cards[0].problem}, paper", xlabel="steps of reverse diffusion")
    guided.set(title=f"{cards[0].problem}, guided", xlabel="evaluations")
