"""What a run records about its problem, read from any pymoo Problem."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from emodm.errors import EmodmError


def name_of(problem: Any) -> str:
    return str(problem.name() if callable(problem.name) else problem.name)


def conditions_of(problem: object) -> dict[str, float | str]:
    conditions = dict(getattr(problem, "conditions", None) or {})
    for name, value in conditions.items():
        if np.ndim(np.array(value, dtype=object)) or isinstance(value, Mapping):
            raise EmodmError(
                f"the problem's condition {name} must be one number or word, not a "
                f"{type(value).__name__}; give each value a name of its own, or leave it out"
            )
    return conditions
