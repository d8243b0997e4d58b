"""A problem file of one variable in the working folder, whose simulator each test states."""

import time
from pathlib import Path

import psutil
import pytest

from emodm.simulation.launching import launch_locally
from emodm.simulation.simulator import Simulator
from emodm.simulation.slots import Slots, Task, in_turn
from emodm.study.problem_file import read_problem


class Bench:
    def simulator(self, section, launch=launch_locally, **files):
        """`files` are written beside the problem file: `run_sh` is run.sh."""
        for name, text in files.items():
            Path(name.replace("_", ".")).write_text(text)
        Path("p.yaml").write_text(
            "variables: {x: {range: [0, 100]}}\nobjectives: {f: {goal: minimize}}\n"
            f"simulator: {{{section}}}\n"
        )
        return Simulator.of_file(read_problem("p.yaml"), Path("p.yaml"), Path("runs"), launch)

    def script(self, text, launch=launch_locally, keys="timeout: 5min"):
        """A shell script that is told the problem's folder as $1, and then gives f = x."""
        section = (
            'command: "sh run.sh {home} {id}", templates: run.sh, '
            f'outputs: {{f: {{after: "f ="}}}}, {keys}'
        )
        return self.simulator(section, launch, run_sh=text + "\necho f = {{ x }}\n")

    def run(self, simulator, values=(1,), jobs=1):
        """The results in the order of the values."""
        tasks = [Task(number, {"x": x}) for number, x in enumerate(values, 1)]
        results = dict(Slots(simulator, jobs).run(in_turn(tasks, jobs)))
        return [results[task.number] for task in tasks]

    def wait_for(self, condition):
        deadline = time.monotonic() + 180
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def lines(self, name):
        return Path(name).read_text().splitlines() if Path(name).exists() else []

    def gone(self, pid):
        try:
            return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True


@pytest.fixture
def bench(tmp_path, monkeypatch):
    (tmp_path / "my project").mkdir()
    monkeypatch.chdir(tmp_path / "my project")
    return Bench()
