import pandas as pd
import pytest

from emodm.errors import EmodmError
from emodm.ranking.comparison import compare
from emodm.ranking.criteria import INDICATORS
from emodm.ranking.score_columns import Choices
from emodm.ranking.score_table import read_scores
from emodm.ranking.settings import ComparisonSettings

LONG = """problem,method,seed,igd,hv
zdt1,a,1,0.5,2.5
zdt1,a,2,0.25,3.5
zdt1,b,1,1.5,1.25
zdt1,b,2,n/a,0
"""


@pytest.fixture
def read(tmp_path):
    def read_(text, **choices):
        (tmp_path / "scores.csv").write_text(text)
        return read_scores(tmp_path / "scores.csv", Choices(**choices))

    return read_


def runs(scores):
    names = sorted(criterion.name for criterion in scores.criteria)
    return sorted(scores.frame[[*scores.keys, "method", *names]].fillna(-1).to_numpy().tolist())


def directions(scores):
    return {c.name: (c.maximize, c.weight) for c in scores.criteria}


EXPECTED = [
    ["zdt1", "a", 2.5, 0.5],
    ["zdt1", "a", 3.5, 0.25],
    ["zdt1", "b", 0, -1],
    ["zdt1", "b", 1.25, 1.5],
]


@pytest.mark.parametrize(
    "text",
    [
        LONG,
        "My results\n\n" + LONG.replace(",", ";").replace(".", ",").replace("igd", "IGD"),
        LONG.replace("problem,method,seed", "Function,Algorithm,Run"),
        LONG.replace("zdt1,b,2", "ZDT1 ,b,2"),
        LONG + "Total,,,2.25,7.25\n",
        "problem,method,seed,metric,value\n"
        "zdt1,a,1,igd,0.5\nzdt1,a,1,hv,2.5\nzdt1,a,2,igd,0.25\nzdt1,a,2,hv,3.5\n"
        "zdt1,b,1,igd,1.5\nzdt1,b,1,hv,1.25\nzdt1,b,2,hv,0\n",
    ],
    ids=["long", "spreadsheet", "other names", "mixed case", "a total", "stacked"],
)
def test_every_form_of_a_table_reads_alike(read, text):
    scores = read(text)
    assert runs(scores) == EXPECTED
    assert directions(scores) == {"igd": (False, 1), "hv": (True, 1)}


def test_a_workbook_keeps_whole_numbers_whole(tmp_path):
    rows = {"problem": "p", "n_var": [30, 500], "train_n_var": [None, 1000], "method": "a", "gd": 1}
    pd.DataFrame(rows).to_excel(tmp_path / "scores.xlsx", index=False)
    ((_, frame),) = read_scores(tmp_path / "scores.xlsx", Choices()).experiments()
    assert frame["case"].tolist() == ["p, d=30", "p, d=1000->500"]


def test_a_wide_table_has_a_column_per_method(read):
    scores = read("Problem,NSGA-II,MOEA/D\nwfg1,1,2\nwfg2,3,4\n", wide="IGD")
    assert runs(scores) == [
        ["wfg1", "MOEA/D", 2],
        ["wfg1", "NSGA-II", 1],
        ["wfg2", "MOEA/D", 4],
        ["wfg2", "NSGA-II", 3],
    ]


def test_a_bare_decision_matrix_takes_directions_and_weights(read):
    text = "Car,Price,Top speed,time\nx,1,2,3\ny,4,5,6\n"
    options = {"minimize": ["price"], "maximize": ["top_speed"]}
    expected = {"price": (False, 3), "top_speed": (True, 1)}
    assert directions(read(text, **options, weights=["PRICE=3"])) == expected
    assert directions(read(text, **options, weights=["3", "1"])) == expected
    assert list(directions(read(text, criteria=["time"], minimize=["time"]))) == ["time"]


