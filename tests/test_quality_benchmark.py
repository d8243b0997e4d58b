"""The arithmetic behind the targets of docs/results.md, on made-up scores."""

import importlib
import sys
from pathlib import Path

import pandas as pd
import pytest

FOLDER = Path(__file__).parents[1] / "benchmarks" / "quality"


@pytest.fixture
def targets(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    plan, recorded, headline = map(importlib.import_module, ("plan", "recorded", "headline"))

    def table(igd_plus):
        trials = dict.fromkeys(trial for group in plan.HEADLINE for trial in group())
        rows = [recorded.described(t) | {"igd_plus": igd_plus(t)} for t in trials]
        scores = pd.DataFrame(rows).assign(feasible=1, igd_plus_wide=1.0, cpu_seconds=1.0)
        return headline.tables(scores)["headline"].set_index("Target")[["`guided`", "Met"]]

    yield table
    for name in ("plan", "recorded", "headline"):
        del sys.modules[name]


def test_a_ratio_is_a_geometric_mean_against_the_better_peer_of_each_case(targets):
    def igd_plus(trial):
        if trial.method == "release":
            return 2**8 if trial.problem == "opamp" else 1.0
        better = "trust_region" if trial.problem == "rover" else "pymoo_nsga2"
        return {"guided": 1.0, better: 3.0}.get(trial.method, 9.0)

    table = targets(igd_plus)
    assert table.loc["Small, 200 in tens, against 0.1.0"].tolist() == ["2.00×", "yes"]
    assert table.loc["Large, 800 in hundreds, against 0.1.0"].tolist() == ["1.00×", "**no**"]
    assert table.loc["Both, against the better of trust region and NSGA-II", "`guided`"] == "3.00×"


@pytest.mark.parametrize(
    ("scatter", "expected"),
    [(1.01, ["1.30× (truss)", "**no**"]), (2, ["1.30× (truss), within noise", "yes"])],
)
def test_a_case_is_worse_only_beyond_the_noise_of_its_runs(targets, scatter, expected):
    def igd_plus(trial):
        if (trial.method, trial.problem, trial.size) != ("guided", "truss", "small"):
            return 1.0
        return 1.3 * (scatter if trial.seed == trial.instance else 1 / scatter)

    assert targets(igd_plus).loc["Its worst case, as a multiple of the peer's"].tolist() == expected
