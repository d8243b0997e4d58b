"""The figures' files, read back by another library."""

import matplotlib
import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from emodm.ranking.scorecard import score_problem
from emodm.report.figure_files import problem_figures
from emodm.runs.run import Checkpoint, Run
from emodm.space.codec import Codec, Objective, Variable

ODD, HIDDEN = r"=a $\frac{1}{$ b", "_ours"
GAPS = {HIDDEN: 1.1, ODD: 1.3, "blind": 50.0}
COLOURS = dict(zip(GAPS, ["#0072b2", "#d55e00", "#009e73"], strict=True))


def written(home, m):
    """The files by name, for methods that all lie at a fixed multiple of the front."""
    front = np.random.default_rng(0).dirichlet(np.ones(m), 20)
    objectives = Objective("cost in $"), *(Objective(f"$f{i}$") for i in range(1, m))
    codec = Codec((Variable("x", 0, 1, 30),), objectives)

    def run(F):
        early = [Checkpoint(100, 9 * F)]
        return Run(codec, F, F, F[:, :0], np.zeros(len(F), int), 800, "summary", early)

    card = score_problem("p", front, {("e", j, None): [run(g * front)] for j, g in GAPS.items()})
    records = {entrant.method: entrant.record for entrant in card.entrants}
    figures = problem_figures(card, records, COLOURS, home=home, experiment="../e", case="p, d=30")
    paths = [home / link for figure in figures for link in figure.links.values()]
    assert sorted(paths) == sorted(home.glob("report_figures/*/*"))
    return {path.name.removeprefix("p-d30-"): path for path in paths}, front


@pytest.mark.parametrize("m", [1, 2, 3, 5])
def test_a_figure_is_vector_art_a_column_wide_with_the_users_text_in_embedded_fonts(tmp_path, m):
    files, _ = written(tmp_path, m)
    far = "blind (out of view)" if m == 2 else "blind"
    for name, words in [("fronts", ["cost in $", far]), ("convergence", ["IGD"])]:
        (page,) = PdfReader(files[f"{name}.pdf"]).pages
        text = "".join(page.extract_text().split())
        assert [word for word in [ODD, HIDDEN, *words] if "".join(word.split()) not in text] == []
        assert ("outofview" in text) == (m == 2 and name == "fronts")
        assert not page.images
        assert page.mediabox.width <= 3.5 * 72
        for font in page["/Resources"]["/Font"].values():
            assert "/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"]


def test_the_data_is_whole_and_the_users_own_style_changes_no_byte(tmp_path):
    files, front = written(tmp_path / "a", 2)
    points = pd.read_csv(files["fronts.csv"], index_col="method")
    np.testing.assert_allclose(points.loc["blind"], 50 * front)
    np.testing.assert_allclose(points.loc["reference front"], front)
    assert not any(name.startswith("=") for name in points.index)
    curve = pd.read_csv(files["convergence.csv"], index_col="method").loc["blind"]
    nearest = [np.linalg.norm(front[:, None] - k * front, axis=2).min(axis=1) for k in (450, 50)]
    assert curve["evaluations"].tolist() == [100, 800]
    np.testing.assert_allclose(curve["igd_median"], np.mean(nearest, axis=1))
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        again, _ = written(tmp_path / "b", 2)
    assert again["fronts.pdf"].read_bytes() == files["fronts.pdf"].read_bytes()
