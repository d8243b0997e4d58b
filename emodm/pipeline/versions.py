"""The version of each stage, and the hash that puts it, with the settings, into a path."""

import hashlib
import json
import re

from pydantic_core import to_jsonable_python

VERSIONS = {
    "problems": 1,
    "prompts": 1,
    "attention": 1,
    "train_prior": 4,
    "train_noise": 1,
    "generate_guided": 6,
    "generate_paper": 1,
    "baselines": 1,
    "default_teacher": 2,
    "evaluate": 1,
    "rank": 1,
    "report": 2,
}
"""Raising one reruns that stage and the later ones. `make versions` raises those whose output
has changed. The default teacher has its own, so that tuning it spares other algorithms' runs."""

DIGEST_LENGTH = 12
"""48 bits: a million results under one name collide with a chance of 1 in 500."""


def hashed_name(stage: str, words: list[object], *settings: object) -> str:
    """A readable file name, then a hash of the stage's version and of everything it reads."""
    name = "-".join(re.findall(r"[A-Za-z0-9_]+", " ".join(map(str, words))))[:100]
    return f"{name}-{digest(stage, VERSIONS[stage], *settings)}"


def digest(*settings: object) -> str:
    """A hash that ignores the order of keys, and whether a whole number has a decimal point."""
    plain = json.loads(json.dumps(settings, default=to_jsonable_python), parse_float=_number)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:DIGEST_LENGTH]


def _number(text: str) -> float:
    value = float(text)
    return int(value) if value.is_integer() else value
