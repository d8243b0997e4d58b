import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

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
