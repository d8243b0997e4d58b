"""Against a real SLURM: `.ci/with-slurm pytest -m slurm`."""

import os
import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

from emodm.pipeline.cluster import lacks_gpus

pytestmark = pytest.mark.slurm

QUICKLY = (
    *("--slurm", "--seconds-between-status-checks", "1"),
    *("--slurm-init-seconds-before-status-checks", "1", "--latency-wait", "2"),
)


def submissions(folder):
    """What `scontrol` says of each job that was submitted from the folder, in order."""
    shown = subprocess.check_output(["scontrol", "--oneliner", "show", "job"], text=True)
    jobs = [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in shown.splitlines()]
    return [job for job in jobs if job.get("WorkDir") == str(folder.path)]


def test_a_cluster_gives_the_scores_of_a_local_run_and_only_training_asks_for_a_gpu(
    folder, tmp_path_factory
):
    folder.config |= {"seeds": 3, "slurm": {"partition": "cpu", "gpu_partition": "gpu"}}
    folder.experiment["methods"].remove("paper")  # each level of the graph costs a round of polling
    local = folder.copy(tmp_path_factory.mktemp("local"))
    local.run()
    folder.run(*QUICKLY)
    pd.testing.assert_frame_equal(folder.scores(), local.scores(), check_exact=True)

    jobs = submissions(folder)
    (training,) = [job for job in jobs if "gpu" in job.get("TresPerJob", "")]
    assert training["Comment"].startswith("rule_train")
    assert training["TresPerJob"] == "gres:gpu:1"
    assert [job["Partition"] for job in jobs if job is not training] == ["cpu"] * 6
    assert training["Partition"] == "gpu"


def test_a_failure_in_a_group_spares_the_rest_and_is_retried_with_more(folder):
    folder.add_user_files()
    (folder.path / "broken").touch()
    folder.config["seeds"] = 3
    folder.config["experiments"] = [{"name": "e", "test": "mine:Bowls", "methods": "mine:fragile"}]
    assert folder.run(*QUICKLY, "--cores", "1", "--retries", "1", check=False).returncode != 0

    finished = sorted(path.name for path in folder.path.glob("results/baselines/*/*.zarr"))
    assert finished == ["seed-1.zarr", "seed-2.zarr"]
    assert sum(map(int, (folder.path / "counted.txt").read_text().split())) == 2 * 800
    first, second = submissions(folder)
    assert int(second["MinMemoryNode"][:-1]) == 2 * int(first["MinMemoryNode"][:-1])
    assert second["TimeLimit"] > first["TimeLimit"]


def test_each_job_with_a_gpu_gets_its_own_though_the_driver_is_a_job_itself(
    folder, plan_of, monkeypatch
):
    for name, value in {"SLURM_JOB_ID": "999", "SQUEUE_PARTITION": "cpu"}.items():
        monkeypatch.setenv(name, value)
    folder.config |= {"seeds": 2, "generate_device": "auto", "slurm": {"gpu_partition": "gpu"}}
    folder.experiment["methods"] = {"name": "guided", "model": False, "evaluations": 8}
    plan = plan_of(folder.config)
    folder.run(*plan.outputs(next(iter(plan.jobs.values()))), *QUICKLY)
    assert [job["TresPerJob"] for job in submissions(folder)] == ["gres:gpu:1"] * 2


STALLING = """
import os, pathlib, time
from pymoo.problems.multi import ZDT1

class Stalling(ZDT1):
    def _evaluate(self, X, out):
        if node := os.environ.get("SLURMD_NODENAME"):
            pathlib.Path(f"{node}.{os.getpid()}.pid").touch()
            time.sleep(600 * (node == "left"))
        super()._evaluate(X, out)
"""


def kill_left_node(pid):
    """Its daemon and the job's processes die at once, as in a power cut."""
    daemon = int(Path(os.environ["SLURM_CONF"]).with_name("left.pid").read_text())
    steps = [parent for parent in psutil.Process(pid).parents() if parent.name() == "slurmstepd"]
    for process in [psutil.Process(daemon), *steps[0].children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    # The controller would notice by itself, after minutes.
    subprocess.check_call(["scontrol", "update", "NodeName=left", "State=DOWN", "Reason=test"])


def test_two_nodes_share_the_jobs_and_the_death_of_one_changes_no_score(folder, tmp_path_factory):
    (folder.path / "stalling.py").write_text(STALLING)
    experiment = {"name": "e", "test": "stalling:Stalling", "methods": ["nsga2", "random"]}
    folder.config |= {"seeds": 2, "slurm": {"partition": "pair"}, "experiments": [experiment]}
    local = folder.copy(tmp_path_factory.mktemp("local"))
    local.run()
    folder.save()
    command = folder.command(*QUICKLY, "--cores", "1", "--until", "baselines")
    with subprocess.Popen(command, cwd=folder.path, stderr=subprocess.PIPE, text=True) as driver:
        while not (stalled := list(folder.path.glob("left.*.pid"))) and driver.poll() is None:
            time.sleep(0.2)
        for file in stalled:
            kill_left_node(int(file.name.split(".")[1]))
        said = driver.stderr.read()
    assert driver.returncode == 0, said
    ends = sorted((job["JobState"], job["BatchHost"]) for job in submissions(folder))
    assert ends == [("COMPLETED", "right"), ("COMPLETED", "right"), ("NODE_FAIL", "left")], said
    assert re.search(r"failed: \w+ on Stalling \(d=30\), seed \d: .*NODE_FAIL", said)
    assert "\n4/4 jobs in " in said

    folder.run()
    pd.testing.assert_frame_equal(folder.scores(), local.scores(), check_exact=True)
    assert "Nothing to be done" in folder.run(*QUICKLY).stderr


def test_only_a_partition_without_gpus_is_asked_for_none():
    assert [lacks_gpus(name) for name in ("pair", "gpu", None)] == [True, False, False]
