"""`emodm pipeline` and `emodm init`: the Snakemake workflow, from any folder."""

import os
import re
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from emodm.errors import EmodmError, unknown

PACKAGE = Path(__file__).parents[1]
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow").is_dir() else PACKAGE.parent
"""A wheel carries the workflow inside the package. In a checkout it lies beside it."""

CONFIG = Path("config.yaml")
PASS_OTHER_FLAGS = {"allow_extra_args": True, "ignore_unknown_options": True}
ELSEWHERE = re.compile(r"-[a-zA-Z]*e|--(executor|profile)")
CORES = re.compile(r"-[a-zA-Z]*[cj]|--(cores|jobs)")
"""Snakemake's flags that send jobs to other machines, and that say how many run at once."""

Preset = Annotated[
    str | None,
    typer.Option(help="A built-in config: default, smoke, ranking, paper, families or simulators."),
]


def pipeline(
    context: typer.Context,
    preset: Preset = None,
    configfile: Annotated[
        list[Path] | None,
        typer.Option(help="A config in place of ./config.yaml. Later ones override single keys."),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(min=1, help="Test runs per case, in place of the config's.")
    ] = None,
    slurm: Annotated[bool, typer.Option("--slurm", help="Submit the jobs to SLURM.")] = False,
) -> None:
    """Run the experiments of ./config.yaml or of a preset. Other flags go to Snakemake."""
    files = [preset_file(preset)] if preset else []
    files += configfile or []
    if not files and not CONFIG.exists():
        raise EmodmError(
            f"there is no {CONFIG} here; write one with `emodm init`, or try `--preset smoke`"
        )
    own, others = ["--configfile", *map(_snapshot, files or [CONFIG])], list(context.args)
    if seeds and "--config" in others:
        others.insert(others.index("--config") + 1, f"seeds={seeds}")
    elif seeds:
        own += ["--config", f"seeds={seeds}"]
    environment, site = dict(os.environ), os.environ.get("SNAKEMAKE_PROFILE")
    if slurm:
        from emodm.simulation import slurm_queue

        environment = slurm_queue.environment({})
        own += ["--profile", str(WORKFLOW / "profiles" / "slurm")]
        own += ["--profile", site] if site else []  # a flag would hide the variable
    elif not site and not any(ELSEWHERE.match(word) or CORES.match(word) for word in others):
        own += ["--cores", "all"]
    own += ["--quiet", "rules", "host"]  # The workflow then shows one line of progress.
    # An option with one value comes last, or a list of values would swallow the user's targets.
    own += ["--snakefile", str(WORKFLOW / "Snakefile")]
    # Snakemake takes this process's place, so that signals reach it.
    os.execve(sys.executable, [sys.executable, "-P", "-m", "snakemake", *own, *others], environment)


def init(preset: Preset = "default") -> None:
    """Write a config.yaml here, to edit and then run with `emodm pipeline`."""
    if CONFIG.exists():
        raise EmodmError(f"{CONFIG} exists already; move it away first")
    shutil.copyfile(preset_file(preset or "default"), CONFIG)
    print(f"Wrote {CONFIG}. Edit it, then run `emodm pipeline`.")


def preset_file(name: str) -> Path:
    presets = {path.stem: path for path in (WORKFLOW / "configs").glob("*.yaml")}
    presets["default"] = WORKFLOW / CONFIG
    if name.lower() not in presets:
        raise EmodmError(unknown("preset", name, presets))
    return presets[name.lower()]


def _snapshot(file: Path) -> str:
    """A copy for Snakemake, which reads only UTF-8, and reads it again in every cluster job."""
    from ruamel.yaml import YAML

    from emodm.files import atomic
    from emodm.pipeline.versions import digest
    from emodm.yaml_file import load_yaml

    config = load_yaml(file)
    with atomic(copy := Path(".snakemake", "configs", digest(repr(config)), file.name)) as draft:
        YAML(typ="safe", pure=True).dump(config, draft)
    return str(copy.absolute())
