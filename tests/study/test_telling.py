from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emodm import EmodmError, Study
from emodm.cli import app
from emodm.space.codec import Codec, Variable
from emodm.study.edits import compare
from emodm.tables import numbers, read_table, write_table

OUTPUTS = ["mass", "stiffness", "stress"]


def test_rows_match_by_id_in_any_order_and_may_be_late_or_repeated(study, results):
    assert study.tell(results.loc[[4, 1, 4], OUTPUTS].assign(note="x")).outstanding == [2, 3, 5, 6]
    assert study.ask(2).index.tolist() == [7, 8]
    receipt = study.tell(results[::-1])
    assert (sorted(receipt.repeated), receipt.outstanding) == ([1, 4], [7, 8])
    pd.testing.assert_frame_equal(study.front(), results.loc[:4])


def test_a_correction_replaces_a_result_and_says_so(study, results):
    study.tell(results)
    results.loc[2, "mass"] = 25
    assert "id 2: mass 2.5 -> 25" in str(study.tell(results))
    assert study.front().index.tolist() == [1, 3, 4]


def test_an_edit_is_stored_as_simulated_and_a_rounding_is_not(study, results):
    sheet = results.round(3)
    sheet.loc[2, ["x_1", "material"]] = 0.123, "TI"
    sheet.loc[3, "skin"] = 50
    assert "Edited, and stored as simulated: 2" in str(study.tell(sheet))
    stored = study.evaluations()
    assert stored.loc[2, ["x_1", "material"]].tolist() == [0.123, "ti"]
    assert (stored.x_0.tolist(), stored.skin[3]) == (results.x_0.tolist(), 50)
    assert 3 not in study.front().index


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.sampled_from(["{:.3f}", "{:.6f}", "{:.3g}", "{:.4e}", "{:.15g}"]))
def test_no_common_rounding_is_taken_for_an_edit(seed, style):
    stored = 10 ** np.random.default_rng(seed).uniform(-3, 1, (8, 4))
    told = np.vectorize(lambda value: float(style.format(value)))(stored)
    assert not compare(told, stored, Codec((Variable("x", 0, 10, 4),), ()))[0].any()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda r: r.rename(index={6: 60}), "id 60 was never asked for"),
        (lambda r: r.reset_index(drop=True), "need their ids"),
        (lambda r: r.drop(columns=OUTPUTS), "no column 'mass', 'stiffness', 'stress'"),
        (lambda r: r.rename(columns={"stress": "stres"}), "did you mean 'stress'"),
        (lambda r: r.assign(load=4300), "load is 4300, but this study is at 4200"),
        (lambda r: r[OUTPUTS].rename(index={2: 1}), "disagree about id 1"),
        (lambda r: r.rename(index={1: 2, 2: 1}), "has id 2, but the design of id 1"),
        (lambda r: r.assign(x_0=0.0011, x_1=0.0022, x_2=0.0033, skin=0.1001), "another study"),
        (lambda r: r.assign(mass=[1, 2, 3, 4, 5, "6 kg"]), "row 6, mass: '6 kg' is not a number"),
        (lambda r: r.assign(material="wood"), "unknown choice 'wood'; choose from al, ti"),
        (lambda r: r.assign(skin=np.inf), "row 1, skin: a variable cannot be infinite"),
        (lambda r: r.to_dict("records"), "must be a DataFrame"),
    ],
)
def test_an_error_stores_nothing(study, results, spoil, message):
    with pytest.raises(EmodmError, match=message):
        study.tell(spoil(results))
    assert study.status().evaluated == 0


def test_nan_fails_a_design_but_an_empty_row_in_a_file_is_still_to_come(shop, study, results):
    assert study.tell(results.loc[[1]].assign(mass=np.nan)).failed.keys() == {1}
    Path("r.csv").write_text("id,mass,stiffness,stress\n2,failed,,\n3,,,\n4,1,2,3\n5,900,2,3\n")
    assert "Outstanding: 2 (ids 3, 6)" in shop("tell", "s", "r.csv")
    assert study.status().failed == 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_study(study, results, encoding):
    sheet = results.rename(columns={"mass": " Mass (kg)"}).rename_axis("ID")
    text = "Résultats\n\n" + sheet.to_csv(sep=";", decimal=",") + ";;;\n"
    Path("r.csv").write_text(text, encoding=encoding, newline="\r\n")
    study.tell("r.csv")
    pd.testing.assert_frame_equal(study.front(), results.loc[:4])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('id,mass,stiffness,stress\n1,"1,234",2,3\n', "may mean 1.234 or 1234"),
        ("id,mass (g),stiffness,stress\n1,1,2,3\n", "mass is in g"),
        ("id,mass,stiffness,stress\n1,1,5,2,3\n", "more cells than the header"),
        ("", "no table here"),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_cause(shop, results, text, message):
    Path("r.csv").write_text(text)
    assert message in shop("tell", "s", "r.csv", fails=True)


def test_ask_never_overwrites_results_that_were_not_told(shop, study, results):
    write_table(results, "b.xlsx")
    assert "holds results for ids 1-6" in shop("ask", "s", "-o", "b.xlsx", fails=True)
    shop("tell", "s", "b.xlsx")
    shop("ask", "s", "-n", "2", "-o", "b.xlsx")
    assert "Left blank: 2" in shop("tell", "s", "b.xlsx")
    assert numbers(read_table("b.xlsx"), ["id"]).id.tolist() == [7, 8]
    assert [line[:2] for line in shop("ask", "s", "--pending").split()] == ["id", "7,", "8,"]


def test_ask_never_overwrites_a_row_that_was_completed_after_it_was_told(shop, results):
    write_table(results.assign(stress=np.nan), "b.csv")
    assert "6 x no stress yet" in shop("tell", "s", "b.csv")
    write_table(results, "b.csv")
    assert "holds results for ids 1-6" in shop("ask", "s", "-o", "b.csv", fails=True)


def test_ask_names_the_units_and_conditions_of_the_results(shop, study, capsys):
    app(["ask", "s", "-o", "b.csv"], standalone_mode=False)
    assert "Fill in mass (kg), stiffness, stress, at load = 4200." in capsys.readouterr().err


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_text_that_looks_like_a_formula_stays_text(shop, name):
    write_table(pd.DataFrame({"label": ["=1+1"], "value": [-2.5]}), name)
    assert read_table(name).label.tolist() == ["=1+1"]
    assert name == "t.xlsx" or "\n=" not in Path(name).read_text()


def test_the_first_sheet_of_a_study_with_other_conditions_is_refused(shop):
    shop.edit("evaluations: 12, batch: 6", "evaluations: 800, batch: 20")
    last_week = Study("a", "p.yaml").ask().assign(mass=1.0, stiffness=2.0, stress=3.0)
    shop.edit("load: 4200", "load: 4300")
    (this_week := Study("b", "p.yaml")).ask()
    with pytest.raises(EmodmError, match="another study"):
        this_week.tell(last_week)
