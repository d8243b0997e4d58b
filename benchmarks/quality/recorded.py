"""The committed scores: benchmarks/results/quality.csv has a row for each trial."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from plan import Trial

RESULTS = Path(__file__).parents[1] / "results"
SCORES = RESULTS / "quality.csv"


def described(trial: Trial) -> dict[str, Any]:
    history = trial.history.kind if trial.history else "none"
    return asdict(trial) | {"history": history, "n_var": trial.n_var or 0}


KEYS = list(described(Trial("", None, 0)))
TEXT = ("twin", "without", "size", "code")


def read() -> pd.DataFrame:
    return pd.read_csv(SCORES, dtype=dict.fromkeys(TEXT, str)).fillna(dict.fromkeys(TEXT, ""))


def record(new: pd.DataFrame) -> None:
    """A trial keeps its place, so that a diff shows what changed."""
    rows = pd.concat([read(), new])
    rows = rows[KEYS].drop_duplicates().merge(rows.drop_duplicates(KEYS, keep="last"))
    rows.to_csv(SCORES, index=False, float_format="%.4g")


def rows_of(trials: Iterable[Trial], scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each trial, in order. One that has not run has NaN for its scores."""
    return pd.DataFrame(map(described, trials), columns=KEYS).merge(scores, how="left")


def overall(ratios: pd.Series) -> float:
    """The geometric mean."""
    return float(np.exp(np.log(ratios.dropna()).mean()))
