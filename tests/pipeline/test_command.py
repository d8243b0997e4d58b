"""`emodm init` and what `emodm pipeline` hands to Snakemake."""

import re
import shlex

import pytest
from snakemake.cli import parse_args
from snakemake.common.configfile import load_configfile
from snakemake.utils import available_cpu_count
from typer.testing import CliRunner

from emodm.cli import app
from emodm.errors import EmodmError
from emodm.pipeline.engine import BRIEF
from emodm.yaml_file import load_yaml


@pytest.fixture
def emodm(tmp_path, monkeypatch):
    """Runs the command, and returns the arguments as Snakemake understands them."""
    monkeypatch.chdir(tmp_path)
    handed = []

    def execute(_, words, environment):
        handed.append(words)
        run.environment = environment

    monkeypatch.setattr("os.execve", execute)

    def run(*words):
        CliRunner().invoke(app, words, catch_exceptions=False)
        return handed and parse_args(handed[-1][handed[-1].index("snakemake") + 1 :])[1]

    return run


def test_init_writes_the_config_that_pipeline_then_reads(emodm, tmp_path, root):
    with pytest.raises(EmodmError, match="write one with `emodm init`"):
        emodm("pipeline")
    emodm("init")
    assert (tmp_path / "config.yaml").read_text() == (root / "config.yaml").read_text()
    assert load_yaml(*emodm("pipeline").configfile) == load_yaml(root / "config.yaml")


def test_snakemake_gets_a_copy_that_it_can_read_and_later_edits_leave_alone(emodm, tmp_path):
    (tmp_path / "site.yaml").write_text("slurm: {account: Müller}", encoding="utf-16")
    preset, site = emodm("pipeline", "--configfile", "site.yaml", "--preset", "smoke").configfile
    (tmp_path / "site.yaml").write_text("slurm: {account: other}")
    assert load_configfile(preset)["seeds"] == 2
    assert load_configfile(site) == {"slurm": {"account": "Müller"}}


def test_init_never_overwrites(emodm, tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    with pytest.raises(EmodmError, match="exists already"):
        emodm("init", "--preset", "smoke")
    assert (tmp_path / "config.yaml").read_text() == "mine"


def test_other_flags_and_targets_reach_snakemake(emodm):
    given = emodm("pipeline", "results/scores.csv", "--preset", "smoke", "--seeds", "4", "-nc3")
    assert (given.targets, given.config) == (["results/scores.csv"], ["seeds=4"])
    assert (given.dryrun, given.cores) == (True, 3)


@pytest.mark.parametrize(
    ("flags", "cores"),
    [([], "all"), (["--forceall"], "all"), (["-c3"], 3), (["-j", "3"], None), (["--slurm"], 4)],
)
def test_every_core_is_used_unless_a_flag_says_otherwise(emodm, flags, cores):
    expected = available_cpu_count() if cores == "all" else cores
    assert emodm("pipeline", "--preset", "smoke", *flags).cores == expected


@pytest.mark.parametrize("flags", [[], ["--slurm"], ["--quiet", "host"]])
def test_the_details_of_each_job_are_left_out_unless_the_user_asks(emodm, flags):
    quiet = emodm("pipeline", "--preset", "smoke", *flags).quiet
    assert (set(map(str, quiet)) == BRIEF) == ("--quiet" not in flags)


def test_seeds_join_the_users_own_overrides(emodm):
    given = emodm("pipeline", "--preset", "smoke", "--config", "device=cpu", "--seeds", "4")
    assert given.config == ["seeds=4", "device=cpu"]


def test_slurm_keeps_the_default_profiles_safeguards(emodm):
    given = emodm("pipeline", "--preset", "smoke", "--slurm")
    assert (given.executor, given.keep_incomplete, given.keep_going) == ("slurm", True, True)


@pytest.mark.parametrize("route", ["flag", "variable"])
def test_a_sites_profile_sets_the_rate_of_submissions(emodm, tmp_path, monkeypatch, route):
    (site := tmp_path / "site").mkdir()
    (site / "config.yaml").write_text("max-jobs-per-timespan: 3/1m\njobs: 7")
    if route == "variable":
        monkeypatch.setenv("SNAKEMAKE_PROFILE", str(site))
    flags = ["--profile", str(site)] * (route == "flag")
    given = emodm("pipeline", "--preset", "smoke", "--slurm", *flags)
    rate = given.max_jobs_per_timespan
    assert (given.executor, given.jobs, rate.max_jobs, rate.timespan) == ("slurm", 7, 3, 60)


def test_submissions_inherit_the_sites_variables_and_none_of_the_drivers(emodm, monkeypatch):
    for name in ("SLURM_CONF", "SLURM_JOB_ID", "SLURM_MEM_PER_CPU", "SQUEUE_PARTITION"):
        monkeypatch.setenv(name, "/dev/null")
    emodm("pipeline", "--preset", "smoke", "--slurm")
    assert [n for n in emodm.environment if n.startswith(("SLURM", "SQUEUE"))] == ["SLURM_CONF"]
    emodm("pipeline", "--preset", "smoke")  # a simulator may call `srun` inside the allocation
    assert "SLURM_JOB_ID" in emodm.environment


@pytest.mark.parametrize(
    ("storage", "age", "expected"),
    [
        ("accounting_storage/none", 300, "40"),
        ("(null)", 60, "20"),
        ("accounting_storage/slurmdbd", 60, None),
    ],
)
def test_a_cluster_without_accounting_is_polled_by_squeue(
    emodm, tmp_path, monkeypatch, storage, age, expected
):
    for name in ("scontrol", "sinfo", "sacct"):
        shown = f"AccountingStorageType   = {storage}\nMinJobAge               = {age} sec"
        (tmp_path / name).write_text(f"#!/bin/sh\necho '{shown}'")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    given = emodm("pipeline", "--preset", "smoke", "--slurm")
    found = given.slurm_status_command, str(given.slurm_init_seconds_before_status_checks)
    assert found == ("squeue", expected) if expected else "squeue" not in found


@pytest.mark.parametrize("page", ["pipeline.md", "cluster.md"])
def test_snakemake_understands_the_manuals_commands(emodm, root, page):
    lines = re.findall(r"^\$ emodm (pipeline.*)", (root / "docs" / page).read_text(), re.MULTILINE)
    emodm("init")
    understood = [emodm(*shlex.split(line, comments=True)) for line in lines]
    assert {str(given.snakefile) for given in understood} == {str(root / "Snakefile")}


def test_a_misspelt_preset_names_the_nearest(emodm):
    with pytest.raises(EmodmError, match="did you mean 'families'"):
        emodm("pipeline", "--preset", "family")
