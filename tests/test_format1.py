"""Runs, models and studies of format 1 open whole, and the studies go on.

tests/data/write_format1.py wrote them, and what the emodm of that time read back from them.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file

import emodm
from emodm.attention.store import load_attention

STORED = Path(__file__).parent / "data" / "format1"
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "project"))


def expected(study, table):
    """Format 1's tables spelt every choice as text."""
    frame = pd.DataFrame(**EXPECTED[study][table]).rename_axis("id")
    return frame.assign(gauge=frame.gauge.astype(float), coated=frame.coated == "True")


def assert_holds(table, rows):
    found = table.loc[rows.index, rows.columns]
    pd.testing.assert_frame_equal(found, rows, check_dtype=False, check_exact=True)


def test_a_run_and_its_attention_open_whole():
    run = emodm.load_run(STORED / "run.zarr")
    attention = load_attention(STORED / "attention.zarr", of=run)
    with np.load(STORED / "expected.npz") as arrays:
        np.testing.assert_array_equal(run.designs[:], arrays["designs"])
        for name in "objectives", "step", "F":
            np.testing.assert_array_equal(getattr(run, name), arrays[name])
        np.testing.assert_array_equal(attention.information, arrays["information"])
        np.testing.assert_allclose(attention.weights, arrays["weights"], rtol=1e-5)
    assert [[c.evaluations, len(c.objectives)] for c in run.checkpoints] == EXPECTED["checkpoints"]
    assert (run.evaluations, run.provenance) == (800, EXPECTED["provenance"])


@pytest.mark.parametrize("name", ["zdt1.model", "told/history.model"])
def test_a_model_keeps_its_solutions_and_the_papers_tensors(name, tmp_path):
    emodm.load_model(STORED / name).save(tmp_path / "again.model")
    old, new = load_file(STORED / name), load_file(tmp_path / "again.model")
    for key in ("prior.places", "prior.answers", *(key for key in old if key.startswith("noise."))):
        np.testing.assert_array_equal(new[key], old[key])
    solutions = old["prior.centre"] + old["prior.sets"] @ old["prior.basis"]
    np.testing.assert_allclose(new["prior.sets"], solutions.clip(0, 1), atol=1e-7)


@pytest.mark.parametrize("options", [{"evaluations": 30, "batch": 10}, {"method": "paper"}])
def test_a_model_guides_both_samplers(options):
    model, problem = emodm.load_model(STORED / "zdt1.model"), emodm.get_problem("zdt1", n_var=5)
    assert model.training_evaluations == EXPECTED["training_evaluations"]
    run = emodm.minimize(problem, model=model, **options)
    # The best of 30 uniform designs scores about 1.
    assert emodm.indicators.igd_plus(run.F, problem.pareto_front()) < 0.5


@pytest.mark.parametrize("name", ["told", "solved"])
def test_a_study_opens_whole_and_reading_changes_nothing(project, name):
    study = emodm.Study(name)
    assert study.evaluations().index.tolist() == EXPECTED[name]["evaluations"]["index"]
    assert_holds(study.evaluations(), expected(name, "evaluations"))
    assert_holds(study.pending(), expected(name, "pending"))
    assert study.front().index.tolist() == EXPECTED[name]["front"]
    assert study.status().budget == EXPECTED[name]["budget"]
    assert Path(name, "journal.log").read_bytes() == (STORED / name / "journal.log").read_bytes()


def test_a_study_with_a_history_goes_on_by_ask_and_tell(project):
    study = emodm.Study("told", "told.yaml")
    late = expected("told", "pending").assign(mass=1.0, stiffness=99.0, stress=1.0)
    assert not study.tell(late).edited
    new = study.ask(7)
    study.tell(new.assign(mass=9.0, stiffness=9.0, stress=9.0))
    assert (new.index.tolist(), study.status().evaluated) == (list(range(18, 25)), 24)
    assert (study.front().index.tolist(), study.journal().history) == ([14], ["solved"])
    assert_holds(
        study.evaluations(), pd.concat([expected("told", "evaluations"), late]).iloc[:, :-1]
    )


def test_a_study_goes_on_with_its_simulator(project):
    study = emodm.Study("solved", "solved.yaml")
    study.solve()
    table = study.evaluations()
    assert table.index.tolist() == list(range(1, 25))
    assert_holds(table, expected("solved", "evaluations"))
    assert_holds(table, expected("solved", "pending"))
    sound = table[table.ribs <= 6]
    np.testing.assert_allclose(sound.stress, 4000 / (12 + 30 * sound.x_1))
    assert table.failure.astype(bool).tolist() == (table.ribs > 6).tolist()


def test_a_run_and_a_study_still_teach(project):
    quick = {"prior": {"steps": 2}}
    assert emodm.train(["told", "solved"], settings=quick).training_evaluations == 13 + 18
    assert emodm.train("run.zarr", attention="attention.zarr", settings=quick).noise is not None


def test_a_study_goes_on_in_its_moved_project_with_no_problem_named(project):
    emodm.Study("solved", evaluations=20).solve()
    table = emodm.Study("solved").evaluations()
    assert table.failure.astype(bool).tolist() == (table.ribs > 6).tolist()
    assert len(table) == 20


def test_a_study_is_amended_with_an_output_that_only_its_folders_held(project):
    problem = Path("solved.yaml").read_text().replace("[2.5, 0.5, 1]", "[4, 2.5, 0.5, 1]")
    Path("solved.yaml").write_text(
        problem.replace("constraints:", "constraints:\n  cost: {max: 99}")
    )
    (study := emodm.Study("solved")).amend("solved.yaml")
    table = study.evaluations()
    assert_holds(table, expected("solved", "evaluations").drop(columns="failure"))
    assert table.cost[1] == 3 * {"al": 2.7, "ti": 4.5}[table.material[1]] + table.ribs[1]
