import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from emodm import Study
from emodm.study.picking import knee


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], 2),
        (["--minimize", "mass"], 1),
        (["--maximize", "Stiffness"], 4),
        (["--minimize", "mass", "--where", "stiffness >= 90"], 3),
        (["--minimize", "mass", "--where", "mass > 12 and stiffness < 60"], 5),
        (["--topsis", "stiffness=0,mass=1"], 1),
        (["--vikor", "mass=1,stiffness=1000"], 4),
    ],
)
def test_pick_follows_the_rule_and_writes_simulator_input(shop, study, results, options, expected):
    study.tell(results)
    assert shop("pick", "s", "-o", "d.json", *options).startswith(f"Design {expected}:")
    design, row = json.loads(Path("d.json").read_text()), results.loc[expected]
    assert design == {
        "x": [row.x_0, row.x_1, row.x_2],
        "load": 4200,
        **row[["skin", "ribs", "material"]],
    }


def test_with_nothing_feasible_pick_shows_the_nearest_miss(shop, study, results):
    study.tell(results.assign(stress=[400, 300, 260, 500, 600, 700]))
    shown = shop("pick", "s", fails=True)
    assert "Design 3: the nearest miss" in shown
    assert "stress is 260, and should be <= 250" in shown
    assert study.front().empty


def test_pick_shows_a_vector_with_its_unit(shop, study, results):
    study.tell(results)
    assert "] m\n" in shop("pick", "s")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("pick s --minimize material", "material is a choice"),
        ("pick s --where x<0.5", "x is a vector; name one of x_0 to x_2"),
        ("pick s --where mass<1,200", "write the limit as a plain number"),
        ("pick s --minimize price", "choose from mass, stiffness, stress"),
        ("pick s -o p.yaml", "name a .json file"),
        ("front s -o p.yaml", "tables are written to .csv"),
        ("report s -o s", "s: Is a folder"),
        ("status p.yaml", "a study is a folder"),
        ("status .", "name one inside it, such as s"),
    ],
)
def test_a_mistake_is_explained_and_replaces_nothing(shop, study, results, command, message):
    study.tell(results)
    problem = Path("p.yaml").read_text()
    assert message in shop(*command.split(), fails=True)
    assert (Path("p.yaml").read_text(), study.status().evaluated) == (problem, 6)


def test_a_hollow_front_gives_its_middle_and_not_an_end():
    angle = np.linspace(0, np.pi / 2, 9)
    assert knee(np.c_[np.cos(angle), np.sin(angle)])[0] == 4


@pytest.mark.parametrize("command", ["--help", "status s", "tell s r.csv", "front s"])
def test_the_quick_commands_load_no_torch(study, results, command):
    results.to_csv("r.csv")
    arguments = [sys.executable, "-X", "importtime", "-m", "emodm", *command.split()]
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    assert not {"torch", "pymoo", "zarr"} & set(imports.split())


def test_a_design_is_picked_by_its_id_even_if_it_breaks_a_limit(shop, study, results):
    study.tell(results)
    assert "stress is 300, and should be <= 250" in shop("pick", "s", "--id", "6", "-o", "d.json")
    assert json.loads(Path("d.json").read_text())["skin"] == results.skin[6]
    assert "id must be a whole number from 1 to 6" in shop("pick", "s", "--id", "7", fails=True)


@pytest.mark.parametrize("command", ["front", "front --all", "pick"])
def test_a_suspected_code_is_named_wherever_the_front_is_shown(shop, study, caplog, command):
    batch = study.ask(12)
    stress = np.where(batch.index <= 3, -9999, 100.0 + batch.index)
    study.tell(batch.assign(mass=batch.index, stiffness=batch.index, stress=stress))
    shop(*command.split(), "s")
    assert "stress is exactly -9999 in 3 results" in caplog.text
    assert "`plausible: [" in caplog.text


def test_a_huge_value_is_never_picked(study, results):
    study.tell(results.assign(stiffness=[1e30, 80, 95, 100, 50, 500]))
    assert study.pick(maximize="stiffness").id == 4


@pytest.mark.parametrize(
    ("where", "expected"),
    [("cap >= 2", 2), ("cap == 10", 3), ("on == false", 2), ("cost < 5", 3), ("mesh == Fine", 3)],
)
def test_where_reads_numeric_choices_and_undeclared_outputs(tmp_path, where, expected):
    variables = {"cap": {"choices": [1.0, 2.2, 10]}, "on": {"choices": [True, False]}}
    study = Study(tmp_path / "s", {"variables": variables, "objectives": {"f": {"goal": "min"}}})
    rows = [(1.0, True, 1, None, ""), (2.2, False, 2, 9, "coarse"), (10, True, 3, 4, "fine")]
    study.add(pd.DataFrame(rows, columns=["cap", "on", "f", "cost", "mesh"]))
    chosen = study.pick(where=where)
    assert (chosen.id, chosen.design["on"]) == (expected, expected != 2)
    assert repr(chosen.design["cap"]) == repr(rows[expected - 1][0])


def test_under_noise_estimates_choose_and_stand_beside_the_observed(shop):
    problem = {"variables": {"x": {"range": [0, 1]}}, "objectives": {"f": {"goal": "min"}}}
    study, x = Study("s", problem), np.tile(np.linspace(0, 1, 41), 2)
    f = 4 * (x - 0.5) ** 2 + np.random.default_rng(0).normal(0, 0.1, 82)
    f[12] = f.min() - 0.01  # A lucky result, at x = 0.3.
    study.add(pd.DataFrame({"x": x, "f": f}))
    chosen = study.pick(minimize="f")
    assert chosen.design["x"] == pytest.approx(0.5, abs=0.08)
    assert chosen.outputs["f"] == f[chosen.id - 1]
    assert chosen.estimates["f"] == pytest.approx(0, abs=0.06)
    assert " observed, " in shop("pick", "s")
    assert "f,f_estimate" in shop("front", "s")
    assert "f, estimated" in study.report().read_text("utf-8")
