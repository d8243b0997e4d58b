import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pymoo.indicators.igd import IGD
from typer.testing import CliRunner

import emodm
from emodm.cli import app
from emodm.pipeline.config import load_config
from emodm.pipeline.evolving import run_baseline
from emodm.pipeline.jobs import BaselineJob, Entry, EvaluateJob, RankJob
from emodm.pipeline.problem_spec import ProblemSpec
from emodm.pipeline.ranking import rank
from emodm.pipeline.reporting import report
from emodm.pipeline.scoring import evaluate
from emodm.ranking.scorecard import Scorecard
from emodm.ranking.settings import RankingSettings
from emodm.runs.store import save_run

METHODS = ("nsga2", "random")
FRONTLESS = """
from pymoo.problems.multi import ZDT1

class Frontless(ZDT1):
    def _calc_pareto_front(self):
        raise OSError("no such file")

def make():
    return Frontless(n_var=4)
"""


def score(folder, spec):
    """Run both stages, and return the scores with the runs that they came from."""
    entries, runs = [], []
    for method in METHODS:
        paths = [str(folder / f"{method}-{seed}.zarr") for seed in (0, 1)]
        for seed, path in enumerate(paths):
            runs.append(emodm.evolve(spec.build(), method, evaluations=300, seed=seed).summary())
            save_run(runs[-1], path)
        entries.append(Entry(experiment="e", method=method, train_n_var=None, runs=paths))
    card = str(folder / "card.json")
    evaluate(EvaluateJob(problem=spec, entries=entries, path=card))
    settings = RankingSettings()
    rank(RankJob(scores=[card], methods={"e": METHODS}, settings=settings, path=f"{folder}/ranks"))
    return pd.read_csv(folder / "ranks" / "scores.csv"), runs


def test_stored_runs_are_scored_and_emodm_rank_repeats_the_ranking(tmp_path):
    spec = ProblemSpec.of("zdt1", {"n_var": 4}, None, 0.0)
    scores, runs = score(tmp_path, spec)
    assert scores[["problem", "n_var", "method", "seed", "evaluations"]].values.tolist() == [
        ["zdt1", 4, method, seed, 300] for method in METHODS for seed in (0, 1)
    ]
    igd = IGD(spec.build().pareto_front())
    assert scores["igd"].tolist() == pytest.approx([igd(run.F) for run in runs])

    ranks, again = tmp_path / "ranks", tmp_path / "again.csv"
    CliRunner().invoke(app, ["rank", str(ranks / "scores.csv"), "-o", str(again)])
    assert again.read_text() == (ranks / "ranking.csv").read_text()


def test_a_users_problem_whose_front_fails_is_scored_on_the_pooled_one(tmp_path, monkeypatch):
    (tmp_path / "frontless.py").write_text(FRONTLESS)
    monkeypatch.chdir(tmp_path)
    scores, _ = score(tmp_path, ProblemSpec.of("frontless:make", {}, None, 0.0))
    assert set(scores["reference_front"]) == {"pooled"}
    assert scores["igd"].notna().all()


def test_a_best_known_front_is_the_reference_but_for_what_the_runs_add(tmp_path, monkeypatch):
    source = FRONTLESS.replace("def make", "Frontless.best_known_front = lambda _: BEST\ndef make")
    (tmp_path / "best.py").write_text(f"import numpy\nBEST = numpy.array([[-1, 0.0]])\n{source}")
    monkeypatch.chdir(tmp_path)
    scores, runs = score(tmp_path, ProblemSpec.of("best:make", {}, None, 0.0))
    assert set(scores["reference_front"]) == {"best known"}
    assert scores["igd"].tolist() == pytest.approx([IGD(np.array([[-1, 0]]))(r.F) for r in runs])


def test_tables_keep_the_configs_order_of_methods_and_problems(folder, plan_of):
    methods, problems = ["random", "nsga2", "diagonal"], ["zdt3", "zdt1"]
    experiment = {"name": "e", "test": problems, "methods": methods, "evaluations": 9}
    plan = plan_of(folder.config | {"seeds": 2, "experiments": experiment})
    for job in plan.jobs.values():
        for seed in (0, 1) if isinstance(job, BaselineJob) else ():
            run_baseline(job, seed)
        if isinstance(job, EvaluateJob):
            evaluate(job)
    report(plan.report)
    table = pd.read_csv(f"{plan.report.path}/tables/e/igd-mean.csv", na_filter=False)
    assert (list(table)[3:], table["Problem"][:2].tolist()) == (methods, problems)
    assert table.iloc[2, 3:].tolist() == ["", "0/0/2", "0/0/2"]
    source = Path(plan.report.path, "tables/e/igd-mean.tex").read_text()
    assert re.search(r"\\caption\{.* too few runs .*\}\\label\{tab:e:igd-mean\}", source)


@pytest.mark.parametrize(("keys", "points"), [({}, 100), ({"scored": "population"}, 20)])
def test_a_small_population_is_scored_on_as_many_points_as_any_method(plan_of, keys, points):
    method = {"name": "nsga2", "population": 20, "evaluations": 1200}
    experiment = {"name": "e", "test": "dtlz2", "dimensions": 4, "methods": method}
    run, scoring, *_ = plan_of({"seeds": 1, "experiments": experiment} | keys).jobs.values()
    run_baseline(run, 0)
    evaluate(scoring)
    (entrant,) = Scorecard.load(scoring.path).entrants
    assert entrant.record.runs[0]["points"] == points
    assert entrant.record.quartiles[1][-1] == entrant.record.runs[0]["igd"]


@pytest.mark.parametrize("preset", ["paper", "ranking"])
def test_the_papers_presets_score_final_populations(root, preset):
    assert load_config([root / f"configs/{preset}.yaml"], {})[0].scored == "population"
