import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from emodm import EmodmError, Study, train


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("[2, 12]", "[2, 14]", "variables.ribs.range: was [2, 12], is now [2, 14]"),
        ("4200", "5000", "conditions.load: was 4200, is now 5000"),
        ("goal: maximize", "goal: minimize", "objectives.stiffness.goal"),
        ("{home}", "{home} --fine", "--same-simulator"),
    ],
)
def test_a_changed_problem_is_refused_with_the_difference(shop, study, results, old, new, shown):
    study.tell(results)
    shop.edit(old, new)
    assert shown in shop("solve", "p.yaml", "s", fails=True)


@pytest.mark.parametrize(("evaluations", "batch"), [(5, 1), (80, 10), (8000, 100)])
def test_the_default_batch_follows_from_the_budget(plain, caplog, evaluations, batch):
    assert len(plain(budget={"evaluations": evaluations}).ask()) == batch
    assert "blind" not in caplog.text


def test_a_batch_that_leaves_nothing_to_learn_from_is_said_so(plain, caplog):
    plain(budget={"evaluations": 40, "batch": 40}).ask()
    assert "none of the designs can learn" in caplog.text


def test_an_edited_simulator_needs_vouching_on_every_route(shop):
    shop("solve", "p.yaml", "s", "--evaluations", "1")
    extended = Study("s", evaluations=2)
    shop.misbehave("out['mass'] *= 100")
    before = Path("s/journal.log").read_bytes()
    assert "simulator.py was edited" in shop(
        "solve", "p.yaml", "s", "--evaluations", "3", fails=True
    )
    assert "--same-simulator" in shop("amend", "s", "p.yaml", fails=True)
    with pytest.raises(EmodmError, match=r"simulator\.py was edited"):
        extended.solve()
    assert (Path("s/journal.log").read_bytes(), shop.calls()) == (before, [1])
    Study("s", same_simulator=True)
    extended.solve()
    assert shop.calls() == [1, 2]


@pytest.mark.parametrize(
    ("change", "study", "home"),
    [
        (lambda: Path("a").rename("b"), "b/runs/s", "b"),
        (lambda: shutil.copytree("a", "b"), "b/runs/s", "b"),
        (lambda: Path("a/runs/s").rename("s"), "s", "a"),
    ],
    ids=["renamed", "copied", "the study alone"],
)
def test_a_study_finds_its_simulator_after_a_move(shop, change, study, home):
    Path("a").mkdir()
    for name in "p.yaml", "simulator.py":
        Path(name).rename(f"a/{name}")
    Study("a/runs/s", "a/p.yaml", evaluations=1)
    change()
    Study(study).solve()
    assert (Study(study).status().feasible, Path(home, "calls").read_text()) == (1, "1\n")


@pytest.mark.parametrize("given", ["history", "model"])
def test_history_in_other_units_is_refused_naming_both(plain, given):
    old = plain("old", variables={"x": {"range": [0, 1], "unit": "m"}})
    old.add([{"x": x, "f": x, "g": 1 - x} for x in (0.1, 0.4, 0.6, 0.9)])
    source = old if given == "history" else train(old, settings={"prior": {"steps": 1}})
    problem = old.journal().spec.model_dump(exclude_defaults=True)
    problem["variables"] = {"x": {"range": [0, 1000], "unit": "mm"}}
    with pytest.raises(EmodmError, match=r"x is in m in .*, but in mm here"):
        Study("new", problem, **{given: source})
    assert not Path("new").exists()


def test_a_spreadsheet_study_needs_nothing_that_only_posix_has(shop):
    script = """
import sys
import emodm
study = emodm.Study("s", "p.yaml")
study.tell(study.ask(2).assign(mass=1, stiffness=1, stress=1))
study.add(study.front()), study.amend("p.yaml"), study.status(), study.pick()
posix = [sys.modules.get(name) for name in ("fcntl", "resource", "pwd", "grp", "termios")]
ours = [module for name, module in sys.modules.items() if name.startswith("emodm")]
print([m.__name__ for m in ours if any(p is v for p in posix if p for v in vars(m).values())])
"""
    shown = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert shown.stdout == "[]\n"
