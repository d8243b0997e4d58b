"""The version of each stage, and the hash that puts it, with the settings, into a path.

A version is a digest of the code that the stage runs, so no edit can leave a stale result.
"""

import hashlib
import json
import re
from functools import cache

from pydantic_core import to_jsonable_python

from emodm.pipeline.code_digest import Cuts, code_digest

_EVOLVING = "pipeline.stages", "pipeline.evolving"
_TRAINING = "pipeline.stages", "pipeline.learning", "study.training"
_GENERATING = "pipeline.stages", "pipeline.learning", "optimise.minimize"
_GUIDED = *_GENERATING, "samplers.guided", "diffusion"
CODE = {
    "problems": ("pipeline.problem_spec", "problems"),
    "problem_files": ("optimise.file_problem", "simulation"),
    "prompts": _EVOLVING,
    "baselines": _EVOLVING,
    "default_teacher": ("evolution.teacher",),
    "attention": ("pipeline.attending",),
    "train_prior": (*_TRAINING, "diffusion", "samplers.guided.review"),
    "train_noise": (*_TRAINING, "samplers.paper"),
    "own_runs": _GUIDED,
    "generate_guided": _GUIDED,
    "generate_paper": (*_GENERATING, "samplers.paper", "samplers.paper_trace"),
    "evaluate": ("pipeline.scoring",),
    "rank": ("pipeline.ranking",),
    "report": ("pipeline.reporting",),
}
"""Where each version starts. What these modules and packages import belongs to it too."""

CUTS: Cuts = {
    # A job's settings are hashed by value, and its problem has a version of its own.
    "pipeline.jobs": ("pipeline", "ranking", "samplers"),
    "pipeline.problem_spec": ("optimise.file_problem", "pipeline"),
    "optimise.minimize": ("optimise.file_problem", "samplers.paper"),
    # These import several methods, of which a job runs one. CODE names it.
    "evolution.catalogue": ("evolution.teacher",),
    "pipeline.learning": ("optimise.minimize", "samplers.paper_trace", "study.training"),
    "samplers.methods": ("samplers.guided", "samplers.paper"),
    "samplers.model": ("diffusion", "samplers.paper"),
    "samplers.settings": ("diffusion", "samplers.paper"),
    "study.training": ("diffusion", "samplers.paper", "samplers.guided"),
    # A study in the history is hashed by the results that it gives.
    "pipeline.history": ("study.history",),
    "study.past_runs": ("study",),
}
"""Imports that are not followed, so that tuning one method spares the others' runs."""

DIGEST_LENGTH = 12
"""48 bits: a million results under one name collide with a chance of 1 in 500."""


@cache
def version(stage: str) -> str:
    return code_digest(CODE[stage], CUTS)[:DIGEST_LENGTH]


def hashed_name(stage: str, words: list[object], *settings: object) -> str:
    """A readable file name, then a hash of the stage's version and of everything it reads."""
    name = "-".join(re.findall(r"[A-Za-z0-9_]+", " ".join(map(str, words))))[:100]
    return f"{name}-{digest(stage, version(stage), *settings)}"


def digest(*settings: object) -> str:
    """A hash that ignores the order of keys, and whether a whole number has a decimal point."""
    plain = json.loads(json.dumps(settings, default=to_jsonable_python), parse_float=_number)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:DIGEST_LENGTH]


def _number(text: str) -> float:
    value = float(text)
    return int(value) if value.is_integer() else value
