import json
import sys

import numpy as np
import pandas as pd
import pytest

from emodm import EmodmError, Study
from emodm.cli import main
from emodm.report import study_data

WIDTH, ALLOY = "<b>width</b>", '</script><img src="x">'
PROBLEM = {
    "variables": {
        WIDTH: {"range": [0, 100], "unit": "<i>mm"},
        "height": {"size": 5, "range": [0, 1]},
        "density": {"size": [2, 3], "range": [0, 1]},
        "cap": {"choices": [1.0, 2.2]},
        "alloy": {"choices": ["al", ALLOY]},
    },
    "objectives": {"mass": {"goal": "minimize", "unit": "kg"}, "sag": {"goal": "minimize"}},
    "constraints": {"stress": {"max": 250, "unit": "MPa"}},
    "conditions": {"load": 4200.0},
}
CELLS = [f"height_{i}" for i in range(5)] + [f"density_{i}" for i in range(6)]


def results():
    """Ids 1-60 are the front, with its knee at 8. 61-80 are dominated, the rest infeasible."""
    rng, mass = np.random.default_rng(0), np.r_[1:61, 1:21, 1:11].astype(float)
    frame = pd.DataFrame(rng.random((90, 11)), columns=CELLS)
    return frame.assign(
        **{WIDTH: mass},
        cap=rng.choice([1.0, 2.2], 90),
        alloy=["al", ALLOY] * 45,
        mass=mass,
        sag=60 / mass * np.repeat([1, 2, 0.5], [60, 20, 10]),
        stress=np.r_[np.linspace(100, 240, 80), 260:270],
        cost=np.arange(90) + 0.5,
    )


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("report") / "s", PROBLEM)
    study.add(results())
    study.add(results().iloc[[69]], reference=True)
    study.report(tolerances={WIDTH: 1})
    return study


@pytest.fixture
def page(study, open_page):
    return open_page(study.path / "report.html")


def listed(page):
    return [int(text) for text in page.locator("#designs tbody th").all_text_contents()]


def plotted(root, key):
    return root.evaluate(f"plot => plot.data.map(trace => trace.{key})")


def test_the_toolbar_covers_neither_the_legend_nor_the_menus(study, open_page):
    page = open_page(study.path / "report.html", width=1200)
    page.locator("#scatter").hover()
    menus, bar, legend = (
        page.locator(part).bounding_box()
        for part in ("#axes", "#scatter .modebar", "#scatter .legend")
    )
    assert menus["y"] + menus["height"] <= bar["y"] <= legend["y"] - bar["height"]


def test_the_summary_explains_the_star_the_limits_and_the_reference(page, draw_all):
    summary = page.locator("section").first.inner_text()
    assert "The suggested design (★) is number 8: mass 8 kg, sag 7.5." in summary
    assert "the knee of the 60 designs on the front" in summary
    assert "≤ 250" in summary
    assert "mass up to 50.0% lower: 5 kg in design 5" in summary
    assert "-37.5%" in summary
    assert listed(page) == list(range(1, 61))

    assert draw_all(page) == 7
    text = page.inner_text("main")
    assert f"builds of design 8 with {WIDTH} ± 1 <i>mm" in text
    assert page.locator("tr", has=page.locator(".bar")).first.inner_text().startswith(WIDTH)
    assert ALLOY in text
    page.select_option("#across", label=f"{WIDTH} (<i>mm)")
    page.select_option("#up", label="alloy")
    assert page.locator("#scatter .xtitle").text_content() == f"{WIDTH} (<i>mm)"
    assert page.locator("#scatter .ytick").all_text_contents() == ["al", ALLOY]
    assert page.locator("main img, main i").count() == 0


def test_all_designs_are_filtered_by_any_output_or_choice(page):
    page.get_by_label("mass at most").fill("3")
    page.get_by_text("9 of 90 designs, 3 on the front, with mass ≤ 3").wait_for()
    assert listed(page) == [1, 2, 3, 61, 62, 63, 81, 82, 83]
    assert page.locator("#designs .broken").all_text_contents() == ["✗ 260", "✗ 261", "✗ 262"]
    page.select_option("#more-filters", label="cost")
    page.get_by_label("cost at least").fill("61.5")
    page.select_option("#more-filters", label="alloy")
    page.locator("#filters select").select_option(index=1)
    page.get_by_label("infeasible").uncheck()
    page.get_by_text("1 of 90 designs").wait_for()
    assert listed(page) == plotted(page.locator("#scatter"), "text")[0] == [63]
    page.get_by_text("Clear").click()
    page.locator("#designs thead").get_by_text("stress").dblclick()
    assert listed(page)[:2] == [80, 79]


