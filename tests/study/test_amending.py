from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from emodm import EmodmError, Study
from emodm.samplers.guided.sampler import GuidedSampler


@pytest.fixture
def told(study):
    """Designs 1 to 4 are the front, 5 is infeasible, 6 implausible, and 7 outstanding."""
    study.add(
        pd.DataFrame(
            {"x_0": 0.5, "x_1": 0.5, "x_2": 0.5, "skin": [1, 2, 3.5, 8, 5, 6, 9], "ribs": 4}
            | {"material": ["al", "ti", "al", "ti", "al", "al", "ti"]}
            | {"mass": [1, 2, 3, 4, 0.5, 600, None], "stiffness": [10, 20, 30, 40, 35, 50, None]}
            | {"stress": [10, 20, 30, 40, 300, 60, None], "cost": [9, 5, 7, 1, 1, None, None]}
        )
    )
    study.ask(1)
    return study


@pytest.mark.parametrize(
    ("old", "new", "front"),
    [
        ("[1e-1, 10]", "[1e-1, 20]", [1, 2, 3, 4]),
        ("[1e-1, 10]", "[1.5, 4]", [2, 3]),
        ("[1e-1, 10], scale: log", "[1, 10], step: 1", [1, 2, 4]),
        ("range: [1e-1, 10], scale: log", "choices: [8, 1, 4.7]", [1, 4]),
        ("range: [1e-1, 10], scale: log", "choices: [bare, 2]", [2]),
        ("[al, ti]", "[steel, ti, al]", [1, 2, 3, 4]),
        ("[al, ti]", "[ti, steel]", [2, 4]),
        ("max: 250", "max: 25", [1, 2]),
        ("max: 250", "max: 400", [5, 4]),
        ("goal: maximize", "goal: minimize", [1]),
        ("[0, 500]", "[1.5, 900]", [2, 3, 4, 6]),
        ("  stress: {max: 250}", "  stress: {max: 250}\n  cost: {max: 6}", [2, 4]),
        ("  stress: {max: 250}", "  mass: {max: 3}", [5]),
        ("seed: 1", "input_constraints: [skin + ribs <= 7]", [1, 2]),
    ],
)
def test_every_result_stays_is_judged_anew_and_comes_back_on_undoing(shop, told, old, new, front):
    before, problem = told.evaluations(), Path("p.yaml").read_text()
    shop.edit(old, new)
    assert told.amend("p.yaml").front == ([1, 2, 3, 4], front)
    assert told.front().index.tolist() == front
    kept = before.drop(columns="failure")
    pd.testing.assert_frame_equal(told.evaluations()[kept.columns], kept, check_dtype=False)
    batch = Study("s", "p.yaml").ask(2)
    assert not told.tell(batch.assign(mass=400, stiffness=0, stress=999, cost=99)).outside
    Path("p.yaml").write_text(problem)
    told.amend("p.yaml")
    pd.testing.assert_frame_equal(told.evaluations().loc[:6, before.columns], before)


def test_a_dry_run_shows_what_amend_then_does(shop, told):
    shop.edit("[1e-1, 10]", "[1.5, 4]")
    journal = Path("s/journal.log").read_bytes()
    assert "`emodm amend" in shop("solve", "p.yaml", "s", fails=True)
    preview = shop("amend", "s", "p.yaml", "--dry-run")
    assert Path("s/journal.log").read_bytes() == journal
    assert "variables.skin.range: was [0.1, 10], is now [1.5, 4]" in preview
    assert "4 -> 2 designs; 0 join, 2 leave (ids 1, 4)" in preview
    assert shop("amend", "s", "p.yaml") == preview.replace("Nothing was changed.", "Amended.")
    assert "Nothing to amend" in shop("amend", "s", "p.yaml")


def test_a_result_outside_the_new_bounds_still_teaches(shop, told, monkeypatch):
    shop.edit("[1e-1, 10], scale: log", "[2, 4]")
    told.amend("p.yaml")
    seen, tell = [], GuidedSampler.tell
    monkeypatch.setattr(GuidedSampler, "tell", lambda s, *a: (seen.extend(a), tell(s, *a)))
    assert told.ask(2).skin.between(2, 4).all()
    assert seen[0][:4, 3].tolist() == [-0.5, 0, 0.75, 3]
    assert seen[1][:4, 0].tolist() == [1, 2, 3, 4]


def test_an_outstanding_design_outside_is_not_run_but_may_still_be_told(shop, told):
    late = told.pending()
    shop.edit("[al, ti]", "[al]")
    assert told.amend("p.yaml").withdrawn == [7]
    assert (told.status().pending, told.journal().left) == ([], 12)
    told.tell(late.assign(mass=0.1, stiffness=99, stress=0))
    assert (told.evaluations().material[7], told.front().index.tolist()) == ("ti", [1, 3])


