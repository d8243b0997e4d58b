"""Fronts that were computed elsewhere, beside the pipeline's own runs."""

import re

import numpy as np
import pandas as pd
import pytest
from pymoo.indicators.igd import IGD

import emodm
from emodm.errors import EmodmError
from emodm.pipeline.external import read_front
from emodm.space.codec import Codec, Objective, Variable

FRONT = np.column_stack([t := np.linspace(0, 1, 20), 1 - np.sqrt(t)])


@pytest.fixture
def external(folder):
    (folder.path / "LMEA").mkdir()
    for run in (1, 2):
        np.savetxt(folder.path / f"LMEA/ZDT1_{run}.csv", FRONT + run / 10, delimiter=",")
    method = {"name": "external", "label": "LMEA", "files": "lmea/{problem}_{run}.csv"}
    experiment = {"name": "e", "test": "zdt1", "evaluations": 50, "methods": ["random", method]}
    folder.config |= {"seeds": 2, "experiments": [experiment]}
    return method


def test_they_are_scored_ranked_and_drawn_and_claim_no_budget(folder, external):
    folder.run()
    scores = folder.scores().set_index("method")
    igd = IGD(emodm.get_problem("zdt1").pareto_front())
    assert scores.loc["LMEA", "igd"].tolist() == pytest.approx([igd(FRONT + s) for s in (0.1, 0.2)])
    assert scores["evaluations"].fillna(-1).tolist() == [50, 50, -1, -1]
    ranking = pd.read_csv(folder.path / "results/tables/e/overall-ranking.csv", na_filter=False)
    assert ranking.iloc[0, :3].tolist() == ["LMEA", "n/a", 1]
    page = (folder.path / "results/report.html").read_text()
    assert "LMEA" in page
    links = re.findall(r'class="file" href="(.*?)"', page)
    assert [(folder.path / "results" / link).is_file() for link in links] == [True] * 4
    drawn = pd.read_csv(folder.path / "results/report_figures/e/zdt1-d30-fronts.csv")
    np.testing.assert_allclose(drawn.set_index("method").loc["LMEA"], FRONT + 0.2)


def test_an_edited_file_is_scored_again_and_nothing_else_runs(folder, external, plan_of):
    before = plan_of(folder.config).jobs.keys()
    np.savetxt("LMEA/ZDT1_2.csv", FRONT)
    new = [job.path for name, job in plan_of(folder.config).jobs.items() if name not in before]
    assert [path.split("/")[1] for path in new] == ["scores", "rankings", "reports"]


def test_a_front_is_read_as_declared_and_thinned_like_any_other(tmp_path):
    t = np.linspace(1, 2, 300)
    np.savetxt(tmp_path / "f.txt", [*np.column_stack([t, t]), [5, 0], [np.nan, 9]])
    codec = Codec((Variable("x", 0, 1),), (Objective("cost"), Objective("gain", maximize=True)))
    F = read_front(tmp_path / "f.txt", codec, None).F
    assert (len(F), F[0].tolist(), F[-1].tolist()) == (100, [1, 1], [2, 2])


@pytest.mark.parametrize(
    ("files", "test", "message"),
    [
        ("LMEA/{problem}_{seed}.csv", "zdt1", r"no LMEA/zdt1_0.csv; .* write \{run\}"),
        ("LMEA/{name}_{run}.csv", "zdt1", r"may have only \{problem\}"),
        ("LMEA/ZDT1_1.csv", "zdt1", "each of the 2 seeds needs a file"),
        ("LMEA/ZDT1_{run}.csv", ["zdt1", "zdt2"], "would serve two problems"),
        (None, "zdt1", "external needs `files`"),
    ],
)
def test_a_pattern_that_cannot_be_right_is_refused(folder, external, plan_of, files, test, message):
    external["files"], folder.experiment["test"] = files, test
    with pytest.raises(EmodmError, match=message):
        plan_of(folder.config)


def test_a_file_that_cannot_be_read_starts_no_job(folder, external):
    (folder.path / "LMEA/ZDT1_2.csv").write_text("1,2,3\n")
    assert "error: LMEA/ZDT1_2.csv: expected a row of 2" in folder.run(check=False).stderr
    assert not (folder.path / "results").exists()
