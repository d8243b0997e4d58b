"""Reading anyone's table of scores.

long     a row per run (or per method), a column per criterion
stacked  a row per score, with columns such as `indicator` and `value`
wide     a row per problem (and seed), a column per method, one indicator in the cells
"""

import logging
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from emodm.errors import EmodmError
from emodm.numerals import means_no_value, readings
from emodm.ranking.samples import Scores
from emodm.ranking.score_columns import BOOKKEEPING, MAXIMIZE, Choices, choose_criteria, find
from emodm.ranking.score_gaps import gaps
from emodm.tables import leave_out, numbers, read_table, without_summaries, without_unfinished
from emodm.text import listed, name_key

logger = logging.getLogger(__name__)

METHOD = ("method", "algorithm", "optimizer", "optimiser", "solver", "alternative", "algo")
PROBLEM = ("problem", "function", "benchmark", "dataset", "instance")
SIZE = ("n_obj", "m", "n_var", "d", "dim", "dimension", "train_n_var")
SEED = ("seed", "run", "trial", "repeat", "replicate", "executionid")
INDICATOR = ("indicator", "metric", "criterion", "indicatorname")
VALUE = ("value", "score", "indicatorvalue")
_ROLES = ("experiment", *METHOD, *PROBLEM, *SIZE, *SEED, *INDICATOR)
_SPENT = ["evaluations", "training_evaluations"]
"""Columns of the pipeline's own table, which are shown beside the ranks."""
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f]")

_MEAN = re.compile(r"^([^\s(±]+)\s*(?:\([^()]*\)|±\s*[\d.,]+(?:[eE][+-]?\d+)?)?\s*[-+=≈]?$")
"""A cell of a paper's table, such as `8.10e-1 (2.10e-2) +` or `8.10e-1 +`."""

LIMITS = {"methods": 1000, "problems": 2000, "problem-method pairs": 50_000, "criteria": 100}

SAMPLED_CELLS = 200
"""A column is numeric if most of its first so many distinct cells are."""


def read_scores(path: str | Path, choices: Choices) -> Scores:
    asked = [*choices.named, *choices.problem, *filter(None, [choices.method])]
    table = read_table(path, [*reversed(asked), *_ROLES, *VALUE, *MAXIMIZE])
    try:
        return _scores(table, choices)
    except EmodmError as error:
        raise EmodmError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None


def _scores(table: pd.DataFrame, choices: Choices) -> Scores:
    columns = list(table.columns)
    empty = np.array([all(map(means_no_value, row)) for row in table.to_numpy()], dtype=bool)
    table = leave_out(table, empty, "with no name and no score")
    table = without_unfinished(table, (), [*choices.problem, *filter(None, [choices.method])])
    if table.empty:
        raise EmodmError("the table has a header but no rows")
    if table.columns.has_duplicates:
        raise EmodmError(f"two columns are called {columns[table.columns.duplicated().argmax()]!r}")
    keys = [find(name, columns, "--problem") for name in choices.problem]
    keys = list(dict.fromkeys(keys or _among(columns, PROBLEM + SIZE)))
    ids = [*_among(columns, ["experiment"]), *keys, *_among(columns, SEED)]
    if choices.wide:
        keys += [name for name in columns if name_key(name) in ("n", "fe") and name not in ids]
        ids = list(dict.fromkeys([*ids, *keys]))
        runs, values = _from_wide(without_summaries(table, labels=()), ids, choices.wide)
    else:
        method = _method_column(table, ids, choices)
        if table[method].iloc[-1] == "":
            table = without_summaries(table, labels=())
        keys, ids = ([name for name in names if name != method] for names in (keys, ids))
        runs = _labels(table, [*ids, method]).set_axis([*ids, "method"], axis=1)
        if (runs["method"] == "").all():
            raise EmodmError(f"the column {method!r} is empty; it should name each row's method")
        values = table.drop(columns=[*ids, method])
        if len(_among(columns, INDICATOR)) == len(_among(columns, VALUE)) == 1:
            runs, values = _from_stacked(runs, values)
    _require_distinct(runs)
    runs = pd.DataFrame({"experiment": ""} | ({} if keys else {"problem": "all"}) | dict(runs))
    keys = keys or ["problem"]

    numeric = [name for name in values.columns if _is_numeric(values[name])]
    judging = [n for n in values if n in numeric or name_key(n) in MAXIMIZE]
    judging = [name for name in judging if name_key(name) not in BOOKKEEPING - {"points"}]
    missing = {} if choices.wide else gaps(runs, keys, values[judging])
    criteria = choose_criteria(list(values.columns), numeric, choices, missing)
    names = [criterion.name for criterion in criteria]
    _require_size(runs, keys, names)
    if taken := {*names} & {"case", *runs.columns}:
        raise EmodmError(f"a criterion cannot be called {min(taken)!r}; rename that column")
    spent = _SPENT if {*_SPENT} <= {*numeric} else []
    scores = numbers(values, list(dict.fromkeys(names + spent)))
    if blank := [c.name for c in criteria if c.weight and scores[c.name].isna().all()]:
        raise EmodmError(f"the column {blank[0]!r} holds no numbers; leave it out with --criteria")
    if unused := [name for name in values.columns if name not in scores]:
        logger.info("Columns not used: %s", listed(unused))
    frame = pd.concat([part.reset_index(drop=True) for part in (runs, scores)], axis=1)
    return Scores(frame, criteria, keys)


