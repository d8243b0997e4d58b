import copy
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
import yaml

from emodm.pipeline.config import Config
from emodm.pipeline.plan import Plan
from emodm.yaml_file import validate

ROOT = Path(__file__).parents[2]

TINY = {
    "seeds": 1,
    "training": {"prior": {"steps": 10}},
    "ranking": {"resamples": 20},
    "experiments": [
        {
            "name": "tiny",
            "train": ["zdt1"],
            "test": ["zdt2"],
            "dimensions": ["12->8"],
            "prompts": {"evaluations": 80, "population": 20},
            "methods": [{"name": "guided", "evaluations": 40, "batch": 20}, "paper", "nsga2"],
        }
    ],
}

USER_MODULE = """
from pathlib import Path

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem

from constants import SHIFT


class Bowls(Problem):
    def __init__(self, n_var=4):
        super().__init__(n_var=n_var, n_obj=2, xl=0, xu=1)

    def _evaluate(self, X, out):
        with Path("counted.txt").open("a") as file:
            print(len(X), file=file)
        out["F"] = np.column_stack([(X**2).sum(axis=1), ((X - SHIFT) ** 2).sum(axis=1)])


class Fragile(NSGA2):
    def _initialize_infill(self):
        if Path("broken").exists() and self.seed == 0:
            raise RuntimeError("the licence server is down")
        return super()._initialize_infill()


def fragile():
    return Fragile(pop_size=10)
"""

PROBLEM_FILE = """
variables:
  x: {size: 3, range: [0, 1]}
objectives:
  low: {goal: minimize}
  high: {goal: maximize}
simulator:
  python: rig:simulate
"""

SIMULATOR = """
def simulate(design):
    return {"low": sum(design["x"]), "high": design["x"][0]}
"""


class Folder:
    """A user's working folder, with a config to edit and the pipeline to run on it."""

    snakefile = ROOT / "Snakefile"

    def __init__(self, path):
        self.path, self.config = path, copy.deepcopy(TINY)

    @property
    def experiment(self):
        return self.config["experiments"][0]

    def add_user_files(self):
        (self.path / "mine.py").write_text(USER_MODULE)
        (self.path / "constants.py").write_text("SHIFT = 1\n")
        (self.path / "rig.yaml").write_text(PROBLEM_FILE)
        (self.path / "rig.py").write_text(SIMULATOR)

    def save(self):
        (self.path / "config.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))

    def command(self, *flags):
        return [Path(sys.executable).with_name("emodm"), "pipeline", "--cores", "2", *flags]

    def call(self, command, check=True):
        done = subprocess.run(command, cwd=self.path, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr + done.stdout
        return done

    def run(self, *flags, check=True):
        self.save()
        return self.call(self.command(*flags), check)

    def planned(self, *flags, command=None):
        """The number of jobs of each rule in Snakemake's plan."""
        flags = "--dry-run", "--quiet", "rules", *flags
        done = self.call([*command, *flags]) if command else self.run(*flags)
        rows = dict(re.findall(r"^(\w+) +(\d+)$", done.stdout + done.stderr, re.MULTILINE))
        assert rows or "Nothing to be done" in done.stdout + done.stderr
        return Counter(
            {rule: int(count) for rule, count in rows.items() if rule not in ("all", "total")}
        )

    def scores(self):
        """Every column that does not depend on the clock."""
        scores = pd.read_csv(self.path / "results/scores.csv")
        return scores.drop(columns=scores.filter(like="seconds").columns)

    def copy(self, path):
        shutil.copytree(self.path, path, dirs_exist_ok=True)
        clone = Folder(path)
        clone.config = copy.deepcopy(self.config)
        return clone


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture(scope="module")
def finished_once(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("finished"))
    folder.add_user_files()
    folder.config["experiments"] += [
        {"name": "module", "test": "mine:Bowls", "methods": "nsga2", "evaluations": 101},
        {"name": "file", "test": "rig.yaml", "methods": "random", "evaluations": 3},
    ]
    folder.run()
    return folder


@pytest.fixture
def finished(finished_once, tmp_path):
    """A private copy of a finished run."""
    return finished_once.copy(tmp_path)


@pytest.fixture
def plan_of(tmp_path, monkeypatch):
    """Turns a config into a plan, in this process and in the test's own folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield lambda config: Plan(validate(Config, config, "config.yaml"), "config.yaml")
    for name in ("mine", "constants", "rig"):
        sys.modules.pop(name, None)