def test_two_designs_are_compared_and_one_is_downloaded(study, page, draw_all):
    page.get_by_label("Select design 8", exact=True).click()
    page.get_by_label("Select design 20", exact=True).click()
    page.locator("#scatter").scroll_into_view_if_needed()
    point = page.locator("#scatter .trace", has=page.locator(".point >> nth=59")).locator(".point")
    box = point.nth(29).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=50)
    comparison, rows = page.locator("#comparison"), results().iloc[[19, 29]]
    comparison.get_by_text("-10 (-33.3%) better").wait_for()
    assert draw_all(comparison) == 4
    curve, first, _, difference = comparison.locator(".plot").all()
    assert plotted(curve, "y") == rows[CELLS[:5]].to_numpy().tolist()
    grids = rows[CELLS[5:]].to_numpy().reshape(2, 2, 3)
    assert plotted(first, "z") == [grids[0].tolist()]
    assert plotted(difference, "z") == [(grids[0] - grids[1]).tolist()]
    with page.expect_download() as download:
        page.get_by_text("Download input").last.click()
    assert download.value.suggested_filename == "design-30.json"
    assert download.value.path().read_text() == json.dumps(study.pick(id=30).design) + "\n"


def test_it_fits_a_phone_and_a_sheet_of_paper(study, open_page, on_paper):
    page = open_page(study.path / "report.html", width=390)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator("#scatter .nsewdrag").bounding_box()["width"] > 280
    page.locator("#designs thead").get_by_text("mass").click()
    assert on_paper(page) == 8
    assert page.locator("#designs tr.front:visible").count() == 60


def test_with_nothing_feasible_it_shows_the_nearest_miss(tmp_path, open_page, monkeypatch):
    study = Study(tmp_path / "s", PROBLEM)
    assert "No results yet" in open_page(study.report()).inner_text("body")
    study.add(results()[:5].assign(stress=[400, 300, 260, 500, 1e30]))
    monkeypatch.setattr(sys, "argv", ["emodm", "report", str(study.path)])
    with pytest.raises(SystemExit, match="0"):
        main()
    text = open_page(study.path / "report.html").inner_text("main")
    assert "No design meets every constraint yet. The nearest miss (★) is number 3" in text
    assert "stress is 260, and should be <= 250" in text
    assert "stress is 1e20 or more" in text
    with pytest.raises(EmodmError, match=r"name an \.html file"):
        study.report(study.path / "journal.log")


def test_a_large_study_holds_its_best_designs_and_names_a_code(tmp_path, open_page, monkeypatch):
    monkeypatch.setattr(study_data, "MOST_INPUT_CHARACTERS", 1500)
    study = Study(tmp_path / "s", PROBLEM)
    study.add(results()[:9].assign(stress=[-9999, -9999, *range(101, 108)]))
    page = open_page(study.report(id=4))
    assert "stress is exactly -9999 in 2 results" in page.locator(".note").first.inner_text()
    assert "The chosen design (★) is number 4" in page.inner_text(".lead")
    assert page.get_by_text("Download input").first.is_enabled()
    held = json.loads(page.text_content("#study"))["inputs"]
    absent = next(row + 1 for row in range(9) if str(row) not in held)
    page.get_by_label(f"Select design {absent}").click()
    assert f"emodm pick s -o design.json --id {absent} writes them" in page.inner_text(".side-B")
    assert page.get_by_text("Download input").last.is_disabled()


def test_a_crowded_front_is_thinned_until_zoomed_and_listed_whole(tmp_path, open_page, monkeypatch):
    monkeypatch.setattr("emodm.report.study.evidence", lambda *_: [])
    objectives = PROBLEM["objectives"]
    study = Study(tmp_path / "s", {"variables": {"x": {"range": [0, 1]}}, "objectives": objectives})
    x = np.arange(1100) / 1100
    study.add(pd.DataFrame({"x": x, "mass": x, "sag": 1 - x}))
    page = open_page(study.report())
    scatter = page.locator("#scatter")
    assert len(plotted(scatter, "text")[0]) < 200
    zoom = {"xaxis.range": [0.5, 0.52], "yaxis.range": [0.48, 0.5]}
    scatter.evaluate("(plot, zoom) => Plotly.relayout(plot, zoom).then(() => {})", zoom)
    assert set(range(552, 573)) <= set(plotted(scatter, "text")[0])
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert listed(page) == list(range(1, 1101))
