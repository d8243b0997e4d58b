"""Deciding which columns of a user's table are criteria, in which direction and at what weight."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite

from emodm.errors import EmodmError, unknown
from emodm.ranking.criteria import (
    BLIND_TO_COVERAGE,
    COVERAGE,
    INDICATORS,
    PAPER_CRITERIA,
    SCALED,
    SYNONYMS,
    Criterion,
    indicator_criterion,
    indicator_of,
)
from emodm.ranking.settings import RankingSettings
from emodm.text import name_key

logger = logging.getLogger(__name__)

_OURS = {name + end: indicator_criterion(name + end) for name in INDICATORS for end in ("", SCALED)}
_LABELS = {name: criterion.label for name, criterion in _OURS.items()} | {"hv": "HV"}

MAXIMIZE = {
    name: indicator_of(name) == "hypervolume"
    for name in (*_OURS, *SYNONYMS, *sorted(COVERAGE | BLIND_TO_COVERAGE))
}
"""The indicators whose direction is beyond doubt. `spread` and `r2` are not among them."""

BOOKKEEPING = {
    "id", "index", "points", "evaluations", "evals", "n_eval", "budget", "training_evaluations",
    "seconds", "training_seconds", "time", "runtime", "wall_time", "n", "pop_size", "population",
    "generations", "fe", "fes", "maxfe", "nfe",
}  # fmt: skip
"""Numbers that describe a run without judging it. They are ranked on only when asked for."""

_STAND_INS = (
    ("igd_plus" + SCALED, "igd_plus", "igd" + SCALED, "igd"),
    ("hypervolume" + SCALED, "hypervolume"),
)
"""Each default criterion in the pipeline's table, then what serves where added rows lack it."""


@dataclass(frozen=True)
class Choices:
    """What the user says about a table. Whatever is left empty is read from the headers."""

    criteria: Sequence[str] = ()
    minimize: Sequence[str] = ()
    maximize: Sequence[str] = ()
    weights: Sequence[str] = ()
    """`name=number` items, or one bare number per criterion."""
    method: str | None = None
    problem: Sequence[str] = ()
    wide: str | None = None
    """The indicator in the cells of a table that has a column per method."""

    @property
    def named(self) -> list[str]:
        weighted = [item.rpartition("=")[0] for item in self.weights if "=" in item]
        return [*self.criteria, *self.minimize, *self.maximize, *weighted]


def choose_criteria(
    columns: Sequence[str], numeric: Sequence[str], choices: Choices, gaps: Mapping[str, str]
) -> list[Criterion]:
    """The criteria among `columns`, of which `numeric` hold numbers.

    `gaps` says, for each column that some method did not report, where that is.
    """
    lower = [find(name, columns, "--minimize") for name in choices.minimize]
    higher = [find(name, columns, "--maximize") for name in choices.maximize]
    if both := sorted({*lower} & {*higher}):
        raise EmodmError(f"{both[0]!r} is in both --minimize and --maximize")
    ours = all(name + SCALED in columns for name in PAPER_CRITERIA)  # the pipeline's scores.csv
    beside: list[str]
    if choices.criteria:
        names, beside = [find(name, columns, "--criteria") for name in choices.criteria], []
    else:
        names, beside = _unasked(columns, numeric, choices, gaps, ours)
    names = list(dict.fromkeys([*names, *lower, *higher]))
    _require_rankable(names, [*lower, *higher], gaps)
    weights = _weights(choices.weights, names)
    if ours:
        beside = [c.name for c in RankingSettings().criteria() if c.name in columns]
    elif choices.criteria:  # to show whether they disagree
        beside = [n for n in numeric if name_key(n) in MAXIMIZE and indicator_of(n) in COVERAGE]
    criteria = []
    for name in dict.fromkeys([*names, *(name for name in beside if name not in gaps)]):
        maximize = name in higher or (name not in lower and MAXIMIZE[name_key(name)])
        described = _OURS[name] if ours and name in _OURS else Criterion(name)
        label, weight = described.label or _LABELS.get(name, ""), weights.get(name, 0.0)
        criteria.append(replace(described, maximize=maximize, weight=weight, label=label))
    return criteria


def _unasked(
    columns: Sequence[str],
    numeric: Sequence[str],
    choices: Choices,
    gaps: Mapping[str, str],
    ours: bool,
) -> tuple[list[str], list[str]]:
    """The columns to rank on where `--criteria` is not given, and those to show beside them."""
    weighted = [item.rpartition("=")[0] for item in choices.weights if "=" in item]
    if ours:
        wanted = [stand_ins[0] for stand_ins in _STAND_INS]
        shared = [[n for n in names if n in columns and n not in gaps] for names in _STAND_INS]
        names, beside = [found[0] for found in shared if found], []
        columns = [name for name in columns if name in names or name.endswith(SCALED)]
    else:
        keys = {*MAXIMIZE, *map(name_key, numeric)} - BOOKKEEPING
        wanted = [name for name in columns if name_key(name) in keys]
        names = [name for name in wanted if name not in gaps]
        covered = any(indicator_of(name) in COVERAGE for name in names)
        all_weighted = len(weighted) < len(choices.weights)
        blind = BLIND_TO_COVERAGE if covered and not all_weighted else ()
        beside = [name for name in names if indicator_of(name) in blind]
        names = [name for name in names if name not in beside]
    for name in wanted:
        if name in gaps:
            logger.warning("Not ranked on %s, which is empty for %s.", name, gaps[name])
    names += [find(name, columns, "--weights") for name in weighted]
    return names or [name for name in wanted if name in gaps], beside


def _require_rankable(
    names: Sequence[str], directed: Sequence[str], gaps: Mapping[str, str]
) -> None:
    if not names:
        raise EmodmError("no column of scores found; name them with --minimize and --maximize")
    if lacking := [name for name in names if name in gaps]:
        raise EmodmError(
            f"{lacking[0]} is empty for {gaps[lacking[0]]}, which has other scores. Fill it in, "
            "write `nan` where it is undefined, or list in --criteria the columns that all have"
        )
    if unsure := [n for n in names if name_key(n) not in MAXIMIZE and n not in directed]:
        raise EmodmError(
            f"is lower or higher better for {', '.join(map(repr, unsure[:8]))}? Name each in "
            "--minimize or --maximize, or leave it out by listing the others in --criteria"
        )


def find(name: str, columns: Sequence[str], option: str) -> str:
    """The column that `name` means, whatever its case and spacing."""
    for key in (name_key(name), name_key(name) + SCALED):
        for column in columns:
            if name_key(column) == key:
                return column
    raise EmodmError(f"{option}: {unknown('column', name, columns)}")


def _weights(items: Sequence[str], names: Sequence[str]) -> dict[str, float]:
    weights = dict.fromkeys(names, 1.0)
    bare = sum("=" not in item for item in items)
    if bare and not bare == len(items) == len(names):
        raise EmodmError(
            f"--weights: give name=number pairs, or one number for each of {', '.join(names)}"
        )
    for i, item in enumerate(items):
        name, _, number = item.rpartition("=")
        try:
            weight = float(number)
        except ValueError:
            weight = -1.0
        if not (isfinite(weight) and weight >= 0):
            raise EmodmError(f"--weights: {item!r} needs a number of at least 0")
        weights[names[i] if bare else find(name, names, "--weights")] = weight
    if not any(weights.values()):
        raise EmodmError("--weights: at least one weight must be above 0")
    return weights
