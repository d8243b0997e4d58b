"""Expressing a study's designs in the columns of an amended problem."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from emodm.arrays import Array
from emodm.errors import EmodmError, unknown
from emodm.numerals import typed_number
from emodm.study.design_tables import choice_index
from emodm.study.journal import Journal
from emodm.study.problem_fields import Label, choice_key
from emodm.study.problem_file import ProblemSpec


def recoded(
    journal: Journal, new: ProblemSpec, was: Mapping[str, Any]
) -> tuple[Array, dict[str, list[Label]]]:
    """X of every design, and the choices that some hold but the problem no longer has.

    A new variable has the value that `was` gives, or else that of the condition which it replaces.
    """
    old, before = journal.known, journal.designs(range(1, len(journal) + 1))
    for name in was.keys() - new.variables.keys():
        fresh = [other for other in new.variables if other not in old.variables]
        raise EmodmError(f"--was: {unknown('new variable', name, fresh)}")
    X, former = np.empty((len(journal), new.codec.n_var)), dict[str, list[Label]]()
    for name, variable in new.variables.items() if len(journal) else ():
        if name in old.variables and variable.ordered and old.variables[name].ordered:
            X[:, new.codec.slices[name]] = before[:, old.codec.slices[name]]
            continue
        if name in old.variables:
            block = before[:, old.codec.slices[name]]
            distinct, places = np.unique(block, return_inverse=True)
            labels = old.variables[name].declared(distinct.tolist())
            places = places.reshape(block.shape)
        else:
            labels = _old_value(name, new, {**old.conditions, **was})
            places = np.arange(len(labels))
        values, lost = _values(name, labels, new)
        X[:, new.codec.slices[name]] = values[places]
        former |= {name: lost} if lost else {}
    return X, former


def _old_value(name: str, new: ProblemSpec, known: Mapping[str, Any]) -> list[Label]:
    """One value for all the variable's cells, or one for each."""
    if name not in known:
        raise EmodmError(
            f"variables.{name} is new, so say which value it had in the results so far: "
            f"`--was {name}=VALUE`"
        )
    spec = new.variables[name]
    variable, labels = spec.variable(name), []
    for label in np.array(known[name], dtype=object).flat:
        label = label.item() if isinstance(label, np.generic) else label
        if spec.ordered and isinstance(label, str) and typed_number(label) is not None:
            label = typed_number(label)
        elif spec.choices and not spec.ordered:
            if (index := choice_index(label, variable)) is None or np.isnan(index):
                raise EmodmError(f"{name}: {unknown('choice', label, variable.choices)}")
            label = spec.choices[int(index)]
        labels.append(label)
    if len(labels) not in (1, variable.width):
        raise EmodmError(f"{name} had {len(labels)} values; give one, or all {variable.width}")
    return labels


def _values(name: str, labels: list[Label], new: ProblemSpec) -> tuple[Array, list[Label]]:
    """What X holds for each label, and the labels that are no longer choices."""
    variable = new.variables[name]
    if variable.ordered:
        for label in labels:
            if type(label) not in (int, float) or not np.isfinite(label):
                raise EmodmError(
                    f"variables.{name} takes numbers, but in the results so far it is {label!r}; "
                    "give a number, or keep that as one of its choices"
                )
        return np.array(labels, dtype=float), []
    index = {choice_key(choice): i for i, choice in enumerate(variable.choices or ())}
    lost = [label for label in labels if choice_key(label) not in index]
    index |= {choice_key(label): len(index) + i for i, label in enumerate(lost)}
    return np.array([index[choice_key(label)] for label in labels], dtype=float), lost
