"""A stage's output may change only with its version, or old results would pass for current.

Optimisers amplify the last bit of a float, and that differs between machines. So a difference
counts only if the stage's code has changed as well. `make versions` raises the versions that need
it and records the present outputs and code.
"""

import ast
import json
import os
import pkgutil
import re
import time
import zlib

import numpy as np
import pandas as pd
import pytest

from emodm.attention.store import load_attention
from emodm.evolution.names import ALGORITHMS, DEFAULT_TEACHER, NEEDS_OPTUNA
from emodm.pipeline.stages import STAGES
from emodm.pipeline.versions import VERSIONS
from emodm.problems.registry import PROBLEMS, get_problem
from emodm.runs.store import load_run
from emodm.samplers.model import load_model

EVOLVING = "problems runs evolution pipeline/evolving"
LEARNING = f"{EVOLVING} attention diffusion pipeline/learning"
SCORING = f"{EVOLVING} indicators ranking pipeline/scoring"
CODE = {
    "problems": "problems",
    "prompts": EVOLVING,
    "default_teacher": EVOLVING,
    "baselines": EVOLVING,
    "attention": f"{EVOLVING} attention",
    "train_prior": LEARNING,
    "train_noise": LEARNING,
    "generate_guided": f"{LEARNING} samplers",
    "generate_paper": f"{LEARNING} samplers",
    "evaluate": SCORING,
    "rank": SCORING,
    "report": f"{SCORING} report",
}
ARGUMENTS = {
    "attention": {"threads": 1, "scheduler": None},
    "train": {"threads": 1, "device": "cpu"},
    "generate": {"seed": 0, "device": "cpu"},
    "baselines": {"seed": 0},
}


def code_checksum(package, parts):
    """Of the code, less its comments and layout, and of the files that it ships with."""
    found = {path for part in parts.split() for path in package.glob(f"{part}*")}
    found |= {path for folder in found for path in folder.rglob("*")}
    checksum = 0
    for path in sorted(path for path in found if path.is_file() and path.suffix != ".pyc"):
        content = path.read_bytes()
        content = ast.unparse(ast.parse(content)).encode() if path.suffix == ".py" else content
        checksum = zlib.crc32(content, checksum)
    return checksum


def fingerprint(*arrays):
    """Per array, a positive number that moves when any value does, or its place."""
    flat = [np.nan_to_num(np.asarray(array, dtype=float)).ravel() for array in arrays]
    return [float(np.abs(np.arcsinh(x) + 0.3) @ (2 + np.cos(np.arange(len(x))))) for x in flat]


def run_all(plan, score):
    """Run the plan's jobs in this process. Return the outputs of each rule."""
    done = {}
    for job in plan.jobs.values():
        rule = next(rule for rule, stage in STAGES.items() if type(job) is stage.job)
        if rule == "evaluate" and not score:
            return done
        pkgutil.resolve_name(STAGES[rule].function)(job, **ARGUMENTS.get(rule, {}))
        done.setdefault(rule, []).extend(plan.outputs(job))
    return done


def of_runs(paths):
    runs = [load_run(path) for path in paths]
    return [x for run in runs for x in fingerprint(run.designs[:], run.objectives, run.step)]


def of_model(path):
    model = load_model(path)
    tensors = (model.prior or model.noise).pack()[1]
    return fingerprint(np.concatenate([tensors[key].numpy().ravel() for key in sorted(tensors)]))


def of_problems():
    twins = [get_problem("zdt1", twin=twin) for twin in ("mirrored", "scrambled")]
    for problem in [*map(get_problem, PROBLEMS), *twins]:
        U = np.random.default_rng(0).random((3, problem.n_var))
        X = problem.xl + U * (problem.xu - problem.xl)
        yield from fingerprint(np.hstack(problem.evaluate(X, return_values_of=["F", "G"])))


def stage_outputs(folder, plan_of):
    def run(*methods, score=False, teacher="nsga2"):
        folder.experiment.update(methods=list(methods), evaluations=400)
        folder.experiment["prompts"].update(teachers=teacher, evaluations=200)
        return run_all(plan_of(folder.config), score)

    folder.experiment["train"] = ["zdt1", "zdt3"]
    others = [name for name in ALGORITHMS if name not in (DEFAULT_TEACHER, *NEEDS_OPTUNA)]
    small = [{"name": name, "evaluations": 60, "population": 20} for name in others]
    guided = {"name": "guided", "evaluations": 160, "batch": 20}
    ours = run(guided, guided | {"model": False})
    paper = run({"name": "paper", "settings": {"population": 20}})
    scored = {rule: paths[0] for rule, paths in run("nsga2", "random", score=True).items()}
    numbers = re.findall(r"-?\d+\.\d+(?:e-?\d+)?", (folder.path / scored["evaluate"]).read_text())
    ranking = pd.read_csv(f"{scored['rank']}/ranking.csv").select_dtypes("number")
    return {
        "problems": list(of_problems()),
        "prompts": of_runs(sorted(paper["prompts"])),
        "default_teacher": of_runs(sorted(run("warm_nsga2", teacher=[])["prompts"])),
        "baselines": of_runs(run(*small)["baselines"]),
        "attention": fingerprint(*(load_attention(p).information for p in paper["attention"])),
        "train_prior": of_model(*ours["train"]),
        "train_noise": of_model(*paper["train"]),
        "generate_guided": of_runs(ours["generate"]),
        "generate_paper": of_runs(paper["generate"]),
        "evaluate": fingerprint(numbers),
        "rank": fingerprint(ranking, pd.read_csv(f"{scored['rank']}/scores.csv")["igd"]),
        "report": [zlib.crc32((folder.path / scored["report"] / "report.html").read_bytes())],
    }


def test_no_stage_has_changed_its_output_and_kept_its_version(folder, plan_of, root, monkeypatch):
    monkeypatch.setattr(time, "perf_counter", lambda: 0.0)  # wall times are part of some outputs
    record = root / "tests/data/stage_outputs.json"
    recorded, outputs = json.loads(record.read_text()), stage_outputs(folder, plan_of)
    present = {
        stage: {
            "version": version,
            "code": code_checksum(root / "emodm", CODE[stage]),
            "output": [float(f"{x:.9g}") for x in outputs[stage]],
        }
        for stage, version in VERSIONS.items()
    }
    changed = [
        stage
        for stage, old in recorded.items()
        if old["version"] == present[stage]["version"]
        and old["code"] != present[stage]["code"]
        and old["output"] != pytest.approx(present[stage]["output"], rel=1e-5)
    ]
    if os.environ.get("EMODM_REFRESH"):
        source = root / "emodm/pipeline/versions.py"
        for stage in changed:
            present[stage]["version"] += 1
            entry = f'"{stage}": {present[stage]["version"]},'
            source.write_text(re.sub(rf'"{stage}": \d+,', entry, source.read_text()))
            print(f"raised {entry}")
        lines = [f'"{stage}": {json.dumps(entry)}' for stage, entry in present.items()]
        record.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        return
    assert changed == [], "these stages write something new; run `make versions`"
    assert {stage: old["version"] for stage, old in recorded.items()} == VERSIONS, "`make versions`"
