import csv
import re
from dataclasses import replace

import numpy as np
import pytest

from emodm.attention.store import Attention
from emodm.ranking.comparison import compare
from emodm.ranking.samples import Scores
from emodm.ranking.scorecard import KEYS, score_problem, score_rows
from emodm.ranking.settings import RankingSettings
from emodm.report.attention_figures import attention_figure
from emodm.report.blocks import Section
from emodm.report.comparison import write_report
from emodm.report.exports import file_name
from emodm.report.front_figures import front_figure
from emodm.report.page import COLOURS
from emodm.runs.run import Checkpoint, Run
from emodm.space.codec import Codec, Objective, Variable

ODD = "=<b>a_b</b> & 5% $x$"
GAPS = {"learned": 0.1, ODD: 0.3, "blind": 50.0}


def simplex(m, gap, rng):
    return rng.dirichlet(np.ones(m), 20) * (1 + gap * rng.uniform(1, 1.2))


def card(name, m, trained, rng, known=True, points=20):
    codec = Codec((Variable("x", 0, 1, 30),), tuple(Objective(f"f{i}") for i in range(m)))

    def run(method):
        F = simplex(m, GAPS[method], rng)[: 0 if method == "blind" and not known else points]
        costs = {"seconds": 2.0, "training_evaluations": 5000 * (method == "learned")}
        costs["trace"] = [[2, (5 * F).tolist()], [0, F.tolist()]] if method == "learned" else []
        early = [Checkpoint(100, 3 * F)]
        return Run(codec, F, F, F[:, :0], np.zeros(len(F), int), 800, "summary", early, {}, costs)

    entries = {("study", j, d): [run(j) for _ in range(5)] for j in GAPS for d in trained}
    return score_problem(name, simplex(m, 0, rng) if known else None, entries)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("report")
    cards = [
        card("curve", 2, [30, 100], rng),
        card("surface", 3, [30], rng),
        card("ten", 10, [30], rng, known=False, points=5),
        card("void", 2, [30], rng, known=False, points=0),
    ]
    settings = RankingSettings(reference="learned", resamples=50)
    comparisons = compare(Scores(score_rows(cards), settings.criteria(), KEYS), settings)
    measured = Attention(np.arange(120), rng.random((120, 2, 250)))
    attention = Section("Attention", [attention_figure(measured)])
    write_report(folder, comparisons, cards, [attention])
    return folder


def table(folder, name):
    with (folder / "tables" / "study" / f"{name}.csv").open(newline="") as stream:
        return list(csv.reader(stream))


def test_the_igd_table_has_the_emodm_papers_layout(folder):
    header, curve, transfer, _, ten, _, marks, _ = table(folder, "igd-mean")
    assert header == ["Problem", "m", "d", f"'{ODD}", "blind", "learned"]
    assert (curve[:3], transfer[:3]) == (["curve", "2", "30"], ["curve", "2", "100->30"])
    assert curve[4][-1] == "-"
    assert ten[4] == "n/a [0/5] -"
    assert (marks[0], marks[4], marks[5]) == ("'+/-/=", "0/4/1", "")


def test_the_transfer_table_lists_only_methods_that_learn(folder):
    header, *rows = table(folder, "igd-transfer")
    assert header == ["Method", "Problem", "m", "30->30", "100->30"]
    assert {row[0] for row in rows} == {"learned"}


def test_the_ranking_papers_tables_agree_with_each_other(folder):
    first = [row[:2] for row in table(folder, "rankings") if row[3] == "1"]
    assert first[0] == ["curve, m=2, d=30", "learned"]
    assert table(folder, "topsis-ranks")[1] == ["curve", "2", "30", "2", "3", "1"]
    normalised = np.array([row[2:] for row in table(folder, "normalised-matrices")[1:4]], float)
    assert np.linalg.norm(normalised, axis=0) == pytest.approx(1, abs=1e-3)


def test_every_table_keeps_the_configs_order_and_its_caveats(tmp_path):
    rng, settings = np.random.default_rng(0), RankingSettings(resamples=9)
    rows = score_rows([card(name, 2, [100], rng) for name in "ab"]).query("seed < 2")
    rows = rows.assign(training_evaluations=1, method=rows["method"].replace(ODD, "odd"))
    (found,) = compare(Scores(rows, settings.criteria(), KEYS), settings)
    order = ["odd", "blind", "learned"]
    problems = dict(reversed(list(found.problems.items())))
    write_report(tmp_path, [replace(found, order=order, problems=problems)])
    assert [row[1] for row in table(tmp_path, "decision-matrices")[1:]] == order * 2
    transfer = [row[:2] for row in table(tmp_path, "igd-transfer")[1:]]
    assert transfer == [[method, problem] for method in order for problem in "ba"]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    colours = dict(re.findall(r'"name":"(\w+)","marker":\{"color":"(#\w+)"', page))
    assert [colours[method] for method in ("learned", "odd", "blind")] == list(COLOURS[:3])
    sources = {path.name: path.read_text() for path in tmp_path.glob("tables/study/*.tex")}
    assert {"rankings.tex", "topsis-ranks.tex"} < sources.keys()
    assert [name for name, text in sources.items() if "too few runs" not in text] == []


