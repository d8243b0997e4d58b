"""Each stage's version covers all the code that its jobs run, and little else."""

import pkgutil
import sys
from pathlib import Path

import pytest

from emodm.evolution.names import DEFAULT_TEACHER
from emodm.pipeline import jobs
from emodm.pipeline.code_digest import PACKAGE, closure
from emodm.pipeline.stages import STAGES
from emodm.pipeline.versions import CODE, CUTS

ARGUMENTS = {
    "own_runs": {"device": "cpu"},
    "attention": {"threads": 1, "scheduler": None},
    "train": {"threads": 1, "device": "cpu"},
    "generate": {"seed": 0, "device": "cpu"},
    "baselines": {"seed": 0},
}


def versions_of(rule, job):
    """The versions that the job's own path holds."""
    match job:
        case jobs.TrainJob():
            return ["train_noise" if job.attention else "train_prior"]
        case jobs.GenerateJob():
            return [f"generate_{job.algorithm}", "problems"]
        case jobs.PromptJob() if job.teacher == DEFAULT_TEACHER:
            return [rule, "problems", "default_teacher"]
    return [rule, "problems"] if hasattr(job, "problem") else [rule]


def files_called(function, *arguments, **keywords):
    """The package's files that have a function called, other than while one is imported."""
    called = set()

    def note(frame, event, _):
        if (name := frame.f_code.co_filename) in called or not name.startswith(str(PACKAGE)):
            return
        while frame and frame.f_code is not files_called.__code__:
            if frame.f_code.co_name == "<module>":
                return
            frame = frame.f_back
        called.add(name)

    before = sys.gettrace()
    sys.settrace(note)
    try:
        function(*arguments, **keywords)
    finally:
        sys.settrace(before)
    return {Path(name) for name in called if name.endswith(".py")}


def test_no_job_runs_code_that_its_version_leaves_out(folder, plan_of):
    folder.experiment["methods"].append({"name": "warm_nsga2", "evaluations": 120})
    own = {"teachers": "guided", "evaluations": 10}
    folder.experiment["methods"].append({"name": "warm_nsga2", "evaluations": 8, "prompts": own})
    rules = {stage.job: rule for rule, stage in STAGES.items() if rule != "publish"}
    seen = set()
    for job in plan_of(folder.config).jobs.values():
        rule = rules[type(job)]
        function = pkgutil.resolve_name(STAGES[rule].function)
        called = files_called(function, job, **ARGUMENTS.get(rule, {}))
        seen.update(versions := versions_of(rule, job))
        covered = {file for name in versions for file in closure(CODE[name], CUTS).values()}
        assert called
        assert called - covered - {PACKAGE / "__init__.py"} == set(), versions
    assert seen == CODE.keys() - {"problem_files"}


@pytest.mark.parametrize(
    ("module", "stages"),
    [
        ("evolution.teacher.algorithm", {"default_teacher"}),
        ("samplers.guided.sampler", {"own_runs", "generate_guided"}),
        ("diffusion.denoiser", {"train_prior", "own_runs", "generate_guided"}),
        ("samplers.paper.sampler", {"train_noise", "generate_paper"}),
        ("evolution.moead", {"prompts", "baselines"}),
        ("ranking.comparison", {"rank", "report"}),
        ("report.page", {"report"}),
        ("study.journal", set()),
        ("cli.rank", set()),
    ],
)
def test_an_edit_renews_only_the_stages_that_run_it(module, stages):
    assert (PACKAGE / module.replace(".", "/")).with_suffix(".py").is_file()
    assert {stage for stage, roots in CODE.items() if module in closure(roots, CUTS)} == stages
