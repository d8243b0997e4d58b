import re
import runpy
import shlex
from pathlib import Path

import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

from emodm.cli import app
from emodm.ranking.settings import RankingSettings

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return "".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))


def run_python(page):
    Path("examples.py").write_text(blocks(page, "python"), encoding="utf-8")
    return runpy.run_path("examples.py")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_examples_of_evolve_run():
    assert run_python("algorithms.md")["warm"].evaluations == 800


def test_the_example_of_vikor_finds_the_published_compromise():
    assert run_python("ranking.md")["result"].order[0] == 1


def test_the_ranking_section_shows_the_defaults():
    section = yaml.safe_load(blocks("ranking.md", "yaml"))["ranking"]
    assert RankingSettings(**section) == RankingSettings(reference="guided")


@pytest.mark.parametrize("line", blocks("ranking.md", "console").splitlines())
def test_the_rank_commands_put_the_dominant_method_first(line):
    methods = {"method": ["NSGA-II", "winner"]}
    scores = pd.DataFrame(methods | {"igd": [0.2, 0.1], "hv": [0.5, 0.6]})
    scores.to_csv("scores.csv", index=False)
    scores.to_excel("scores.xlsx", index=False)
    pd.DataFrame(methods | {"price": [2, 1], "range": [3, 4]}).to_csv("cars.csv", index=False)
    Path("table1.csv").write_text("problem,NSGA-II,winner\nzdt1,0.2,0.1\n")
    arguments = shlex.split(line.removeprefix("$ emodm "), comments=True)
    printed = CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
    assert "Compromise set: winner." in " ".join(printed.split())
