"""The time left, and the bar as a terminal shows it."""

import os
import pty
import re
import subprocess
import termios
from contextlib import suppress

import pytest

from emodm.pipeline.forecast import OVERHEAD, Forecast

WAITING = """
import pathlib, time
from pymoo.problems.multi import ZDT1

class Slow(ZDT1):
    def _evaluate(self, X, out):
        for _ in range(1200):
            time.sleep(0.1 * (not pathlib.Path("seen").exists()))
        super()._evaluate(X, out)
"""


def test_the_time_left_follows_each_rules_own_pace_and_the_number_of_slots():
    rules = ["quick"] * 4 + ["slow"] * 6
    forecast = Forecast({job: (rule, 100) for job, rule in enumerate(rules)}, now=0)
    assert forecast.seconds_left(1) is None
    for job, started, ended in [(0, 0, 5), (1, 5, 10), (2, 10, 15), (3, 15, 20), (4, 0, 20)]:
        forecast.start(job, started)
        forecast.finish(job, ended)
    assert forecast.seconds_left(20) == pytest.approx(5 * 20 / 2)


def test_a_rule_that_has_not_run_yet_takes_as_long_as_its_size_suggests():
    forecast = Forecast({0: ("a", 100 - OVERHEAD), 1: ("b", 700 - OVERHEAD)}, now=0)
    forecast.start(0, 0)
    forecast.finish(0, 2)
    forecast.start(1, 2)
    assert [forecast.seconds_left(now) for now in (2, 6, 99)] == pytest.approx([14, 10, 0])


def test_a_terminal_gets_one_bar_that_names_what_runs(folder):
    (folder.path / "slow.py").write_text(WAITING)
    experiment = {"name": "e", "test": "slow:Slow", "methods": "random", "evaluations": 4}
    folder.config["experiments"] = [experiment]
    folder.save()
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    command, shown = folder.command("--until", "baselines"), b""
    with subprocess.Popen(command, cwd=folder.path, stderr=terminal) as process:
        os.close(terminal)
        with suppress(OSError):  # Linux's sign that the other end has closed
            while text := os.read(screen, 4096):
                if b"1 running: random on Slow (d=30), seed 0" in (shown := shown + text):
                    (folder.path / "seen").touch()
    os.close(screen)
    assert (process.returncode, (folder.path / "seen").exists()) == (0, True)
    (bar,) = [line for line in shown.decode().split("\n") if "%|" in line]
    assert re.search(r"100%\|.{10}\| 1/1 jobs in \d+ \w+", bar)
