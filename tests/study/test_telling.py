from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.comments import Comment

from emodm import EmodmError, Study
from emodm.cli import app
from emodm.diffusion.examples import answers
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


@pytest.mark.parametrize("n", [1, 2, 4, 6, 9])
@pytest.mark.parametrize("other", [{"conditions": {"load": 2}}, {"seed": 1}])
@pytest.mark.parametrize("variable", [{"range": [0, 1]}, {"range": [0, 99], "type": "integer"}])
def test_another_studys_sheet_of_any_length_is_refused(plain, n, other, variable):
    variables = dict.fromkeys("xyz", variable)
    sheet = plain("a", variables=variables, **other).ask(n).assign(f=1, g=2).round(5)
    (study := plain("b", variables=variables)).ask(n)
    with pytest.raises(EmodmError, match="another study"):
        study.tell(sheet)


@pytest.mark.parametrize("other", [{"conditions": {"load": 2}}, {"seed": 1}])
@pytest.mark.parametrize(
    ("ids", "decimals"), [([1], 2), ([1, 2], 3), ([1, 2, 3, 4], 3), ([2], 9), ([2, 3], 15)]
)
def test_a_few_rounded_rows_or_the_probes_of_another_study_are_refused(plain, other, ids, decimals):
    sheet = plain("a", **other).ask(4).assign(f=1, g=2).round(decimals).loc[ids]
    (study := plain("b")).ask(4)
    with pytest.raises(EmodmError, match="not the designs that were proposed"):
        study.tell(sheet)


def test_a_studys_own_probes_are_still_known_as_probes(plain):
    study = plain(seed=3)
    codec, X = study.journal().spec.codec, study.ask(6).to_numpy()
    assert np.isfinite(answers(codec.encode(X), X, codec, codec)).all(axis=1).sum() == 4


def test_rows_that_a_person_retyped_are_edits(plain):
    study = plain()
    sheet = study.ask(3).assign(f=1, g=2)
    assert list(study.tell((sheet.loc[[1]] + 0.04).round(2)).edited) == [1]
    sheet.loc[2, ["x", "y"]] = 0.125, 0.375
    assert list(study.tell(sheet.loc[2:]).edited) == [2]


@pytest.mark.parametrize("lost", [[], [0], [0, 2], [0, 1, 2, 3]])
@pytest.mark.parametrize("batches", [1, 2])
def test_a_frame_numbered_from_zero_is_refused_whichever_rows_it_lost(plain, lost, batches):
    study = plain()
    for _ in range(batches - 1):
        study.tell(study.ask(3).assign(f=1, g=1))
    frame = pd.DataFrame({"f": study.ask(5).x.to_numpy(), "g": 1.0})
    with pytest.raises(EmodmError, match="need their ids"):
        study.tell(frame.iloc[1:][~frame.index[1:].isin(lost)] if lost else frame)


def test_an_unnamed_index_is_taken_where_it_can_only_hold_ids(study, results):
    unnamed = results.rename_axis(None)
    study.tell(unnamed.loc[[1, 2]])
    study.tell(pd.DataFrame(results.loc[[3], OUTPUTS].to_dict("records"), index=[3]))
    study.tell(unnamed.loc[4:, OUTPUTS])
    pd.testing.assert_frame_equal(study.front(), results.loc[:4])


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.booleans(), min_size=6, max_size=6), max_size=3), st.booleans())
def test_outputs_may_arrive_apart_in_any_order_and_gaps_erase_nothing(
    tmp_path_factory, gaps, files
):
    folder = tmp_path_factory.mktemp("apart")
    goals = {name: {"goal": "minimize"} for name in "fg"}
    study = Study(folder / "s", {"variables": {"x": {"range": [0, 1]}}, "objectives": goals})
    whole = study.ask(3).assign(f=[1.0, 2, 3], g=[6.0, 5, 4])[["f", "g"]]
    masks = [np.reshape(gap, (3, 2)) for gap in gaps]
    for mask in [*masks, *(~mask for mask in masks[:1]), *masks] or [np.zeros((3, 2), bool)]:
        write_table(whole.mask(mask), folder / "r.csv")
        study.tell(folder / "r.csv" if files else whole.mask(mask))
    pd.testing.assert_frame_equal(study.front()[["f", "g"]], whole)


