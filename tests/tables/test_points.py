import pandas as pd
import pytest

from emodm.errors import EmodmError
from emodm.tables import read_points

POINTS = [[0.25, 1.5], [1, -0.5]]


@pytest.fixture
def read(tmp_path):
    def read_(text):
        (tmp_path / "front.txt").write_text(text)
        return read_points(tmp_path / "front.txt", ["f1", "f2"]).tolist()

    return read_


@pytest.mark.parametrize(
    "text",
    [
        "0.25,1.5\n1,-0.5\n",
        "2.5e-01 1.5e+00 \n1.0e+00 -5.0e-01 \n",
        "   0.25\t1.5\t\n   1\t-0.5\t\n",
        "Front of run 3\n\ncost;mass\n0,25;1,5\n1;-0,5\n",
        "x,F2,F1\n7,1.5,0.25\n8,-0.5,1\n",
    ],
    ids=["MATLAB", "NumPy", "jMetal", "a spreadsheet", "among other columns"],
)
def test_the_first_row_is_a_point_unless_it_is_words(read, text, caplog):
    assert (read(text), caplog.text) == (POINTS, "")


def test_a_workbook_needs_no_header(tmp_path):
    pd.DataFrame(POINTS).to_excel(tmp_path / "f.xlsx", header=False, index=False)
    assert read_points(tmp_path / "f.xlsx", ["f1", "f2"]).tolist() == POINTS


def test_a_header_alone_is_a_run_that_found_nothing(read):
    assert read("f1,f2\n") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,3\n4,5,6\n", "expected a row of 2 numbers"),
        ("", "expected a row of 2 numbers"),
        ("1,2\n3\n", "row 2 has 1 values"),
        ("1,x\n3,4\n", "row 1: 'x' is not a number"),
        ("0,1\n0.5,0.5\n", "row 1 may be a point, or pandas'"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(read, text, message):
    with pytest.raises(EmodmError, match=message):
        read(text)
