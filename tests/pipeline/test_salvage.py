"""Real Snakemake, where some runs fail."""

import signal
import subprocess

import pandas as pd
import pytest


@pytest.fixture
def fragile(folder):
    folder.add_user_files()
    (folder.path / "broken").touch()
    experiment = {"name": "e", "test": "zdt1", "methods": ["random", "mine:fragile"]}
    folder.config |= {"seeds": 2, "experiments": [experiment | {"evaluations": 20}]}
    return folder


def test_the_other_runs_are_reported_until_the_failed_one_succeeds(fragile):
    results, failed = fragile.path / "results", fragile.run(check=False)
    assert failed.returncode != 0
    assert "Missing: mine:fragile on zdt1 (d=30), seed 0." in failed.stderr
    assert f"The report of the other runs is {results / 'report.html'}" in failed.stderr
    said = failed.stderr.splitlines()
    assert failed.stderr.count("failed: mine:fragile on zdt1 (d=30), seed 0: mine.py") == 1
    assert any(line.startswith("3/9 jobs, 1 failed in ") for line in said)
    assert not [line for line in said if "jobid" in line or "Traceback" in line]
    (log,) = fragile.path.glob(".snakemake/log/*.log")
    assert log.read_text().count("localrule baselines:") == 4
    partial = fragile.scores()
    assert partial["seed"].tolist() == [0, 1, 1]
    missing = pd.read_csv(results / "tables/missing.csv")
    assert missing.to_numpy().tolist() == [["e", "mine:fragile", "zdt1 (d=30)", 0]]
    assert "This report is incomplete" in (results / "report.html").read_text()
    assert "are missing: mine:fragile" in (results / "tables/e/igd-mean.tex").read_text()

    (fragile.path / "broken").unlink()
    fragile.run()
    pd.testing.assert_frame_equal(fragile.scores().drop(index=2).reset_index(drop=True), partial)
    assert not (results / "tables/missing.csv").exists()


def test_a_problem_or_an_experiment_with_no_run_left_is_only_listed(fragile, plan_of):
    fragile.config["experiments"].append({"name": "lost", "test": "zdt2", "methods": "nsga2"})
    evaluations, rank, _ = plan_of(fragile.config).summaries(lambda path: "random" in path)
    assert [[entry.method for entry in job.entries] for job in evaluations] == [["random"]]
    assert [(m.experiment, m.seeds) for m in rank.missing] == [("e", (0, 1)), ("lost", (0, 1))]


def test_whoever_stops_the_pipeline_waits_for_no_report(fragile):
    fragile.config["seeds"] = 40
    fragile.save()
    with subprocess.Popen(
        fragile.command(), cwd=fragile.path, stderr=subprocess.PIPE, text=True
    ) as process:
        next(line for line in process.stderr if " running: " in line)
        process.send_signal(signal.SIGTERM)
        assert "Missing:" not in process.stderr.read()
    assert not (fragile.path / "results/report.html").exists()
