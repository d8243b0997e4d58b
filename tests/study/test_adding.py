from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from emodm import EmodmError, Study
from emodm.tables import write_table

DESIGN = {"x": [0.1, 0.2, 0.3], "skin": 2.0, "ribs": 4, "material": "ti", "load": 4200}
TABLE = pd.DataFrame(
    {"x_0": [0.1, 0.2, 0.3, 0.4], "x_1": 0.5, "x_2": 0.5, "Skin": 2, "ribs": 4, "material": "TI"}
    | {"mass (kg)": [1.5, None, "failed", 9], "stiffness": [10, None, None, 80]}
    | {"stress": [100, None, None, 100]}
)


@pytest.mark.parametrize("name", ["old.csv", "old.xlsx"])
def test_results_are_free_and_designs_without_them_run_first(shop, name):
    write_table(TABLE, name)
    shown = shop("add", "s", name, "--problem", "p.yaml", "--evaluations", "2")
    assert "Added 3 results (ids 1, 3-4)" in shown
    assert "Added 1 design (id 2) to evaluate first" in shown
    assert "In the study already: 4" in shop("add", "s", name)
    shop("solve", "p.yaml", "s")
    study = Study("s")
    assert (Path("calls").read_text(), study.evaluations().mass[2]) == ("2\n5\n", 2.2)
    assert (study.status().evaluated, study.status().added, study.status().failed) == (2, 3, 1)
    assert {1, 4} <= set(study.front().index)


def test_ask_hands_out_added_designs_first_and_within_the_budget(plain):
    study = plain(budget={"evaluations": 3})
    assert study.add([{"x": x, "y": 0} for x in (0.1, 0.2, 0.3, 0.4)]).beyond_budget == 1
    assert (study.ask(2).x.tolist(), study.ask(2).x.tolist()) == ([0.1, 0.2], [0.3])
    assert Study("s", evaluations=5).ask(2).x.tolist()[0] == 0.4


def test_no_added_design_is_proposed_again(plain):
    study = plain(variables={name: {"range": [0, 3], "type": "integer"} for name in "xy"})
    grid = pd.DataFrame([(x, y) for x in range(4) for y in range(4)], columns=["x", "y"])
    study.add(grid[:9].assign(f=grid.x, g=grid.y - grid.x))
    study.add(grid[9:12])
    assert sorted(study.ask(16).to_numpy().tolist()) == grid[9:].to_numpy().tolist()


def test_a_row_settles_an_outstanding_design_and_other_values_are_a_second_run(study, results):
    assert study.add(results.loc[[2]].reset_index(drop=True)).ids == [2]
    assert study.add(results.loc[[2]].assign(mass=3)).ids == [7]
    assert (study.status().evaluated, study.status().added) == (1, 1)


def test_an_export_comes_back_whole(study, results):
    study.tell(results.assign(cost=5.0, mass=results.mass.mask(results.index == 3)))
    study.add(study.evaluations())
    (copy := Study("t", "p.yaml")).add(study.evaluations())
    pd.testing.assert_frame_equal(copy.evaluations(), study.evaluations())


def test_a_result_outside_the_bounds_is_kept_off_the_front(study):
    addition = study.add(DESIGN | {"skin": 50, "mass": 1, "stiffness": 9, "stress": 0})
    assert addition.outside == {1: "skin is outside [0.1, 10]"}
    assert (len(study.front()), study.status().failed, len(study.evaluations())) == (0, 0, 1)


def test_status_says_by_how_much_the_reference_is_beaten(shop, study, results):
    shop.write("current.json", DESIGN)
    assert "Design 7 is the reference" in shop("add", "s", "current.json", "--reference")
    assert "design 7 has no result yet" in shop("status", "s")
    study.tell(study.ask(1).assign(mass=10, stiffness=76, stress=0))
    assert "not beaten" in study.status().reference
    study.tell(results)
    assert study.status().reference.splitlines() == [
        "design 7: mass 10 kg, stiffness 76",
        "beaten by 2 feasible designs, with no loss in any objective",
        "mass up to 75.0% lower: 2.5 kg in design 2",
        "stiffness up to 25.0% higher: 95 in design 3",
    ]


