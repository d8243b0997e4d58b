"""What a model learns from: the sampler's own runs, other solvers' results, and conditions."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import emodm
from emodm.errors import EmodmError
from emodm.pipeline import jobs
from emodm.pipeline.evolving import run_baseline

BOTH = ["guided", {"name": "guided", "model": False}]


def imported(path, seed, n_var=6):
    problem = emodm.get_problem("zdt1", n_var)
    X = np.random.default_rng(seed).random((12, n_var))
    shutil.rmtree(path, ignore_errors=True)
    emodm.import_run((X, problem.evaluate(X)), problem, into=path)


def renewed(before, after):
    return [job.path.split("/")[1] for name, job in after.jobs.items() if name not in before.jobs]


def test_one_model_of_own_and_imported_runs_serves_a_larger_and_a_smaller_size(folder):
    imported(folder.path / "past/other-solver", 0)
    folder.experiment.update(
        history="past/*",
        prompts={"teachers": "guided", "evaluations": 16, "population": 8},
        dimensions=["6->9", "6->4"],
        evaluations=3,
        methods=BOTH,
    )
    folder.run()
    scores = pd.read_csv(folder.path / "results/scores.csv")
    assert scores[["train_n_var", "n_var", "training_evaluations"]].to_numpy().tolist() == [
        [6, size, taught] for size in (9, 4) for taught in (16 + 12, 0)
    ]
    assert len(list(folder.path.glob("results/models/*.model"))) == 1
    (own,) = map(emodm.load_run, folder.path.glob("results/own_runs/*.zarr"))
    assert (own.record, own.designs.shape) == ("evaluations", (16, 6))


def test_the_guided_teacher_has_the_samplers_usual_budget(plan_of):
    experiment = {"name": "e", "train": "zdt1", "test": "zdt2", "methods": "guided"}
    plan = plan_of({"experiments": experiment | {"prompts": {"teachers": ["guided", "nsga2"]}}})
    prompts = [job for job in plan.jobs.values() if isinstance(job, jobs.PromptJob)]
    assert {job.teacher: job.evaluations for job in prompts} == {"guided": 800, "nsga2": 20_000}


@pytest.mark.parametrize(("past", "new"), [("small", "large"), ("large", "small")])
def test_a_simulator_learns_at_one_size_for_another(plan_of, past, new):
    train, test = {"name": "rover", "size": past}, {"name": "rover", "size": new, "instance": 1}
    plan = plan_of({"experiments": {"name": "e", "train": train, "test": test, "methods": BOTH}})
    (scoring,) = [job for job in plan.jobs.values() if isinstance(job, jobs.EvaluateJob)]
    sizes = {"small": 60, "large": 200}
    assert (scoring.entries[0].train_n_var, scoring.problem.n_var) == (sizes[past], sizes[new])


def test_imported_runs_count_by_content_and_rerun_only_what_learns_from_them(plan_of):
    methods = [*BOTH, "warm_nsga2", "nsga2"]
    config = {"experiments": {"name": "e", "history": "past/*", "test": "zdt2", "methods": methods}}
    imported("past/a", 0)
    imported("past/b", 1)
    first = plan_of(config)
    Path("past/a").rename("past/c")
    second = plan_of(config)
    assert renewed(first, second) == []
    imported("past/b", 2)
    later = ["scores", "rankings", "reports"]
    assert renewed(first, plan_of(config)) == ["models", "generated", "baselines", *later]
    warm = next(job for job in second.jobs.values() if isinstance(job, jobs.BaselineJob))
    with pytest.raises(EmodmError, match="past/b changed after the pipeline started"):
        run_baseline(warm, 0)


def test_a_study_is_history_and_only_a_new_result_renews_it(folder, plan_of):
    folder.add_user_files()
    experiment = {"name": "e", "history": "study", "test": "rig.yaml", "methods": "warm_nsga2"}
    config = {"experiments": experiment | {"evaluations": 1}}
    study = emodm.Study("study", "rig.yaml")
    batch = study.ask(4).assign(low=[1.0, 2, 3, 4], high=[1.0, 2, 3, 4])
    study.tell(batch[:3])
    first = plan_of(config)
    run_baseline(job := next(iter(first.jobs.values())), 0)
    assert emodm.load_run(job.store(0)).provenance["training_evaluations"] == 3
    assert renewed(first, plan_of(config)) == []
    study.tell(batch[3:])
    assert "baselines" in renewed(first, plan_of(config))


def test_a_condition_from_a_file_counts_by_its_values(folder, plan_of):
    folder.add_user_files()
    with Path("rig.yaml").open("a") as file:
        print("conditions: {price: {file: prices.csv, column: eur}}", file=file)
    config = {"experiments": {"name": "e", "test": ["rig.yaml", "zdt1"], "methods": "random"}}
    plans = []
    for text in ("eur,note\n1,a\n2,b\n3,c", "note;eur\nx;1\ny;2\nz;3", "eur,note\n1,a\n2,b\n4,c"):
        Path("prices.csv").write_text(text)
        plans.append(plan_of(config))
    assert renewed(*plans[:2]) == []
    assert renewed(*plans[1:]) == ["baselines", "scores", "rankings", "reports"]
