"""Configs and the plans that they imply, without Snakemake."""

import re
from collections import Counter

import pytest
from scipy.stats import mannwhitneyu

from emodm.errors import EmodmError
from emodm.pipeline import jobs
from emodm.pipeline.config import load_config
from emodm.pipeline.plan import Plan
from emodm.problems.registry import SIMULATORS

LSMOP = {"train": "lsmop1", "test": "lsmop5"}


def of_kind(plan, kind):
    return [job for job in plan.jobs.values() if type(job) is kind]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"metods": []}, "metods: unknown key 'metods'; did you mean 'methods'?"),
        ({"test": ["zdt2", "lsmp5"]}, "test.1: unknown problem 'lsmp5'; did you mean 'lsmop5'?"),
        ({"test": {"name": "zdt2", "nobj": 2}}, "test.nobj: unknown key 'nobj'; did you mean 'n_o"),
        ({"methods": ["gided"]}, "methods.0: unknown method 'gided'; did you mean 'guided'?"),
        ({"methods": []}, "methods: is empty"),
        ({"methods": ["nsga2", "NSGA2"]}, "methods: two are called 'nsga2'; give one a `label`"),
        ({"methods": [{"name": "nsga2", "variant": "A"}]}, "methods.0: `variant` has no effect"),
        (
            {"methods": [{"name": "paper", "settings": {"xsi": 1}}]},
            "methods.0.settings: unknown setting of paper 'xsi'; did you mean 'xi'?",
        ),
        (
            {"methods": [{"name": "paper", "settings": {"xi": "often"}}]},
            "methods.0.settings.xi: should be log2T",
        ),
        ({"methods": ["absent:make"]}, "methods.0: absent:make: there is no module 'absent'"),
        ({"methods": ["mine.make"]}, "methods.0: mine.make: write your own method as module:fac"),
        ({"prompts": {"teachers": ["nsga3"]}}, "prompts.teachers.0: unknown teacher 'nsga3'"),
        ({"prompts": {"teachers": "guided"}}, "methods.1: paper learns from populations"),
        ({"history": "past/*"}, "history: past/*: no study or stored run matches"),
        ({"evaluations": 0}, "evaluations: should be greater than or equal to 1"),
        ({"evaluations": True}, "evaluations: should be a number"),
        ({"evaluations": 399}, "methods.1: paper needs 400 evaluations for T = 4"),
        ({"dimensions": ["12-8"]}, "dimensions.0: write a dimension as 500, or as 1000->500"),
        ({"dimensions": [0]}, "dimensions.0: write a dimension"),
        ({"dimensions": ["8->12"]}, "methods.1: paper cannot transfer upward"),
        (LSMOP | {"dimensions": [12]}, "test.0 at dimension 12: lsmop5: "),
        (LSMOP | {"dimensions": ["12->500"]}, "train.0 at dimension 12: lsmop1: "),
        ({"test": {"name": "wfg2", "k": 1, "n_obj": 2}}, "test.0 at dimension 8: wfg2: "),
        ({"test": "zdt1"}, "train: zdt1 is a test problem too"),
        (
            {"train": "beam", "test": {"name": "beam", "instance": 0}, "dimensions": 30},
            "train: beam#0 is a test problem too",
        ),
        ({"train": []}, "dimensions: 12->8 needs `train`"),
        ({"train": [], "dimensions": 8}, "methods.1: paper learns from past runs"),
        (
            {"test": [{"name": "dtlz2", "n_obj": 2}, {"name": "dtlz2", "n_obj": 3}]},
            "test: two different problems of 8 variables are called dtlz2",
        ),
        ({"test": "absent.yaml"}, "test.0 at dimension 8: absent.yaml: "),
    ],
)
def test_a_mistake_gives_one_line_with_its_place(folder, plan_of, change, message):
    folder.experiment.update(change)
    with pytest.raises(EmodmError) as raised:
        plan_of(folder.config)
    assert str(raised.value).startswith(f"config.yaml: experiments.0.{message}")
    assert "\n" not in str(raised.value)


