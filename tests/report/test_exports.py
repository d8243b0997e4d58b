import re

import pytest

from emodm.report.blocks import Table
from emodm.report.exports import export


def source(tmp_path, problems, methods):
    header = ["Problem", *(f"method{j}" for j in range(methods))]
    rows = [
        [f"p{i}", *(f"{i}.{j:02}e-1 (2.10e-2) +" for j in range(methods))] for i in range(problems)
    ]
    table = Table(header, rows, title="IGD", footer=[["Rank", *header[1:]]])
    export(tmp_path / "wfg", "igd-mean", table)
    return (tmp_path / "wfg/igd-mean.tex").read_text(), rows


@pytest.mark.parametrize(
    ("problems", "methods", "floats"),
    [(3, 2, ["table"]), (3, 4, ["table*"]), (3, 12, ["table*"]), (60, 9, ["table*"] * 4)],
)
def test_a_table_fits_a_two_column_page_and_loses_no_cell(tmp_path, problems, methods, floats):
    text, rows = source(tmp_path, problems, methods)
    assert re.findall(r"\\begin\{(table\*?)\}", text) == floats
    assert re.findall(r"\\label\{(.*?)\}", text) == ["tab:wfg:igd-mean"]
    lines = [line.removesuffix(r" \\").split(" & ") for line in re.findall(r"^p\d.*", text, re.M)]
    assert max(map(len, lines)) <= 6
    cells = sorted((line[0], cell) for line in lines for cell in line[1:])
    assert cells == sorted((row[0], cell) for row in rows for cell in row[1:])


def test_each_problems_table_has_a_label_of_its_own(tmp_path):
    table = Table(["Method"], [["a"]])
    export(tmp_path, "rankings", {"plate#1, d=3": table, "plate#1, d=3%": table})
    labels = re.findall(r"\\label\{([\w:-]*)\}", (tmp_path / "rankings.tex").read_text())
    assert len(set(labels)) == 2


def test_a_label_names_its_problem_as_the_figures_do(tmp_path):
    export(tmp_path / "e", "rankings", {"dtlz2, m=3, d=60->12": Table(["Method"], [["a"]])})
    assert r"\label{tab:e:rankings:dtlz2-m3-d60-to-12}" in (tmp_path / "e/rankings.tex").read_text()


def test_greek_letters_become_latexs_own(tmp_path):
    export(tmp_path, "names", Table(["Method"], [["ε-MOEA"], ["(μ+λ) Ω"]]))
    text = (tmp_path / "names.tex").read_text(encoding="utf-8")
    assert r"$\varepsilon$-MOEA" in text
    assert r"($\mu$+$\lambda$) $\Omega$" in text
