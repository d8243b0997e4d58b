"""Every key of the config either changes a hashed path, or is known to leave results alone."""

from typing import get_args

import pytest
from pydantic import BaseModel

import emodm
from emodm.pipeline.config import Config
from emodm.pipeline.versions import CODE, version

NO_EFFECT_ON_RESULTS = {
    "Config.device",
    "Config.generate_device",
    "Config.dask_scheduler",
    "Config.preload",
    "Problems.seconds",
    "Slurm.partition",
    "Slurm.gpu_partition",
    "Slurm.account",
}

GUIDED, PAPER, BASELINE = (f"experiments.0.methods.{i}" for i in range(3))
PLACES = {
    "Config": "",
    "Experiment": "experiments.0",
    "Problems": "experiments.0.test.0",
    "Prompts": "experiments.0.prompts",
    "Method": GUIDED,
    "GuidedSettings": f"{GUIDED}.settings",
    "PaperSettings": f"{PAPER}.settings",
    "PriorSettings": "training.prior",
    "NoiseSettings": "training.noise",
    "RankingSettings": "ranking",
    "Slurm": "slurm",
}

# Keys that cannot be changed by negating or nudging their default: (value, place if another).
CHANGES = {
    "PriorSettings.steps": (77, None),
    "Config.scored": ("population", None),
    "Config.device": ("cpu", None),
    "Config.generate_device": ("cuda", None),
    "Config.dask_scheduler": ("tcp://127.0.0.1:8786", None),
    "Experiment.history": ("past", None),
    "Experiment.name": ("other", None),
    "Experiment.dimensions": ([12], None),
    "Experiment.evaluations": (900, None),
    "Problems.name": ("zdt2", "experiments.0.train.0"),
    "Problems.n_var": (9, None),
    "Problems.n_obj": (3, None),
    "Problems.k": (4, None),
    "Problems.instance": (1, "experiments.0.train.1"),
    "Problems.size": ("large", "experiments.0.train.3"),
    "Method.options": ({"n_offsprings": 3}, "experiments.0.methods.3"),
    "Method.files": ("b.csv", "experiments.0.methods.4"),
    "Problems.twin": ("mirrored", None),
    "Problems.options": ({"n_obj": 3}, "experiments.0.train.2"),
    "Problems.label": ("other", None),
    "Prompts.teachers": ("moead", None),
    "Prompts.evaluations": (100, None),
    "Prompts.population": (10, None),
    "Method.name": ("moead", BASELINE),
    "Method.label": ("other", None),
    "Method.evaluations": (41, None),
    "Method.batch": (7, None),
    "Method.population": (50, BASELINE),
    "Method.variant": ("T", PAPER),
    "PaperSettings.xi": ("T", None),
    "PaperSettings.steps": (9, None),
    "RankingSettings.reference": ("paper", None),
    "RankingSettings.weights": ({"igd": 1}, None),
    **dict.fromkeys(["Slurm.partition", "Slurm.gpu_partition", "Slurm.account"], ("other", None)),
}


def models_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from models_in(argument)


def leaves(model):
    for key, field in model.model_fields.items():
        inner = list(models_in(field.annotation))
        if not inner:
            yield f"{model.__name__}.{key}", field.default
        for section in inner:
            yield from leaves(section)


def nudged(default):
    if isinstance(default, bool):
        return not default
    return default * 0.9 + 0.001 if isinstance(default, float) else default + 1


def outputs(plan):
    return {path for job in plan.jobs.values() for path in plan.outputs(job)}


@pytest.mark.parametrize(("name", "default"), dict(leaves(Config)).items())
def test_a_key_reaches_a_hashed_path(folder, plan_of, name, default):
    folder.experiment.update(
        train=[{"name": "zdt1"}, {"name": "beam"}, {"name": "dtlz2", "options": {"n_obj": 2}}],
        test=[{"name": "wfg4", "n_obj": 2, "k": 2, "twin": "scrambled"}],
        methods=[{"name": "guided"}, {"name": "paper"}, {"name": "nsga2"}],
    )
    if name == "Problems.size":
        folder.experiment.update(dimensions=[], methods="guided")
        folder.experiment["train"].append({"name": "rover"})
    if name in ("Method.options", "Method.files"):
        for file in ("a.csv", "b.csv"):
            (folder.path / file).write_text("1,2")
        own = {"name": "pymoo.algorithms.moo.nsga2:NSGA2"}
        folder.experiment["methods"] += [own, {"name": "external", "files": "a.csv"}]
    if name == "Experiment.history":
        emodm.evolve(emodm.get_problem("zdt1"), "random", evaluations=4, store="past")
    before = outputs(plan_of(folder.config))
    model, key = name.split(".")
    value, place = CHANGES.get(name) or (nudged(default), None)
    section = folder.config
    for step in filter(None, (place or PLACES[model]).split(".")):
        section = section[int(step)] if step.isdigit() else section.setdefault(step, {})
    section[key] = value
    assert (outputs(plan_of(folder.config)) == before) == (name in NO_EFFECT_ON_RESULTS)


@pytest.mark.parametrize(
    ("stage", "renewed"),
    [
        ("problems", "prompts attention models generated baselines scores rankings reports"),
        ("prompts", "prompts attention models generated scores rankings reports"),
        ("attention", "attention models generated scores rankings reports"),
        ("default_teacher", "prompts models generated scores rankings reports"),
        ("train_prior", "models generated scores rankings reports"),
        ("train_noise", "models generated scores rankings reports"),
        ("generate_guided", "generated scores rankings reports"),
        ("generate_paper", "generated scores rankings reports"),
        ("baselines", "baselines scores rankings reports"),
        ("evaluate", "scores rankings reports"),
        ("rank", "rankings reports"),
        ("report", "reports"),
    ],
)
def test_a_version_renews_its_stage_and_the_later_ones(
    folder, plan_of, monkeypatch, request, stage, renewed
):
    before = outputs(plan_of(folder.config))
    monkeypatch.setitem(CODE, stage, (*CODE[stage], "cli.rank"))
    version.cache_clear()
    request.addfinalizer(version.cache_clear)
    new = outputs(plan_of(folder.config)) - before
    assert {path.split("/")[1] for path in new} == set(renewed.split())