MISTAKEN = """from pymoo.core.problem import Problem
def unbounded(n_var): return Problem(n_var=n_var, n_obj=2)
def misspelt(n_var=None): return Problme()
def no_return(): pass
"""


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"test": "mine:unbounded"}, "test.0 at dimension 8: the problem needs bounds"),
        ({"test": "mine:misspelt"}, "test.0 at dimension 8: mine.py, line 3: NameError: "),
        ({"methods": "mine:misspelt"}, "methods.0: mine.py, line 3: NameError: "),
        ({"methods": "mine:no_return"}, "methods.0: 'mine:no_return' gives no pymoo Algorithm"),
        ({"methods": [{"mine": "no_return"}]}, "methods.0: write mine:no_return with no space"),
    ],
)
def test_a_mistake_in_a_users_module_is_found_before_any_job(folder, plan_of, change, message):
    (folder.path / "mine.py").write_text(MISTAKEN)
    folder.experiment.update(change)
    with pytest.raises(EmodmError, match=re.escape(f"config.yaml: experiments.0.{message}")):
        plan_of(folder.config)


def test_a_reference_that_no_experiment_has_is_refused(folder, plan_of):
    folder.config["ranking"]["reference"] = "papr"
    with pytest.raises(EmodmError, match=r"ranking.reference: .* did you mean 'paper'"):
        plan_of(folder.config)


@pytest.mark.parametrize(
    "respelt",
    [
        {"test": "ZDT2", "methods": [{"Name": "Guided", "evaluations": 40.0, "batch": "20"}]},
        {"dimensions": "12 -> 8"},
        {"dimensions": ["12→8", "12->8"]},
        {"test": {"name": ["zdt2"], "n_obj": 2}},
        {"prompts": {"population": 20, "evaluations": 8e1, "teachers": "decomposed"}},
    ],
)
def test_other_spellings_give_the_same_jobs(folder, plan_of, respelt):
    del folder.experiment["methods"][1:]
    clean = plan_of(folder.config)
    folder.experiment.update(respelt)
    assert plan_of(folder.config).jobs.keys() == clean.jobs.keys()


def test_later_files_and_the_command_line_override_single_keys(folder):
    folder.save()
    (folder.path / "more.yaml").write_text("ranking: {v: 1e-1}\nseeds: 5")
    files = folder.path / "config.yaml", folder.path / "more.yaml"
    config, _ = load_config(files, {"seeds": 7})
    assert (config.seeds, config.ranking.v, config.ranking.resamples) == (7, 0.1, 20)


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        ("A", {("zdt1", "nsga2")}),
        ("M", {("zdt1", "nsga2"), ("zdt1", "moead"), ("zdt1", "smsemoa")}),
        ("T", {("zdt1", "nsga2"), ("zdt2", "nsga2")}),
    ],
)
def test_the_papers_variants_have_the_prompts_that_it_describes(folder, plan_of, variant, expected):
    folder.experiment["methods"] = [{"name": "paper", "variant": variant}]
    plan = plan_of(folder.config)
    prompts = of_kind(plan, jobs.PromptJob)
    assert {(job.problem.name, job.teacher) for job in prompts} == expected
    assert {job.problem.n_var for job in prompts} == {12}
    assert of_kind(plan, jobs.GenerateJob)[0].paper.attention == (variant != "A")


def test_a_test_problem_of_its_own_size_gets_prompts_of_that_size(folder, plan_of):
    folder.experiment.update(test={"name": "wfg2", "n_obj": 2, "k": 1, "n_var": 31}, dimensions=30)
    assert {job.problem.n_var for job in of_kind(plan_of(folder.config), jobs.PromptJob)} == {31}


def test_a_peer_that_needs_history_gets_the_guided_samplers_prompts(folder, plan_of):
    folder.experiment["methods"] = ["guided", "warm_nsga2"]
    plan = plan_of(folder.config)
    assert of_kind(plan, jobs.BaselineJob)[0].prompts == of_kind(plan, jobs.TrainJob)[0].prompts


def test_the_order_of_training_problems_and_labels_rerun_no_optimiser(folder, plan_of):
    folder.experiment["train"] = ["zdt1", "zdt3"]
    before = plan_of(folder.config).jobs
    folder.experiment.update(train=["zdt3", "zdt1"], test={"name": "zdt2", "label": "../<b>"})
    folder.experiment["methods"][0]["label"] = "ours; $(really)"
    new = [job for name, job in plan_of(folder.config).jobs.items() if name not in before]
    assert [type(job) for job in new] == [jobs.EvaluateJob, jobs.RankJob, jobs.ReportJob]
    assert all(re.fullmatch(r"results/\w+/[\w-]+(\.json)?", job.path) for job in new)


