"""What a run records about its problem, read from any pymoo Problem."""

from collections.abc import Mapping
from typing import Any

import numpy as np


def name_of(problem: Any) -> str:
    return str(problem.name() if callable(problem.name) else problem.name)


def conditions_of(problem: object) -> dict[str, float | str]:
    """Those that are one number or word. No model learns from the others."""
    conditions = dict(getattr(problem, "conditions", None) or {})
    return {
        name: value
        for name, value in conditions.items()
        if not np.ndim(np.array(value, dtype=object)) and not isinstance(value, Mapping)
    }
