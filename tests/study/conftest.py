"""A small problem in the working folder, with a simulator that misbehaves on request."""

import json
import signal
import sys
import time
from pathlib import Path

import pytest

from emodm import Study
from emodm.cli import main

PROBLEM = """\
variables:
  x: {size: 3, range: [0, 1], unit: m}
  skin: {range: [1e-1, 10], scale: log}
  ribs: {range: [2, 12], type: integer}
  material: {choices: [al, ti]}
objectives:
  mass: {goal: minimize, unit: kg, plausible: [0, 500]}
  stiffness: {goal: maximize}
constraints:
  stress: {max: 250}
conditions: {load: 4200}
simulator:
  command: PYTHON -S simulator.py {input} {output} {id} {home}
  timeout: 60s
budget: {evaluations: 12, batch: 6}
seed: 1
"""

PLAIN = {
    "variables": {"x": {"range": [0, 1]}, "y": {"range": [0, 1]}},
    "objectives": {"f": {"goal": "minimize"}, "g": {"goal": "minimize"}},
}

SIMULATOR = """\
import json, os, sys, time
source, target, number, home = sys.argv[1:]
with open(f"{home}/calls", "a") as calls:
    calls.write(f"{number}\\n")
with open(source) as file:
    design = json.load(file)
out = {"mass": 1 + sum(design["x"]), "stiffness": design["x"][0] + design["skin"], "stress": 9}
number = int(number)
FAULT
with open(target, "w") as file:
    json.dump(out, file)
"""


class Workshop:
    def __init__(self, capsys, monkeypatch):
        self.capsys, self.monkeypatch = capsys, monkeypatch
        Path("p.yaml").write_text(PROBLEM.replace("PYTHON", sys.executable))
        self.misbehave("")

    def misbehave(self, code):
        Path("simulator.py").write_text(SIMULATOR.replace("FAULT", code))

    def edit(self, old, new):
        text = Path("p.yaml").read_text()
        assert old in text
        Path("p.yaml").write_text(text.replace(old, new))

    def write(self, name, content):
        """JSON, which is YAML too."""
        Path(name).write_text(json.dumps(content))

    def calls(self):
        return sorted(map(int, Path("calls").read_text().split())) if Path("calls").exists() else []

    def wait_for(self, condition):
        deadline = time.monotonic() + 180
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def __call__(self, *arguments, fails=False):
        """Run a command, and return what it printed."""
        self.monkeypatch.setattr(sys, "argv", ["emodm", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        assert bool(stop.value.code) == fails, stop.value.code
        return self.capsys.readouterr().out + str(stop.value.code or "")


@pytest.fixture
def shop(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    handler = signal.getsignal(signal.SIGTERM)
    yield Workshop(capsys, monkeypatch)
    signal.signal(signal.SIGTERM, handler)


@pytest.fixture
def study(shop):
    return Study("s", "p.yaml")


@pytest.fixture
def results(study):
    """Six asked designs with results that are not told yet. 5 is dominated and 6 infeasible."""
    return study.ask(6).assign(
        mass=[1.5, 2.5, 6.5, 11.5, 12.5, 1.25],
        stiffness=[10.0, 80, 95, 100, 50, 500],
        stress=[100.0, 100, 100, 100, 100, 300],
    )


@pytest.fixture
def plain(shop):
    """Makes a study of two variables and two objectives from a dict, with any sections changed."""

    def make(name="s", **sections):
        return Study(name, PLAIN | sections)

    return make
