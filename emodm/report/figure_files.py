"""One problem's fronts and convergence curves as files for a paper: vector PDF, and CSV."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from emodm.ranking.scorecard import Record, Scorecard
from emodm.report.blocks import Figure
from emodm.report.exports import case_name, file_name
from emodm.report.front_figures import front_figure, point_sets, reference_name
from emodm.report.pdf_figures import write_convergence, write_fronts
from emodm.report.profile_figures import denoising_figure, profile_figure
from emodm.tables import write_table

FOLDER = "report_figures"
"""Beside the report. It is replaced as a whole, so it has no name that a user's own might have."""


def problem_figures(
    card: Scorecard,
    records: Mapping[str, Record],
    colours: Mapping[str, str],
    *,
    home: Path,
    experiment: str,
    case: str,
) -> list[Figure]:
    """The page's figures, with links to their files, which are written under `home`."""

    def linked(figure: Figure, kind: str, data: pd.DataFrame) -> tuple[Figure, Path]:
        stem = f"{FOLDER}/{file_name(experiment)}/{case_name(case)}-{kind}"
        write_table(data, home / f"{stem}.csv")
        links = {"PDF": f"{stem}.pdf", "CSV": f"{stem}.csv"}
        return replace(figure, links=links), home / links["PDF"]

    fronts, path = linked(front_figure(card, records, colours), "fronts", _points(card, records))
    write_fronts(path, card, records, colours)
    if profile := profile_figure(card, records, colours):
        profile, path = linked(profile, "convergence", _curves(card, records))
        write_convergence(path, card, records, colours)
    return list(filter(None, [fronts, profile, denoising_figure(card, records, colours)]))


def _points(card: Scorecard, records: Mapping[str, Record]) -> pd.DataFrame:
    """Every point, also those that lie outside the figure."""
    front, sets = point_sets(card, records)
    named = [*sets.items(), (reference_name(card), front)]
    frame = pd.DataFrame(np.vstack([points for _, points in named]), columns=card.objectives)
    frame.insert(0, "method", [name for name, points in named for _ in points], True)
    return frame


def _curves(card: Scorecard, records: Mapping[str, Record]) -> pd.DataFrame:
    igd = "igd_scaled" if card.unlike else "igd"
    rows = [
        (name, *point)
        for name, record in records.items()
        for point in zip(record.evaluations, *record.quartiles, strict=True)
    ]
    quartiles = [f"{igd}_{part}" for part in ("q1", "median", "q3")]
    return pd.DataFrame(rows, columns=["method", "evaluations", *quartiles])