@pytest.mark.parametrize(
    ("text", "choices", "message"),
    [
        (LONG.replace("hv", "spread"), {}, "lower or higher better for 'spread'"),
        (LONG.replace("0.25", "0.2x"), {}, r"scores.csv: row 3, igd: '0.2x' is not a number"),
        (LONG.replace("zdt1,a,2", ",a,2"), {}, "row 3: problem is empty"),
        (LONG.replace("a,2", "a,1"), {}, "rows 2 and 3 are both problem zdt1, seed 1, method a"),
        (LONG, {"criteria": ["idg"]}, "did you mean 'igd'"),
        (LONG, {"minimize": ["hv"], "maximize": ["hv"]}, "both --minimize and --maximize"),
        (LONG, {"weights": ["1"]}, "one number for each of igd, hv"),
        (LONG, {"weights": ["igd=-1"]}, "at least 0"),
        (LONG, {"weights": ["0", "0"]}, "above 0"),
        ("problem,a,b\nzdt1,1,2\n", {}, "--wide igd"),
        ("problem,a,b\nzdt1,1 (0.1) +,2 (0.1)\n", {}, "--wide igd"),
        ("problem,a,b\nzdt1,1,2\n,0.1,0.2\n", {"wide": "igd"}, "row 3: problem is empty"),
        ("problem,M,a\n,2,1\nzdt1,3,2\n", {"wide": "igd"}, "row 2: problem is empty"),
        ("name,maker,igd\nx,y,1\n", {}, "which of name; maker names the methods"),
        ("method,igd\n,1\n", {}, "'method' is empty"),
        ("method,igd\n", {}, "no rows"),
        ("method,igd,gd\na,,1\n", {}, "'igd' holds no numbers"),
        ("method,igd\n" + "".join(f"m{i},1\n" for i in range(1001)), {}, "limit of 1,000"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_doubtful_table_is_refused_with_its_cause(read, text, choices, message):
    with pytest.raises(EmodmError, match=message):
        read(text, **choices)


def ranked_on(scores):
    return [criterion.name for criterion in scores.criteria if criterion.weight]


FIVE = "method,GD,IGD,HV,SP,MPFE\nspread,.02,.05,.6,.03,.09\ncollapsed,.0001,.7,.1,.0001,.0002\n"


@pytest.mark.parametrize(
    ("choices", "first", "other"),
    [
        ({}, "spread", "collapsed"),
        ({"weights": ["1"] * 5}, "collapsed", "spread"),
        ({"criteria": ["gd", "sp"]}, "collapsed", "spread"),
        ({"weights": ["sp=9"]}, "collapsed", "spread"),
    ],
)
def test_a_collapsed_front_wins_only_on_request_and_with_a_flag(read, choices, first, other):
    (found,) = compare(read(FIVE, **choices), ComparisonSettings(resamples=9))
    assert found.overall.first("topsis") == found.overall.first("vikor") == [first]
    assert f"puts first: {other} overall, in place of {first}" in found.notes[0]


def test_a_column_that_a_method_did_not_report_is_left_out_or_refused(read, caplog):
    text = "problem,method,igd,hv\np,a,2,1\np,b,1,2\nq,a,2,1\nq,b,1,\n"
    assert ranked_on(read(text)) == ["igd"]
    assert "Not ranked on hv, which is empty for b on q" in caplog.text
    with pytest.raises(EmodmError, match="hv is empty for b on q"):
        read(text, criteria=["igd", "hv"])
    with pytest.raises(EmodmError, match="igd is empty for b,"):
        read("method,igd,hv\na,1,\nb,,2\n")


@pytest.mark.parametrize("row", ["b,,0", "b,1,nan", "b,failed,2"])
def test_an_undefined_score_keeps_its_column(read, row):
    assert ranked_on(read(f"method,igd,hv\na,2,1\n{row}\n")) == ["igd", "hv"]


def test_rows_added_to_the_pipelines_table_are_ranked_on_the_columns_that_they_have(read):
    own = {name + end: 0.5 for name in INDICATORS for end in ("", "_scaled")}
    one_point = own | {"method": "point", "points": 1, "spacing": None, "spacing_scaled": None}
    rows = [own | {"method": "own", "points": 9}, one_point]
    table = pd.DataFrame(rows).to_csv(index=False)
    assert ranked_on(read(table)) == ["igd_plus_scaled", "hypervolume_scaled"]
    assert ranked_on(read(table, criteria=["spacing"])) == ["spacing"]
    rows.append({"method": "added", "igd": 0.1, "hypervolume": 0.9})
    scores = read(pd.DataFrame(rows).to_csv(index=False))
    assert ranked_on(scores) == ["igd", "hypervolume"]
    assert compare(scores, ComparisonSettings(resamples=9))[0].reference == "added"


@pytest.mark.parametrize("form", ["{}", "{} (2.10e-2) +", "{}±0.1", "{} -"])
def test_platemos_table_has_means_beside_the_settings(read, form):
    cells = [form.format(value) for value in ("8.1e-1", 0.72, 0.55, 0.51)]
    text = "Problem,N,M,D,FE,A,B\nP1,100,3,7,9000,{},{}\nP2,91,3,12,9000,{},{}\n+/-/=,,,,,2/0/0,\n"
    frame = read(text.format(*cells), wide="hv").frame
    assert frame[["method", "hv"]].to_numpy().tolist() == [
        ["A", 0.81], ["A", 0.55], ["B", 0.72], ["B", 0.51]
    ]  # fmt: skip


def test_platemo_names_a_problem_once_for_all_its_sizes(read):
    text = "Problem\tM\tD\tA\nP1\t3\t7\t1\n\t5\t9\t2\n\t8\t12\t3\nP2\t3\t7\t4\n\t5\t9\t5\n"
    frame = read(text, wide="igd").frame
    assert frame["problem"].tolist() == ["P1", "P1", "P1", "P2", "P2"]
    assert frame["igd"].tolist() == [1, 2, 3, 4, 5]


def test_jmetals_summary_has_a_criterion_for_each_indicator(read):
    rows = [
        f"{m},P,{i},{run},0.{run + 1}" for m in "ab" for i in ("HV", "EP", "IGD+") for run in (0, 1)
    ]
    scores = read("\n".join(["Algorithm,Problem,IndicatorName,ExecutionId,IndicatorValue", *rows]))
    assert directions(scores) == {"HV": (True, 1), "EP": (False, 1), "IGD+": (False, 1)}
    assert sorted(scores.frame["HV"]) == [0.1, 0.1, 0.2, 0.2]


def test_a_run_that_is_still_going_is_no_failure(read):
    assert runs(read("method,igd,status\na,1,done\na,,running\n")) == [["all", "a", 1]]
