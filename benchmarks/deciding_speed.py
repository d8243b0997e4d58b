"""What deciding costs as a study grows: python benchmarks/deciding_speed.py

Each command runs in a process of its own on one core. A report has opened when Chromium has drawn
its plot and table. All times are CPU seconds, and the browser's are those of its main thread.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

import emodm

CASES = [  # designs, variables, whether all designs are on the front
    (200, 10, False),
    (10_000, 10, False),
    (10_000, 10, True),
    (10_000, 2000, False),
]
PREDICTED = 1000


def make(folder: Path, n: int, d: int, all_front: bool) -> None:
    """ZDT1 with a constraint, and a table of designs to predict."""
    variables = {"a": {"range": [0, 1]}, "v": {"size": d - 1, "range": [0, 1]}}
    objectives = {name: {"goal": "minimize"} for name in ("f", "g")}
    problem = {"variables": variables, "objectives": objectives, "constraints": {"h": {"max": 1.8}}}
    study = emodm.Study(folder / "study", problem)
    X = np.random.default_rng(0).random((n, d))
    table = pd.DataFrame(X, columns=study.journal().spec.codec.columns)
    table[:PREDICTED].to_csv(folder / "designs.csv", index=False)
    height = 1 + 9 * X[:, 1:].mean(axis=1) * (not all_front)
    study.add(table.assign(f=X[:, 0], g=height - np.sqrt(X[:, 0] * height), h=X[:, 1] + X[:, 2]))


def command(folder: Path, *words: str) -> tuple[float, int]:
    """CPU seconds and peak MB."""
    line = [sys.executable, "-m", "emodm", *words]
    with subprocess.Popen(line, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, words
    return round(usage.ru_utime + usage.ru_stime, 1), usage.ru_maxrss // 1024


def opening_seconds(report: Path) -> float:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.goto(report.as_uri(), timeout=0)
        page.locator("#scatter.drawn").wait_for()
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        metrics = session.send("Performance.getMetrics")["metrics"]
    return float(next(m["value"] for m in metrics if m["name"] == "ThreadTime"))


def measure(n: int, d: int, all_front: bool) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as name:
        make(folder := Path(name), n, d, all_front)
        (seconds, peak), report = command(folder, "report", "study"), folder / "study/report.html"
        return {
            "Designs": f"{n:,}{', all on the front' * all_front}",
            "Variables": d,
            "pick": command(folder, "pick", "study")[0],
            "predict": command(folder, "predict", "study", "designs.csv")[0],
            "report": seconds,
            "Its peak MB": peak,
            "File MB": round(report.stat().st_size / 1e6, 1),
            "Opens in": round(opening_seconds(report), 1),
        }


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    table = pd.DataFrame([measure(*case) for case in CASES])
    table.to_csv(Path(__file__).parent / "results" / "deciding_speed.csv", index=False)
    print(table.to_string(index=False))
