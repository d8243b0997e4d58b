"""The pipeline's pages against the code. `make reference` rewrites the config reference."""

import json
import os
import re

import yaml
from pydantic import BaseModel

from emodm.diffusion.settings import PriorSettings
from emodm.pipeline import config
from emodm.ranking.settings import RankingSettings
from emodm.samplers.paper.settings import NoiseSettings

SECTIONS = {
    "Top level": config.Config,
    "An experiment": config.Experiment,
    "A problem, under `train` or `test`": config.Problems,
    "A method": config.Method,
    "`prompts`": config.Prompts,
    "`settings` of `guided`": config.SAMPLERS["guided"],
    "`settings` of `paper`": config.SAMPLERS["paper"],
    "`training.prior`": PriorSettings,
    "`training.noise`": NoiseSettings,
    "`ranking`": RankingSettings,
    "`slurm`": config.Slurm,
}


def row(key, field):
    if field.is_required():
        default = "required"
    elif isinstance(field.default, BaseModel) or field.default in (None, (), {}):
        default = ""
    else:
        default = f"`{json.dumps(field.default)}`".replace('"', "")
    assert field.description, f"{key} needs a description"
    return f"| `{key}` | {default} | {field.description} |\n"


def test_the_config_reference_is_current(root):
    page = root / "docs/config.md"
    before, heading, written = page.read_text().partition("## Config reference\n")
    current = "".join(
        f"\n### {title}\n\n| Key | Default | Meaning |\n|---|---|---|\n"
        + "".join(row(key, field) for key, field in model.model_fields.items())
        for title, model in SECTIONS.items()
    )
    if os.environ.get("EMODM_REFRESH"):
        page.write_text(before + heading + (written := current))
    assert written == current, "run `make reference`"


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def test_the_example_of_ones_own_problem_and_algorithm_runs(root, folder):
    page = root / "docs/experiments.md"
    for text in (*examples(page, "python"), examples(page, "yaml")[0]):
        (folder.path / text.splitlines()[0].removeprefix("# ")).write_text(text)
    folder.call(folder.command("--seeds", "1"))
    scores = folder.scores().query("problem == 'Bowls'").set_index("method")
    assert set(scores["reference_front"]) == {"known"}
    assert scores.loc["mine:steady_state", "igd"] < scores.loc["random", "igd"]


def test_the_example_config_gives_a_plan_with_the_clusters_keys(root, plan_of):
    texts = examples(root / "docs/config.md", "yaml")
    texts += examples(root / "docs/cluster.md", "yaml")
    plan = plan_of(yaml.safe_load("".join(texts)))
    assert plan.config.slurm.account == "my-project"
    assert plan.report.methods == {
        "large": ("guided", "guided/no-model", "paper/A", "paper/xi=T", "nsga2", "moead@20000")
    }


def test_the_example_of_transfer_both_ways_trains_one_model(root, plan_of):
    plan = plan_of(yaml.safe_load(examples(root / "docs/experiments.md", "yaml")[1]))
    folders = [job.path.split("/")[1] for job in plan.jobs.values()]
    assert [folders.count(name) for name in ("own_runs", "models", "generated")] == [8, 1, 4]