def _among(columns: Sequence[str], names: Sequence[str]) -> list[str]:
    return [name for name in names if name in columns]


def _method_column(table: pd.DataFrame, ids: Sequence[str], choices: Choices) -> str:
    columns = list(table.columns)
    if choices.method:
        return find(choices.method, columns, "--method")
    found = _among(columns, METHOD)
    if found[:1] != ["method"]:
        others = [name for name in columns if name not in [*ids, *INDICATOR, *MAXIMIZE]]
        found = found or [name for name in others if not _is_numeric(table[name].map(_mean))]
        if len(found) > 1:
            raise EmodmError(f"which of {listed(found)} names the methods? Say so with --method")
    if not found:
        raise EmodmError(
            "no column names the methods. Head it `method`, or name it with --method. If each "
            "method has a column of its own, say what the cells hold, as in --wide igd"
        )
    return found[0]


def _from_wide(
    table: pd.DataFrame, ids: Sequence[str], indicator: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    others = [name for name in table.columns if name not in ids]
    methods = [name for name in others if name_key(name) not in BOOKKEEPING]
    if unused := [name for name in others if name not in methods]:
        logger.info("Columns not used: %s", listed(unused))
    table = table.assign(**{name: table[name].map(_mean) for name in methods})
    if text := [name for name in methods if not _is_numeric(table[name])]:
        raise EmodmError(f"{text[0]!r} holds text; if it names the problems, say so with --problem")
    if not methods:
        raise EmodmError("--wide needs a column per method")
    labels = _labels(_filled_down(table, ids), ids)
    runs = pd.concat([labels.assign(method=method) for method in methods])
    return runs, pd.DataFrame({indicator: numbers(table, methods).to_numpy().ravel(order="F")})


def _filled_down(table: pd.DataFrame, ids: Sequence[str]) -> pd.DataFrame:
    """PlatEMO names a problem once for all its sizes. Rows that nothing tells apart stay bare."""
    names = table[_among(ids, PROBLEM)]
    filled = table.assign(**dict(names.mask(names == "").ffill().fillna("")))
    return table if names.empty or filled.duplicated(list(ids)).any() else filled


def _mean(cell: object) -> object:
    return _MEAN.sub(r"\1", cell) if isinstance(cell, str) else cell


def _from_stacked(runs: pd.DataFrame, rest: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    (indicator,), (value,) = (_among(list(rest.columns), names) for names in (INDICATOR, VALUE))
    ids = list(runs.columns)
    stacked = runs.assign(indicator=_labels(rest, [indicator])[indicator])
    _require_distinct(stacked, always=True)
    numbers(rest, [value])  # here, a bad cell is named by its row in the file
    stacked["value"] = rest[value]
    values = stacked.pivot(index=ids, columns="indicator", values="value").fillna("")
    values.attrs = rest.attrs
    return values.index.to_frame(index=False), values.reset_index(drop=True)


def _labels(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Columns of names as text. Spellings that differ only in case or spacing become one."""
    labels = pd.DataFrame(index=table.index)
    for column in columns:
        counts = table[column].value_counts()
        spellings: dict[str, str] = {}
        texts = {cell: _text(cell) for cell in counts.index}
        for cell in sorted(texts, key=lambda cell: (-counts[cell], texts[cell])):
            texts[cell] = spellings.setdefault(name_key(texts[cell]), texts[cell])
        labels[column] = table[column].map(texts)
        if "" in spellings and len(spellings) > 1 and column != "train_n_var":
            raise EmodmError(
                f"row {(labels[column] == '').idxmax()}: {column} is empty; "
                "fill it in on every row (merged cells leave it empty)"
            )
    return labels


def _text(cell: object) -> str:
    """A name on one line. Workbooks, and tools that met an empty cell, turn 30 into 30.0."""
    text = " ".join(_CONTROL.sub("", unicodedata.normalize("NFC", str(cell))).split())
    return text[:-2] if text.endswith((".0", ",0")) and text[:-2].isdigit() else text


def _is_numeric(column: pd.Series) -> bool:
    cells = [cell for cell in column.unique()[:SAMPLED_CELLS] if not means_no_value(cell)]
    return 2 * sum(bool(readings(cell)) for cell in cells) > len(cells)


def _require_distinct(runs: pd.DataFrame, always: bool = False) -> None:
    """Where seeds are given, each is there once. Without them, repeated rows are repeated runs."""
    repeated = runs.duplicated().to_numpy()
    if repeated.any() and (always or _among(list(runs.columns), SEED)):
        row = runs.iloc[int(repeated.argmax())]
        first = (runs == row).all(axis=1).idxmax()
        what = ", ".join(f"{name} {value}" for name, value in row.items())
        raise EmodmError(
            f"rows {first} and {row.name} are both {what}; remove one, give each run its own "
            "seed, or list every column that tells problems apart in --problem"
        )


def _require_size(runs: pd.DataFrame, keys: Sequence[str], criteria: Sequence[str]) -> None:
    counts = {
        "methods": runs["method"].nunique(),
        "problems": len(runs.drop_duplicates(["experiment", *keys])),
        "problem-method pairs": len(runs.drop_duplicates(["experiment", *keys, "method"])),
        "criteria": len(criteria),
    }
    for what, limit in LIMITS.items():
        if counts[what] > limit:
            raise EmodmError(f"{counts[what]:,} {what} is past the limit of {limit:,}")
