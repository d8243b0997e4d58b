"""The examples of the guide, and the reference pages against the code."""

import os
import re
import runpy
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


def test_the_guides_function_gives_what_its_command_gives(shop):
    shutil.copytree(EXAMPLES / "beam", ".", dirs_exist_ok=True)
    problem, function = blocks("yaml")
    Path("f.yaml").write_text(re.sub(r"simulator:\n(  .*\n)+", function, problem))
    assert "python:" in Path("f.yaml").read_text()
    outputs = [shop("check", name).splitlines()[-3:] for name in ("f.yaml", "beam.yaml")]
    assert outputs[0] == outputs[1]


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
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part["properties"]}
    assert [key for key in keys if not re.search(rf"[`.]{key}[`.]", page("studies.md"))] == []


def test_the_command_prints_its_version(shop):
    assert shop("--version") == f"emodm {version('emodm')}\n"