def test_a_new_variable_has_the_value_that_it_had(shop, told):
    shop.edit("conditions: {load: 4200}", "")
    shop.edit(
        "variables:",
        "variables:\n  load: {range: [4000, 5000]}\n  coated: {choices: [true, false]}"
        "\n  gap: {size: 2, range: [0, 1]}",
    )
    assert "--was coated=VALUE" in shop("amend", "s", "p.yaml", fails=True)
    shop("amend", "s", "p.yaml", "--was", "coated=false", "--was", "gap=0.25")
    design = told.pick(minimize="mass").design
    assert [design[n] for n in ("load", "coated", "gap", "skin")] == [4200, False, [0.25] * 2, 1]


def test_an_output_that_the_simulator_gave_becomes_an_objective_with_no_run(shop):
    shop.misbehave("out['cost'] = 2 * design['skin']")
    shop("solve", "p.yaml", "s", "--evaluations", "2")
    shop.edit("objectives:", "objectives:\n  cost: {goal: minimize}")
    shop("amend", "s", "p.yaml")
    table = Study("s").evaluations()
    assert (table.cost.tolist(), shop.calls()) == ((2 * table.skin).tolist(), [1, 2])
    assert (table.seconds > 0).all()


def test_a_result_that_lacks_a_gained_output_waits_for_it_and_teaches_no_failure(shop, told):
    shop.edit("[0, 500]", "[0, 900]")
    shop.edit("constraints:", "constraints:\n  cost: {max: 6}")
    told.amend("p.yaml")
    assert told.status().failures == {"no value for cost": [6]}
    assert told.findings().learnable.tolist() == [True] * 5 + [False]
    told.tell(pd.DataFrame({"id": [6], "cost": [2]}))
    assert told.front().index.tolist() == [2, 4, 6]


def test_a_retry_completes_the_results_that_lack_a_gained_output(plain):
    study = plain(budget={"evaluations": 2})
    study.tell(study.ask(1).assign(f=1, g=2))
    study.tell(study.ask(1).assign(f=2, g=1, cost=3))
    study.amend(study.journal().spec.model_dump() | {"constraints": {"cost": {"max": 6}}})
    study.solve(lambda design: {"f": 1, "g": 2, "cost": 4}, retry_failed=True)
    assert study.front().cost.to_dict() == {1: 4, 2: 3}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("4200", "5000", "conditions.load: was 4200, is now 5000"),
        ("unit: kg", "unit: t", "mass: was in kg, is now in t\nUndo that, or convert"),
        ("size: 3", "size: 4", "variables.x.size: changed"),
        ("  ribs:", "  #", "variables.ribs: removed"),
        (
            "choices: [al, ti]",
            "range: [0, 1]",
            "takes numbers, but in the results so far it is 'al'",
        ),
        ("stress:", "cots:", "no result so far has a number for cots"),
        ("[2, 12]", "[12, 2]", "the bounds are reversed"),
    ],
)
def test_what_would_falsify_the_results_is_refused(shop, told, old, new, message):
    journal = Path("s/journal.log").read_bytes()
    shop.edit(old, new)
    assert message in shop("amend", "s", "p.yaml", fails=True)
    assert Path("s/journal.log").read_bytes() == journal


@pytest.mark.parametrize("value", [np.nan, "wide", [1, 2]])
def test_an_old_value_must_suit_its_variable(shop, told, value):
    shop.edit("variables:", "variables:\n  gap: {range: [0, 1]}")
    with pytest.raises(EmodmError, match="gap"):
        told.amend("p.yaml", was={"gap": value})


@pytest.mark.parametrize("change", ["add", "amend"])
def test_a_change_that_is_cut_short_anywhere_leaves_the_old_study(shop, told, change):
    shop.edit("[al, ti]", "[ti, steel]")
    argument = "p.yaml" if change == "amend" else told.front().assign(ribs=9)
    journal, before = Path("s/journal.log"), told.evaluations()
    start = journal.stat().st_size
    getattr(told, change)(argument)
    whole, after = journal.read_bytes(), told.evaluations()
    for end in [*range(start, len(whole), 97), len(whole) - 1]:
        journal.write_bytes(whole[:end])
        pd.testing.assert_frame_equal(told.evaluations(), before)
    getattr(told, change)(argument)
    pd.testing.assert_frame_equal(told.evaluations(), after)


def test_an_objective_that_is_a_constraint_too_aims_the_search(plain):
    study = plain(budget={"evaluations": 10})
    table = pd.DataFrame(np.random.default_rng(0).random((20, 2)), columns=["x", "y"])
    study.add(table.assign(f=table.x, g=(1 - table.x) ** 2 + table.y))
    problem = study.journal().spec.model_dump(exclude_defaults=True)
    study.amend(problem | {"constraints": {"f": {"min": 0.4, "max": 0.5}}})
    assert study.ask(10).x.between(0.39, 0.51).sum() >= 5


def test_a_vector_may_become_a_grid_but_a_grid_keeps_its_shape(plain):
    def problem(size):
        objectives = {"f": {"goal": "minimize"}}
        return {"variables": {"d": {"size": size, "range": [0, 1]}}, "objectives": objectives}

    study = plain(**problem(6))
    study.tell(study.ask(2).assign(f=[1, 2]))
    assert study.amend(problem([2, 3])).results == 2
    with pytest.raises(EmodmError, match=r"variables\.d\.size: changed"):
        study.amend(problem([3, 2]))
