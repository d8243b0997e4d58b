"""Against a real SLURM: `.ci/with-slurm pytest -m slurm`."""

import re
import subprocess

import pandas as pd
import pytest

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
