"""All that is kept of the runs on one problem: their scores, and what a report draws of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict
from pydantic_core import from_json

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.ranking.criteria import SCALED
from emodm.ranking.yardstick import Yardstick
from emodm.runs.fronts import spread_rows
from emodm.runs.run import Run

VERSION = 1
KEYS = ("problem", "n_obj", "n_var", "train_n_var")
"""The columns of `scores.csv` that name a problem within an experiment."""

DRAWN_POINTS = 400
"""Enough of a reference front to show its shape."""

MARKS = 25
"""The most checkpoints in a profile, evenly spread on its log axis. They are most of the work."""

UNLIKE = 10.0
"""Where the ranges of two objectives differ by more than this factor, raw IGD sees only one."""


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Record(_Stored):
    """One method's runs. None stands for an undefined value."""

    runs: list[dict[str, int | float | None]]
    front: list[list[float]]
    """The scored points of the run with the median IGD, with their signs as declared."""
    evaluations: list[int]
    quartiles: list[list[float | None]]
    """The three quartiles of IGD over the seeds, after each number of `evaluations`."""
    denoising: list[tuple[int, float | None]]
    """Pairs of diffusion step and IGD, where a run of the paper's sampler was traced."""


class Entrant(_Stored):
    experiment: str
    method: str
    train_n_var: int | None
    record: Record


class Scorecard(_Stored):
    version: int = VERSION
    problem: str
    n_var: int
    objectives: list[str]
    pooled: bool
    best_known: bool = False
    """Whether the problem's own best-known front was pooled with the runs."""
    unlike: bool
    """Whether the objectives' ranges are unlike, so that the records follow scaled IGD."""
    front: list[list[float]]
    corner: list[float | None]
    entrants: list[Entrant]

    @property
    def reference(self) -> str:
        return "best known" if self.best_known else "pooled" if self.pooled else "known"

    @staticmethod
    def load(path: str | Path) -> Scorecard:
        stored = from_json(Path(path).read_bytes())
        if stored["version"] > VERSION:
            raise EmodmError(f"{path} was written by a newer emodm; upgrade, or delete the file")
        return Scorecard.model_validate(stored)


def score_problem(
    name: str,
    known_front: Array | None,
    entries: Mapping[tuple[str, str, int | None], Sequence[Run | None]],
    best_known: Array | None = None,
) -> Scorecard:
    """Score the runs of each (experiment, method, training dimension), given in order of seed.

    The runs are summaries, or None where one is missing. Entries that hold the very same runs are
    scored once. Without a `known_front`, the runs are pooled with each other and `best_known`.
    """
    distinct = {tuple(runs) for runs in entries.values()}
    present = [run for runs in entries.values() for run in runs if run]
    codec, sets = present[0].codec, [run.objectives for run in present]
    ruler = Yardstick.of(known_front, sets if best_known is None else [best_known, *sets])
    unlike = bool(ruler.span.max() > UNLIKE * ruler.span.min())
    records = {runs: _record(runs, ruler, unlike) for runs in distinct}
    return Scorecard(
        problem=name,
        n_var=codec.n_var,
        objectives=[objective.name for objective in codec.objectives],
        pooled=ruler.pooled,
        best_known=ruler.pooled and best_known is not None,
        unlike=unlike,
        front=(ruler.front[spread_rows(ruler.front, DRAWN_POINTS)] * codec.signs).tolist(),
        corner=_nullable(ruler.corner * codec.signs),
        entrants=[
            Entrant(experiment=experiment, method=method, train_n_var=d, record=records[tuple(r)])
            for (experiment, method, d), r in entries.items()
        ],
    )


def score_rows(cards: Sequence[Scorecard]) -> pd.DataFrame:
    """The content of `scores.csv`: a row per run."""
    frame = pd.DataFrame(
        {
            "experiment": entrant.experiment,
            "problem": card.problem,
            "n_obj": len(card.objectives),
            "n_var": card.n_var,
            "train_n_var": entrant.train_n_var,
            "method": entrant.method,
            **{column: np.nan if value is None else value for column, value in run.items()},
            "reference_front": card.reference,
        }
        for card in cards
        for entrant in card.entrants
        for run in entrant.record.runs
    )
    return frame.astype({"train_n_var": "Int64"})


def _record(by_seed: Sequence[Run | None], ruler: Yardstick, scaled: bool) -> Record:
    seeds, runs = zip(*((seed, run) for seed, run in enumerate(by_seed) if run), strict=True)
    scores = [ruler.measure(run.objectives) for run in runs]
    by_igd = np.argsort([score["igd" + SCALED * scaled] for score in scores], kind="stable")
    typical = runs[by_igd[len(runs) // 2]]  # of two in the middle, the worse
    marks = sorted({point.evaluations for point in runs[0].checkpoints} | {runs[0].evaluations})
    places = np.unique(np.geomspace(1, len(marks), MARKS).round().astype(int))
    marks = [mark for place in places if (mark := marks[place - 1])]  # 0 if no one stated a budget
    curves = np.array([_curve(run, marks, ruler, scaled) for run in runs])
    trace: Any = next(filter(None, (run.provenance.get("trace") for run in runs)), [])
    traced = _nullable([ruler.igd(np.array(F), scaled=scaled) for _, F in trace])
    return Record(
        denoising=[(step, igd) for (step, _), igd in zip(trace, traced, strict=True)],
        runs=list(map(_row, seeds, runs, scores)),
        front=(typical.objectives * typical.codec.signs).tolist(),
        evaluations=marks,
        quartiles=[_nullable(row) for row in _quartiles(curves)],
    )


def _row(seed: int, run: Run, scores: Mapping[str, float]) -> dict[str, int | float | None]:
    return {
        "seed": seed,
        "evaluations": run.evaluations or None,
        "points": len(run.objectives),
        **dict(zip(scores, _nullable(list(scores.values())), strict=True)),
        "seconds": run.provenance.get("seconds"),
        "training_evaluations": run.provenance.get("training_evaluations", 0),
        "training_seconds": run.provenance.get("training_seconds", 0.0),
    }


def _curve(run: Run, marks: Sequence[int], ruler: Yardstick, scaled: bool) -> list[float]:
    """The IGD that the run had reached by each mark. Seeds need not share their checkpoints."""
    sets = {point.evaluations: point.objectives for point in run.checkpoints}
    sets[run.evaluations] = run.objectives
    reached = [max((spent for spent in sets if spent <= mark), default=None) for mark in marks]
    return [np.nan if at is None else ruler.igd(sets[at], scaled=scaled) for at in reached]


def _quartiles(curves: Array) -> Array:
    """A seed with nothing feasible yet counts as the worst, and spoils the quartiles it enters."""
    ordered = np.sort(curves, axis=0)  # NaN sorts last
    at = np.array([0.25, 0.5, 0.75]) * (len(curves) - 1)
    below, above = ordered[np.floor(at).astype(int)], ordered[np.ceil(at).astype(int)]
    return np.asarray(below + (above - below) * (at % 1)[:, None])


def _nullable(values: Any) -> list[float | None]:
    return [float(value) if np.isfinite(value) else None for value in values]
