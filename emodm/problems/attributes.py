"""What a run records about its problem, read from any pymoo Problem."""

import logging
from typing import Any

from emodm.errors import EmodmError
from emodm.space.conditions import Condition, as_condition, as_conditions

logger = logging.getLogger(__name__)


def name_of(problem: Any) -> str:
    return str(problem.name() if callable(problem.name) else problem.name)


def conditions_of(problem: object, stated: object = None) -> dict[str, Condition]:
    """The problem's attribute `conditions`, and over them those that are `stated` in a call.

    A problem may keep anything there for its own use, so what is no condition is only left out.
    """
    found, own = {}, getattr(problem, "conditions", {})
    for name, value in own.items() if hasattr(own, "items") else ():
        try:
            found[str(name)] = as_condition(f"problem.conditions[{name!r}]", value)
        except EmodmError as error:
            logger.warning("%s. It is left out, and no model learns from it", error)
    return found | as_conditions(stated)
