"""Real Snakemake, on one finished run: what it wrote, and what each change makes it run again."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter

import pandas as pd
import pytest
import xarray
import yaml
from filelock import FileLock

RANKING = Counter(rank=1, report=1, publish=1)
SCORING = RANKING + Counter(evaluate=1)


def test_every_run_has_a_score_and_keeps_to_its_budget(finished):
    scores = finished.scores().set_index(["problem", "method"])
    assert scores["evaluations"].to_dict() == {
        ("zdt2", "guided@40"): 40,
        ("zdt2", "paper"): 400,
        ("zdt2", "nsga2"): 800,
        ("Bowls", "nsga2"): 101,
        ("rig", "random"): 3,
    }
    assert sum(map(int, (finished.path / "counted.txt").read_text().split())) == 101
    assert scores["igd"].notna().all()
    assert scores.loc["zdt2", ["n_var", "train_n_var"]].to_numpy().tolist() == [[8, 12]] * 3


def test_training_costs_are_reported_beside_the_scores(finished):
    scores = pd.read_csv(finished.path / "results/scores.csv").query("problem == 'zdt2'")
    assert scores["training_evaluations"].tolist() == [80, 80, 0]
    assert (scores["training_seconds"] > 0).tolist() == [True, True, False]
    assert (scores["seconds"] > 0).all()


@pytest.mark.filterwarnings("error")
def test_xarray_reads_a_prompt_as_snakemake_leaves_it(finished):
    (prompt,) = finished.path.glob("results/prompts/*nsga2*.zarr")
    assert xarray.open_zarr(prompt)["designs"].shape == (80, 12)


def test_a_second_run_does_nothing(finished):
    said = finished.run().stderr
    assert "Nothing to be done" in said
    assert f"The report is {finished.path / 'results/report.html'}" in said


def test_comments_key_order_number_forms_threads_and_a_reinstall_rerun_nothing(
    finished, root, tmp_path_factory
):
    finished.config["seeds"] = 1.0
    finished.experiment["prompts"]["evaluations"] = 80.0
    finished.config["ranking"]["v"] = 0.5  # the default, spelt out
    text = "# A comment\n" + yaml.safe_dump(finished.config, sort_keys=True)
    (finished.path / "config.yaml").write_text(text)
    fresh = tmp_path_factory.mktemp("reinstalled")
    shutil.copyfile(root / "Snakefile", fresh / "Snakefile")
    for part in ("rules", "scripts", "envs", "profiles"):
        shutil.copytree(root / part, fresh / part, copy_function=shutil.copyfile)
    command = [sys.executable, "-m", "snakemake", "--configfile", "config.yaml"]
    flags = "--snakefile", fresh / "Snakefile", "--cores", "8", "--set-threads", "train=4"
    assert finished.planned(*flags, command=command) == {}


def test_one_more_seed_runs_only_that_seed(finished):
    expected = RANKING + Counter(generate=2, baselines=3, evaluate=3)
    assert finished.planned("--seeds", "2") == expected


def test_one_more_problem_reuses_the_models(finished):
    finished.experiment["test"].append("zdt3")
    assert finished.planned() == SCORING + Counter(generate=2, baselines=1)


def test_one_more_dimension_runs_only_its_own_jobs(finished):
    finished.experiment["dimensions"].append(10)
    new = Counter(prompts=2, attention=1, train=2, generate=2, baselines=1)
    assert finished.planned() == SCORING + new


def test_one_more_method_runs_only_that_method(finished):
    finished.experiment["methods"].append("random")
    assert finished.planned() == SCORING + Counter(baselines=1)


def test_ranking_weights_rerun_the_ranking_and_the_report(finished):
    finished.config["ranking"]["weights"] = {"igd": 2, "spacing": 1}
    assert finished.planned() == RANKING


def test_a_sampler_setting_reruns_that_sampler(finished):
    finished.experiment["methods"][0]["settings"] = {"guidance": False}
    assert finished.planned() == SCORING + Counter(generate=1)


def test_a_training_setting_reruns_that_model_but_no_prompt(finished):
    finished.config["training"]["prior"]["steps"] += 1
    assert finished.planned() == SCORING + Counter(train=1, generate=1)


def test_a_stage_version_reruns_that_stage_and_the_later_ones(finished):
    code = (
        "from emodm.pipeline.versions import CODE; CODE['attention'] += ('text',);"
        "from snakemake.cli import main; main()"
    )
    command = [sys.executable, "-c", code, "--configfile", "config.yaml", "--snakefile"]
    planned = finished.planned(command=[*command, finished.snakefile])
    assert planned == SCORING + Counter(attention=1, train=1, generate=1)


@pytest.mark.parametrize("name", ["mine.py", "rig.yaml"])
def test_editing_a_users_problem_reruns_the_jobs_on_it(finished, name):
    file = finished.path / name
    before = file.stat()
    file.write_text(file.read_text().replace("xu=1", "xu=2").replace("[0, 1]", "[0, 2]"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert finished.planned() == SCORING + Counter(baselines=1)


def test_a_second_experiment_shares_the_jobs_of_the_first(finished):
    finished.config["experiments"].append(finished.experiment | {"name": "again"})
    assert finished.planned() == SCORING


def test_going_back_to_an_old_config_publishes_its_results_without_snakemakes_records(finished):
    fixed = [finished.path / "results" / n for n in ("scores.csv", "ranking.csv", "report.html")]
    first = [file.read_bytes() for file in fixed]
    own = finished.config["experiments"].pop()
    finished.run()
    assert all(file.read_bytes() != old for file, old in zip(fixed, first, strict=True))
    shutil.rmtree(finished.path / ".snakemake")
    finished.config["experiments"].append(own)
    finished.run()
    assert [file.read_bytes() for file in fixed] == first


def test_a_failing_job_spares_the_others_and_leaves_no_old_scores(finished):
    (finished.path / "broken").touch()
    finished.experiment["methods"] += ["mine:fragile", "random", "diagonal"]
    failed = finished.run("--cores", "1", check=False)
    assert failed.returncode != 0
    why = "mine.py, line 24: RuntimeError: the licence server is down"
    assert f"error in 1 job: {why}\n    mine:fragile on zdt2 (d=12->8), seed 0\n" in failed.stderr
    assert {"diagonal", "mine:fragile"} & set(finished.scores()["method"]) == {"diagonal"}
    assert finished.planned() == SCORING + Counter(baselines=1)


def test_a_damaged_model_is_an_error_that_names_it(finished):
    (model,) = finished.path.glob("results/models/*paper*.model")
    model.write_bytes(model.read_bytes()[:-8])
    failed = finished.run("--forcerun", "generate", check=False)
    assert failed.returncode != 0
    assert f"failed: paper on zdt2 (d=12->8), seed 0: results/models/{model.name}" in failed.stderr


def test_a_live_pipeline_keeps_a_second_one_out(finished):
    with FileLock(finished.path / "results/.lock"):
        refused = finished.run("--seeds", "2", check=False)
    assert "another pipeline is running" in refused.stderr
    assert (finished.path / "results/scores.csv").exists()


def test_a_pipeline_killed_at_random_moments_ends_with_the_scores_of_an_unbroken_one(finished):
    unbroken, moments = finished.scores(), random.Random(0)
    shutil.rmtree(finished.path / "results")
    for kill in (os.killpg, os.kill, os.killpg):  # with its jobs, or leaving them behind
        with subprocess.Popen(
            finished.command("--quiet", "host"),
            cwd=finished.path,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as process:
            ended = (line for line in process.stderr if line.startswith("Finished job"))
            for _ in range(moments.randint(1, 2)):
                next(ended)
            time.sleep(moments.uniform(0, 0.5))
            kill(process.pid, signal.SIGKILL)
        assert not (finished.path / "results/report.html").exists()
    finished.run()
    pd.testing.assert_frame_equal(finished.scores(), unbroken, check_exact=True)


def test_a_local_run_leaves_no_timers_that_wake_the_scheduler(finished):
    code = (
        "from snakemake.scheduling.job_scheduler import JobScheduler;"
        "del JobScheduler._schedule_reevalutation; from snakemake.cli import main; main()"
    )
    flags = "--configfile", "config.yaml", "--cores", "1", "--forcerun", "publish", "--snakefile"
    done = finished.call([sys.executable, "-c", code, *flags, finished.snakefile])
    assert "(100%) done" in done.stderr


def test_a_snakemake_with_other_internals_still_runs_and_publishes(finished):
    code = (
        "import emodm.pipeline.engine as m; m.Engine.__init__ = lambda self, workflow:"
        "setattr(self, '_workflow', object()); from snakemake.cli import main; main()"
    )
    (finished.path / "results/scores.csv").write_text("edited")
    flags = "--configfile", "config.yaml", "--cores", "1", "--snakefile", finished.snakefile
    finished.call([sys.executable, "-c", code, "--quiet", "rules", "host", *flags])
    assert len(finished.scores()) == 5
    assert finished.planned() == {}


def test_snakemakes_own_report_carries_the_results(finished):
    finished.run("--report", "snakemake.html")
    assert "scores.csv" in (finished.path / "snakemake.html").read_text()


def test_a_bad_config_is_one_line_and_starts_no_job(folder):
    folder.experiment["methods"].append("nsga")
    refused = folder.run(check=False)
    assert refused.returncode == 1
    assert refused.stderr.splitlines()[-1] == (
        "error: config.yaml: experiments.0.methods.3: unknown method 'nsga'; did you mean 'nsga2'?"
    )
    assert "Traceback" not in refused.stderr
    assert not (folder.path / "results").exists()


def test_a_batch_that_leaves_nothing_to_learn_from_is_said_before_any_job(folder):
    folder.experiment["methods"] = {"name": "guided", "evaluations": 40, "batch": 40}
    assert "so the search is blind" in folder.run("--dry-run").stderr


def test_the_snakefile_does_not_load_torch(folder):
    folder.save()
    command = [sys.executable, "-X", "importtime", "-m", "snakemake", "--snakefile"]
    done = folder.call([*command, folder.snakefile, "--configfile", "config.yaml", "--dry-run"])
    assert "Estimated disk space" in done.stderr
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "emodm.pipeline.plan" in loaded
    assert not loaded & {"torch", "zarr", "dask", "plotly", "matplotlib"}
