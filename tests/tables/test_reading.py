import csv

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from emodm.errors import EmodmError
from emodm.tables import numbers, read_table, without_unfinished, write_table


@pytest.fixture
def read(tmp_path):
    def read_(text, *columns):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return read_table(tmp_path / "t.csv", columns)

    return read_


@pytest.mark.parametrize(
    "rows",
    [
        ["max,3", "median,2", "average,1"],
        ["max,1", "min,2", "Sum,3"],
        ["baseline,DNF", "b,2", "c,1"],
        ["b,2", "total,5", "c,1"],
    ],
)
def test_a_row_with_a_name_is_data_whatever_the_name(read, rows, caplog):
    table = read("\n".join(["method,igd", *rows]), "method", "igd")
    assert table.to_numpy().tolist() == [row.split(",") for row in rows]
    assert not caplog.text


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("id,f\n1,5\n2,6\nTotal:,11\nMean,5.5\n", "2 rows summing up the others (rows 4, 5)"),
        ("id,f\n-,kg\n1,5\n2,6\n", "1 row read as the columns' units (row 2)"),
        ("id,f\n1,5\n# 3,7\n2,6\n", "1 row with a comment, or the header again (row 3)"),
        ("id,f\n1,5\nid,f\n2,6\n", "(row 3)"),
        ("3,7\nid,f\n1,5\n2,6\n", "1 row above the header in row 2 (row 1)"),
    ],
)
def test_no_row_is_left_out_without_a_word(read, caplog, text, said):
    assert numbers(read(text, "id", "f"), ["id", "f"]).to_numpy().tolist() == [[1, 5], [2, 6]]
    assert said in caplog.text


def test_unfinished_rows_are_left_out_with_a_count(read, caplog):
    text = "id,f,Status\n1,5,done\n2,4,RUNNING\n3,,Abandoned\n4,pending,\n5,,failed\n"
    table = read(text, "id", "f")
    assert without_unfinished(table, ["f"])["id"].tolist() == ["1", "5"]
    assert "3 rows marked as abandoned or pending or running (rows 3, 4, 5)" in caplog.text
    assert len(without_unfinished(table, ["f"], inputs=["Status"])) == 4


@pytest.mark.parametrize("separator", [";", "\t"])
@pytest.mark.parametrize(("other", "value"), [("0.5", 12.5), ("0,5", 12500), ("5", None)])
def test_only_another_cell_says_what_a_point_before_three_digits_means(
    read, separator, other, value
):
    table = read(f"f|g\n{other}|12.500\n7|980\n".replace("|", separator), "f", "g")
    if value:
        assert numbers(table, ["g"])["g"].tolist() == [value, 980]
    else:
        with pytest.raises(EmodmError, match=r"row 2, g: this may mean 12\.5 or 12500"):
            numbers(table, ["g"])


def test_a_point_is_decimal_where_commas_part_the_cells(read):
    assert numbers(read("f,g\n5,12.500\n7,980\n", "f", "g"), ["g"])["g"].tolist() == [12.5, 980]


@pytest.mark.parametrize(
    ("header", "unit"),
    [("% gap (mm)", "mm"), ("#Gap [mm]", "mm"), ("gap (W/(m*K))", "W/(m*K)"), ("%gap", None)],
)
def test_a_header_keeps_its_name_behind_a_comment_mark_or_before_any_unit(read, header, unit):
    table = read(f"% Model,coil.mph\n{header},f\n1,2\n", "gap", "f")
    assert (list(table), table.attrs["units"].get("gap")) == (["gap", "f"], unit)


def test_spaces_part_the_cells_only_where_nothing_else_does(read):
    assert read("%id  x   f \n1    2.5 3 \n", "x", "f")["f"].tolist() == ["3"]
    assert list(read("x and f and g\nx,f\n1,2\n", "x", "f", "g")) == ["x", "f"]


@pytest.mark.parametrize("state", ["hidden", "veryHidden", "visible"])
def test_only_a_visible_sheet_can_make_a_workbook_ambiguous(tmp_path, state):
    book = Workbook()
    for sheet, value in (book.active, 1), (book.create_sheet("now"), 2):
        sheet.append(["f"])
        sheet.append([value])
    book.worksheets[0].sheet_state, book.active = state, 1
    book.save(path := tmp_path / "t.xlsx")
    if state == "visible":
        with pytest.raises(EmodmError, match="all fit"):
            read_table(path, ["f"])
    else:
        assert read_table(path, ["f"])["f"].tolist() == [2]


def test_a_csv_file_tells_excel_when_it_is_not_ascii(tmp_path):
    write_table(pd.DataFrame({"id": [1], "alloy": ["Stähl"]}), path := tmp_path / "t.csv")
    assert path.read_bytes() == b"\xef\xbb\xbfid,alloy\n1,St\xc3\xa4hl\n"
    assert read_table(path, ["id"]).to_dict("records") == [{"id": "1", "alloy": "Stähl"}]
    write_table(pd.DataFrame({"id": [1]}), path)
    assert list(csv.DictReader(path.read_text().splitlines())) == [{"id": "1"}]


def test_a_workbook_refuses_a_control_character_by_name(tmp_path):
    with pytest.raises(EmodmError, match=r"control character in 'a\\x01'"):
        write_table(pd.DataFrame({"x": ["a\x01"]}), tmp_path / "t.xlsx")
    assert list(tmp_path.iterdir()) == []


NAMES = st.sampled_from(["average", "Total", "sum", "baseline", "none", "µ", "=1", "a b", "mm"])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(NAMES, st.floats(-1e9, 1e9)), min_size=1, max_size=4))
def test_every_named_row_that_is_written_is_read_back(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    write_table(pd.DataFrame(rows, columns=["name", "f"]), path)
    table = read_table(path, ["name", "f"])
    assert list(zip(table["name"], numbers(table, ["f"])["f"], strict=True)) == rows