def test_a_design_with_some_outputs_stays_outstanding_and_keeps_them(shop, study, results):
    assert study.tell(results[["mass"]]).awaiting[1] == "stiffness, stress"
    assert shop("ask", "s", "--pending").splitlines()[1].endswith(",1.5,,")
    Path("r.csv").write_text("id,stiffness,stress\n1,10,\n2,failed,\n1,,100\n")
    assert study.tell("r.csv").outstanding == [3, 4, 5, 6]
    assert (study.front().mass.tolist(), study.status().failed) == ([1.5], 1)


def test_only_the_word_failed_withdraws_a_result(study, results):
    study.tell(results)
    assert study.tell(results.loc[[1]].assign(mass=np.nan)).kept == [1]
    assert study.tell(results.loc[[2]].assign(mass="failed")).corrected == {2: "had succeeded"}
    assert study.front().index.tolist() == [1, 3, 4]


def test_a_status_column_leaves_rows_outstanding_or_fails_them(study, results):
    receipt = study.tell(results.assign(Status=["running", "FAILED", *["done"] * 4]))
    assert (receipt.outstanding, list(receipt.failed)) == ([1], [2])


def test_other_columns_are_kept_for_export(study, results):
    write_table(results.assign(cost=7.5, sample=list("abcdef"), lot="007"), "r.csv")
    study.tell("r.csv")
    assert study.evaluations().loc[2, ["cost", "sample", "lot"]].tolist() == [7.5, "b", "007"]
    write_table(study.evaluations(), "again.xlsx")
    assert len(study.tell("again.xlsx").repeated) == 6


@pytest.mark.parametrize(
    ("declared", "header", "same"),
    [("mW", "MW", False), ("m²", "m²", True), ("m²", "m2", True), ("\u00b5m", "\u03bcm", True)],
)
def test_a_units_case_counts_and_its_unicode_form_does_not(shop, plain, declared, header, same):
    plain(objectives={"f": {"goal": "minimize", "unit": declared}}).ask(1)
    Path("r.csv").write_text(f"id,f ({header})\n1,5\n", encoding="utf-8")
    assert ("Accepted 1" if same else header) in shop("tell", "s", "r.csv", fails=not same)


@pytest.mark.parametrize(
    ("work", "named"),
    [
        (lambda book: book.active.cell(1, 12, "raw"), "columns of your own ('raw')"),
        (lambda book: book.active.cell(3, 14, "check this"), "notes"),
        (lambda book: book.active.cell(2, 2, 0.123), "edits to id 1"),
        (lambda book: book.active.cell(2, 8, "=2*3"), "formulas"),
        (lambda book: book.active.cell(2, 8, 6), "results for id 1"),
        (lambda book: book.create_sheet("Notes").cell(1, 1, "a"), "other sheets"),
        (lambda book: setattr(book.active["A2"], "comment", Comment("a", "b")), "comments"),
        (lambda book: (book.active.insert_rows(1), book.active.cell(1, 1, "Week 1")), "notes"),
    ],
)
def test_ask_replaces_only_what_it_could_write_again(shop, study, work, named):
    shop("ask", "s", "-n", "2", "-o", "b.xlsx")
    work(book := openpyxl.load_workbook("b.xlsx"))
    book.save("b.xlsx")
    before = Path("b.xlsx").read_bytes()
    assert named in shop("ask", "s", "-o", "b.xlsx", fails=True)
    assert (Path("b.xlsx").read_bytes(), len(study.pending())) == (before, 2)


def test_ask_keeps_a_csv_file_with_a_note_and_replaces_one_that_was_only_saved_again(shop, results):
    Path("b.csv").write_text(
        results.drop(columns=OUTPUTS).assign(mass="").to_csv(sep=";", decimal=",")
    )
    shop("ask", "s", "--pending", "-o", "b.csv")
    Path("b.csv").write_text(Path("b.csv").read_text() + "# rig 2 was cold\n")
    assert "notes" in shop("ask", "s", "--pending", "-o", "b.csv", fails=True)