def test_costs_stand_beside_each_method(folder):
    assert table(folder, "costs")[3] == ["learned", "800", "2 s", "5,000", "0 s"]


def test_latex_keeps_names_as_text_and_names_the_definition(folder):
    source = (folder / "tables" / "study" / "spacing_scaled-mean.tex").read_text()
    assert r"=\textless{}b\textgreater{}a\_b\textless{}/b\textgreater{} \& 5\% \$x\$" in source
    assert "Schott" in source
    assert r"100$\to$30" in source


def test_names_of_files_stay_in_their_folder_and_apart():
    names = [file_name(name) for name in ("../a", "a", "A", "a/", "..")]
    assert len(set(names)) == 5
    assert not {".", "/"} & set("".join(names))


def test_a_row_of_the_attention_map_keeps_its_peak():
    information = np.zeros((3, 2, 1000))
    information[:, 0, 42] = 0.8
    z = np.array(attention_figure(Attention(np.arange(3), information)).figure["data"][0]["z"])
    assert z.shape == (100, 3)
    assert (z.argmax(axis=0).tolist(), z.max()) == ([4, 4, 4], 0.4)


def test_every_figure_is_drawn_offline(folder, open_page, draw_all):
    page = open_page(folder / "report.html")
    assert draw_all(page) == 16
    assert "No true front is known for ten" in page.inner_text("main")
    problem = page.locator(".picker", has=page.get_by_label("Problem", exact=False)).first
    assert ODD in problem.locator(".legendtext").all_text_contents()
    assert "hidden until clicked in the legend: blind" in problem.inner_text()

    front = problem.locator("figure").first
    for index, drawn in ((2, "canvas"), (3, ".scatterlayer .js-line"), (4, ".main-svg")):
        problem.locator("select").first.select_option(index=index)
        assert draw_all(front) == 1
        assert front.locator(drawn).count() > 0
    assert "Nothing feasible" in front.inner_text()


def visibility(root, name):
    """Whether the trace of that name is shown, in each drawn figure that has one."""
    return root.locator(".drawn").evaluate_all(
        "(plots, name) => plots.flatMap(p => p.data.filter(t => t.name === name).slice(-1))"
        ".map(t => t.visible !== 'legendonly')",
        name,
    )


def test_a_hidden_method_stays_hidden_in_every_figure_and_problem(folder, open_page, draw_all):
    page = open_page(folder / "report.html")
    problem = page.locator(".picker", has=page.get_by_label("Problem", exact=False)).first
    draw_all(problem)
    front = problem.locator("figure").first
    front.locator(".traces", has_text="learned").locator(".legendtoggle").click()
    front.locator(".traces[style*='opacity: 0.5']", has_text="learned").wait_for()
    assert len(shown := visibility(page, "learned")) > 3
    assert not any(shown)
    problem.locator("select").first.select_option(index=1)
    draw_all(front)
    assert set(visibility(front, "learned")) == {False}


def test_after_back_the_menu_and_every_title_name_the_problem_shown(folder, open_page):
    page = open_page(folder / "report.html")
    problem = page.locator(".picker", has=page.get_by_label("Problem", exact=False)).first
    problem.locator("select").first.select_option(index=3)
    page.goto("data:text/html,elsewhere")
    page.go_back()
    case = problem.locator("select").first.input_value()
    titles = problem.locator("figure:has(.plot) h3").all_text_contents()
    assert titles
    assert all(title.endswith(f"({case})") for title in titles)


def test_on_paper_every_figure_is_drawn_and_nothing_is_clipped(folder, open_page, on_paper):
    assert on_paper(open_page(folder / "report.html")) == 16


def test_on_a_phone_the_overview_keeps_most_of_the_width(folder, open_page, draw_all):
    page = open_page(folder / "report.html", width=390)
    overview = page.locator("figure:has(.plot)").first
    draw_all(overview)
    assert overview.locator(".nsewdrag").bounding_box()["width"] > 300
    assert overview.locator(".annotation-text").first.text_content() == "curve, m=2, d=30"
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_stray_point_does_not_flatten_a_front_of_five_objectives():
    own = card("five", 5, [30], np.random.default_rng(0))
    record = own.entrants[0].record
    record = record.model_copy(update={"front": [*record.front, [0, 0, 0, 0, 500.0]]})
    figure = front_figure(own, {"learned": record}, {"learned": "#000000"})
    shown = [t["y"] for t in figure.figure["data"] if t.get("visible", True) is True]
    assert len(shown) == 2
    assert np.nanmax(np.concatenate(shown)) < 3
    assert "1 stray points" in figure.caption
