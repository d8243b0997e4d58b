from pathlib import Path

import pytest
from typer.testing import CliRunner

from emodm import EmodmError, Model, Study, load_model, load_run
from emodm.cli import app
from emodm.study.history import find_history
from emodm.study.imports import import_run


def test_history_is_frozen_leaves_the_study_out_and_never_reaches_the_front(shop):
    old = Study("old", "p.yaml").ask(3).assign(mass=0.1, stiffness=900, stress=0)
    import_run(old, "p.yaml", "week1")
    study = Study("week2", "p.yaml", history="week*")
    frozen = Path("week2/history.model").read_bytes()
    study.tell(study.ask(4).assign(mass=50, stiffness=1, stress=0))
    import_run(old, "p.yaml", "week3")
    resumed = Study("week2", "p.yaml", history="week*")
    assert resumed.journal().history == ["week1"]
    assert Path("week2/history.model").read_bytes() == frozen
    assert resumed.front().mass.tolist() == [50]
    shop("train", "week1", "week2", "-o", "m.model")
    assert load_model("m.model").training_evaluations == 7


def test_a_history_that_matches_nothing_is_refused_before_a_study_is_made(shop):
    assert "no study" in shop("solve", "p.yaml", "week2", "--history", "weak*", fails=True)
    assert not Path("week2").exists()


def test_a_pattern_that_the_shell_expanded_is_refused_with_the_fix(shop):
    shown = CliRunner().invoke(app, ["ask", "--history", "week1", "week2", "week3"])
    assert (shown.exit_code, "put the pattern in quotes" in shown.output) == (2, True)


def test_a_study_object_serves_as_history(study, results):
    study.tell(results)
    [(_, run)] = find_history(study)
    assert run.evaluations == 6
    with pytest.raises(EmodmError, match="is a study"):
        load_run(study)


def test_a_history_keeps_its_order_whatever_holds_it(study, results):
    study.tell(results)
    run = import_run(results.head(3), "p.yaml")
    found = find_history(source for source in [run, "s", study])
    assert [past.evaluations for _, past in found] == [3, 6]


def test_a_table_is_no_history(results):
    with pytest.raises(EmodmError, match="not a DataFrame; bring other results in"):
        Study("next", "p.yaml", history=results)


def test_a_model_that_cannot_guide_a_study_is_refused(shop):
    with pytest.raises(EmodmError, match="train it for 'guided' too"):
        Study("next", "p.yaml", model=Model(None, None, 0, {}))
    assert not Path("next").exists()