def test_a_picked_design_becomes_the_reference_and_is_not_run_again(shop, study, results):
    study.tell(results)
    shop("pick", "s", "-o", "d.json")
    assert (study.add("d.json", reference=True).reference, study.status().waiting) == (2, [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DESIGN | {"load": 5000}, "load is 5000, but this study is at 4200"),
        (DESIGN | {"x": [1, 2]}, "x should have size 3"),
        (DESIGN | {"skin": None}, "row 1, skin: has no value"),
        (DESIGN | {"skin": "thick"}, "'thick' is not a number"),
        (DESIGN | {"ribs": 40}, "has no result and cannot be run, as ribs is outside [2, 12]"),
        (DESIGN | {"material": "wood"}, "unknown choice 'wood'"),
        (DESIGN | {"mass (g)": 1}, "mass is in g"),
        (DESIGN | {"stifness": 1}, "did you mean 'stiffness'"),
        (DESIGN | {"mass": 2, "mass_low": 1, "mass_high": 3}, "predictions"),
        ({"x": [0, 0, 0]}, "no column 'skin'"),
        ([], "holds no design"),
        ([1, 2], "give a table"),
    ],
)
def test_bad_input_is_explained_and_makes_no_study(shop, content, message):
    shop.write("d.json", content)
    assert message in shop("add", "s", "d.json", "--problem", "p.yaml", fails=True)
    assert not Path("s").exists()


def test_a_reference_is_one_design(study):
    with pytest.raises(EmodmError, match="a reference is one design, but this has 4"):
        study.add(TABLE, reference=True)


def test_added_results_guide_the_first_batch(plain):
    study = plain(objectives={"f": {"goal": "minimize"}}, budget={"evaluations": 4})
    table = pd.DataFrame(np.random.default_rng(0).random((30, 2)), columns=["x", "y"])
    study.add(table.assign(f=np.hypot(table.x - 0.3, table.y - 0.6) ** 2))
    batch = study.ask(4)
    # Four uniform designs come this near one time in thirty.
    assert np.hypot(batch.x - 0.3, batch.y - 0.6).min() < 0.05


def test_a_frame_may_hold_a_vector_in_one_column(study):
    study.add(pd.DataFrame([DESIGN | {"mass": 1, "stiffness": 2, "stress": 3}]))
    assert study.pick().design == DESIGN


MIXTURE = {
    "variables": {name: {"range": [0, 1]} for name in "abc"},
    "input_constraints": ["a + b + c == 1", "a <= 0.6"],
}


@pytest.mark.parametrize(
    ("shares", "allowed"),
    [
        ([0.333, 0.333, 0.333], True),
        ([0.17, 0.17, 0.67], True),
        ([0.331, 0.332, 0.333], False),
        ([0.3, 0.3, 0.3], False),
        ([0.601, 0.2, 0.199], False),
    ],
)
def test_a_mixture_counts_if_only_its_rounding_misses_the_sum(plain, shares, allowed):
    study = plain(**MIXTURE)
    row = dict(zip("abc", shares, strict=True)) | {"f": 1, "g": 1}
    study.add(row)
    assert (study.add(row).known, len(front := study.front())) == ([1], allowed)
    assert front[list("abc")].sum(axis=1).tolist() == pytest.approx([1] * allowed)


def test_a_mixture_that_was_edited_in_a_rounded_sheet_stays_inside_the_problem(plain):
    study = plain(**MIXTURE)
    sheet = study.ask(4).round(3).assign(f=1, g=1)
    sheet.loc[2, ["b", "c"]] = sheet.c[2], sheet.b[2]
    receipt = study.tell(sheet)
    assert (list(receipt.edited), receipt.outside) == ([2], {})


def test_rows_marked_as_unfinished_are_left_out_with_a_count(plain, caplog):
    rows = ["x,y,f,g,status", ".1,.2,0,0,running", ".2,.2,1,2,done", ".3,,,,abandoned"]
    Path("r.csv").write_text("\n".join([*rows, ".4,.2,pending,,"]))
    (study := plain()).add("r.csv")
    assert (len(study.journal()), study.front().x.tolist()) == (1, [0.2])
    assert "3 " in caplog.text
