"""The examples of the guide, and the reference pages against the code."""

import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from typer.main import get_command

from emodm import Study
from emodm.cli import app
from emodm.study.problem_file import ProblemSpec
from emodm.study.training import train

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
SCRIPTS = [EXAMPLES / name for name in ("solve.sh", "spreadsheet.sh", "transfer.sh")]
COMMANDS = get_command(app).commands


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", page("own-problems.md"), re.DOTALL)


def test_the_scripts_run(shop):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for script in SCRIPTS:
        subprocess.run(["sh", script], env=os.environ | {"PATH": path}, check=True)
    assert Study("runs/lab").status().evaluated == 20
    assert Study("runs/week2").journal().history == ["runs/week1"]
    assert Study("runs/week2").front().stress.max() <= 250
    assert Path("design.json").exists()


def test_the_guide_shows_the_scripts_and_the_problem_as_they_are():
    shown = zip(blocks("sh"), SCRIPTS, strict=True)
    assert all(block in script.read_text() for block, script in shown)
    assert blocks("yaml")[0] == (EXAMPLES / "beam/beam.yaml").read_text()


def test_a_project_lives_as_the_page_on_studies_tells_it(shop, monkeypatch):
    shutil.copy(EXAMPLES / "beam/simulator.py", ".")
    monkeypatch.syspath_prepend(".")
    monkeypatch.delitem(sys.modules, "simulator", raising=False)
    monkeypatch.setattr("emodm.study.training.train", _briefly)
    for language, text in re.findall(r"```(\w+)\n(.*?)```", page("studies.md"), re.DOTALL):
        if text.startswith("# "):
            name, _, content = text[2:].partition("\n")
            Path(name).write_text(content)
        elif language == "diff":
            _apply(text, Path("spar.yaml"))
        elif language == "sh":
            for line in text.splitlines():
                shop(*shlex.split(line.replace("--jobs", "--lockstep --jobs"))[1:])
        elif language == "python":
            Path("example.py").write_text(text)
            assert runpy.run_path("example.py")["study"].status().evaluated == 16
    status, table = Study("runs/spar").status(), Study("runs/spar").evaluations()
    assert (status.evaluated, status.added, status.failed) == (44, 2, 0)
    assert (table.height_0 >= table.height_3).all()
    assert "titanium" not in set(table.material[-20:])
    assert Study("runs/spar").front().mass.between(25, 35).all()
    assert json.loads(Path("design.json").read_text())["tip_load"] == 4200
    assert Study("runs/heavier").journal().history == ["runs/spar"]


def _briefly(runs, settings, **options):
    return train(runs, settings={"samplers": settings.samplers, "prior": {"steps": 5}}, **options)


def _apply(diff, path):
    """An added line replaces the one removed before it. Other added lines precede the next."""
    text, pairs = path.read_text(), re.findall(r"(?m)^-(.*\n)\+(.*\n)|((?:^\+.*\n)+) (.*\n)", diff)
    for old, new, added, kept in pairs:
        assert old + kept in text
        text = text.replace(old + kept, new + re.sub(r"(?m)^\+", "", added) + kept)
    path.write_text(text)


def test_the_page_on_problem_files_shows_a_valid_one(shop):
    Path("q.yaml").write_text(
        re.findall(r"```yaml\n(.*?)```", page("problem-file.md"), re.DOTALL)[0]
    )
    assert "is valid: 11 variables" in shop("check", "q.yaml")


def test_the_guides_python_example_runs(shop, monkeypatch):
    shutil.copytree(EXAMPLES / "beam", ".", dirs_exist_ok=True)
    monkeypatch.syspath_prepend(".")
    Path("example.py").write_text("\n".join(blocks("python")))
    study = runpy.run_path("example.py")["study"]
    assert (study.status().evaluated, study.status().failed) == (20, 0)


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"rank", "pipeline", "init"}))
def test_the_reference_lists_every_option(name):
    for parameter in COMMANDS[name].params:
        if parameter.param_type_name == "option":
            assert any(f"`{flag}" in page("cli.md") for flag in parameter.opts), parameter.opts


def test_the_reference_lists_every_key_of_a_problem_file():
    schema = ProblemSpec.model_json_schema()
    parts = [
        p for name, p in schema["$defs"].items() if name not in ("SimulatorSpec", "ReadingSpec")
    ]
    keys = {key for part in (schema, *parts) for key in part["properties"]}
    assert [key for key in keys if not re.search(rf"[`.]{key}[`.]", page("problem-file.md"))] == []


def test_the_command_prints_its_version(shop):
    assert shop("--version") == f"emodm {version('emodm')}\n"
