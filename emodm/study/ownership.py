"""Making sure that the rows of a table are the designs that their ids name."""

import numpy as np
import pandas as pd

from emodm.arrays import Array, Indices, Mask
from emodm.errors import EmodmError
from emodm.space.codec import Codec
from emodm.study.edits import significant_digits
from emodm.study.journal import Journal
from emodm.tables import source_of

SAME_DESIGN, TWIN_COLUMNS = 1e-5, 20
"""A row holds another id's design if its first variables match that design to five digits."""

MOST_FOREIGN = 0.25
"""The share of rows that may be wholly edited. Studies share the probes, so the first sheets of
two, once rounded, differ in only a third of their rows."""

TYPED_ROWS, TYPED_DIGITS = 2, 3
"""So few rows of such short numbers may have been typed by a person, whatever their share."""

TYPED_REACH = 0.1
"""The share of its range by which a person moves a value to one that can be built."""

FOREIGN_CHOICES = 1 / 3
"""With no continuous variable, two designs agree in up to half of their values by chance. A row is
foreign if it differs in more than this share."""


def confirm_ids(told: Array, altered: Mask, codec: Codec) -> bool:
    """Whether the rows hold enough of their designs for a slip of the ids to show."""
    given = np.isfinite(told) & ~codec.fixed
    if (given & ~codec.discrete).any(axis=1).all():
        return bool((given & ~codec.discrete & ~altered).any())
    return bool((given | codec.fixed).all() and not altered.any())


def require_ids(journal: Journal, index: pd.Index) -> None:
    """Refuse an index with no name, if it may count rows from 0 and have lost the first ones.

    Such an index never reaches the newest id, nor the number of designs that are outstanding.
    """
    if index.name is not None or not len(index) or (len(journal) in index and 0 not in index):
        return
    pending = journal.pending
    lone = len(index) == 1 and not isinstance(index, pd.RangeIndex)
    if not (index.isin(pending).all() and (lone or index.min() > len(pending))):
        raise EmodmError(
            "the results need their ids: keep the index that `ask` returned. "
            "If this index does hold ids, say so with `.rename_axis('id')`"
        )


def require_own_designs(
    table: pd.DataFrame, ids: Indices, told: Array, stored: Array, altered: Mask, codec: Codec
) -> None:
    """Refuse rows whose ids have slipped, or come from another study, where they would pass."""
    given = np.isfinite(told) & ~codec.fixed
    if continuous := (telling := given & ~codec.discrete).any():
        foreign = np.flatnonzero(telling.any(axis=1) & (altered | ~telling).all(axis=1))
    else:
        telling = given
        least = np.maximum(1, FOREIGN_CHOICES * given.sum(axis=1))
        foreign = np.flatnonzero((altered & given).sum(axis=1) > least)
    problem = ""
    for row in foreign.tolist() if continuous else ():
        columns = np.flatnonzero(telling[row])[:TWIN_COLUMNS]
        alike = np.isclose(stored[:, columns], told[row, columns], rtol=SAME_DESIGN, atol=0)
        if (twins := alike.all(axis=1) & (ids != ids[row])).any():
            twin = ids[twins.argmax()]
            problem = f"row {table.index[row]} has id {ids[row]}, but the design of id {twin}"
            break
    many = not problem and len(foreign) > MOST_FOREIGN * len(ids)
    if many and not (continuous and _typed(told, stored, telling, foreign, codec)):
        problem = f"{len(foreign)} of {len(ids)} rows are not the designs that were proposed"
    if problem:
        raise EmodmError(
            f"{source_of(table)}: {problem}. Were the ids sorted apart from their rows, or is it "
            "another study's file? If these designs were simulated, pass `--all-edited`."
        )


def _typed(told: Array, stored: Array, telling: Mask, rows: Indices, codec: Codec) -> bool:
    """Whether a person retyped `rows`, as opposed to a spreadsheet rounding another study's."""
    digits = significant_digits(np.where(telling, told, 0.0))
    if digits[rows].max() > TYPED_DIGITS:
        return False
    if digits.max() > TYPED_DIGITS:  # The other rows show that the sheet was not rounded.
        return len(rows) <= TYPED_ROWS or bool(telling.any(axis=0).sum() == 1)
    near = np.abs(told - stored) <= TYPED_REACH * (codec.upper - codec.lower)
    return bool((near | ~telling)[rows].all())