@pytest.mark.parametrize(
    ("edited", "entry"),
    [
        ("constants.py", {"test": "mine:Bowls"}),
        ("rig.py", {"test": "rig.yaml"}),
        ("mine.py", {"methods": "mine:fragile"}),
    ],
)
def test_editing_code_that_a_job_reaches_gives_it_a_new_path(folder, plan_of, edited, entry):
    folder.add_user_files()
    config = {"experiments": [{"name": "e", "test": "zdt1", "methods": "random"} | entry]}
    before = plan_of(config).jobs
    with (folder.path / edited).open("a") as file:
        file.write("SHIFT = 2\n")
    assert plan_of(config).jobs.keys().isdisjoint(before)


def test_a_problem_edited_during_a_run_is_not_stored_under_its_old_hash(folder, plan_of):
    folder.add_user_files()
    plan = plan_of({"experiments": [{"name": "e", "test": "mine:Bowls", "methods": "random"}]})
    (folder.path / "constants.py").write_text("SHIFT = 2\n")
    with pytest.raises(EmodmError, match="edited after the pipeline started"):
        of_kind(plan, jobs.BaselineJob)[0].problem.build()


@pytest.fixture
def preset(root):
    return lambda name: Plan(*load_config([root / name], {}))


def test_the_default_config_has_enough_seeds_for_a_difference_to_be_marked(preset):
    config = preset("config.yaml").config
    rivals = max(len(experiment.methods) for experiment in config.experiments) - 1
    apart = mannwhitneyu(range(config.seeds), range(config.seeds, 2 * config.seeds))
    assert apart.pvalue * rivals < config.ranking.alpha


def test_the_ranking_preset_is_the_ranking_papers_study(preset):
    plan = preset("configs/ranking.yaml")
    runs = Counter(job.algorithm for job in plan.jobs.values() if isinstance(job, jobs.RunJob))
    long = {job.algorithm for job in of_kind(plan, jobs.BaselineJob) if job.evaluations == 25_000}
    assert long == {"nsga2", "paes", "spea2", "moead", "omopso", "smpso"}
    assert (set(runs.values()), plan.config.seeds) == ({13}, 30)


def test_the_paper_preset_makes_hundreds_of_submissions(preset):
    plan = preset("configs/paper.yaml")
    assert sum(len(plan.outputs(job)) for job in plan.jobs.values()) > 10_000
    assert len(plan.jobs) < 1000  # all seeds of a run are one submission


@pytest.mark.parametrize("name", ["config.yaml", "configs/smoke.yaml", "configs/families.yaml"])
def test_no_preset_trains_on_what_it_tests(preset, name):
    plan = preset(name)
    for run in of_kind(plan, jobs.GenerateJob):
        prompts = [j for j in plan.jobs.values() if isinstance(j, jobs.PromptJob) and run.model]
        seen = {job.problem.label for job in prompts if job.path in run.model.prompts}
        assert run.problem.label not in seen
    assert of_kind(plan, jobs.TrainJob)


@pytest.mark.parametrize(("budget", "batch"), [(4, 1), (80, 10), (None, 100), (8000, 100)])
def test_the_default_batch_follows_from_the_budget(plan_of, budget, batch):
    experiment = {
        "name": "e",
        "test": "zdt1",
        "methods": ["guided", "nsga2"],
        "evaluations": budget,
    }
    guided, baseline, *_ = plan_of({"experiments": experiment}).jobs.values()
    assert (guided.batch, baseline.population) == (batch, max(batch, 4))


def test_a_simulator_has_sizes_and_instances_and_is_one_problem_however_it_is_spelt(plan_of):
    test = ["rover", {"name": "rover", "size": ["Small", "large"], "instance": [0, 3]}]
    plan = plan_of({"experiments": {"name": "e", "test": test, "methods": "random"}})
    assert [(job.problem.label, job.problem.n_var) for job in of_kind(plan, jobs.BaselineJob)] == [
        ("rover-small#0", 60),
        ("rover-small#3", 60),
        ("rover-large#0", 200),
        ("rover-large#3", 200),
    ]


def test_the_simulators_preset_has_every_simulator_at_every_size(preset):
    runs = of_kind(preset("configs/simulators.yaml"), jobs.GenerateJob)
    found = {(job.problem.name, job.problem.options.get("size", "small")) for job in runs}
    assert found == {(name, size) for name, sizes in SIMULATORS.items() for size in sizes}
