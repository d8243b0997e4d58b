"""The default budget, and the batch size that follows from a budget. This loads no library."""

import logging

logger = logging.getLogger(__name__)

DEFAULT_EVALUATIONS, LARGEST_DEFAULT_BATCH = 800, 100
"""The EmoDM paper's budget and population."""

FEWEST_BATCHES = 8
"""As many as the paper's budget has: one for the initial design, and seven that learn."""

LEAST_DEFAULT_POPULATION = 4
"""Differential evolution draws three other members for each."""

LEAST_GUIDED_SHARE = 0.25
"""A run with less of its budget after the first batch is little better than random search."""


def default_batch(evaluations: int) -> int:
    return max(1, min(LARGEST_DEFAULT_BATCH, evaluations // FEWEST_BATCHES))


def default_population(evaluations: int) -> int:
    return max(default_batch(evaluations), LEAST_DEFAULT_POPULATION)


def warn_of_blind_batch(evaluations: int, batch: int, name: str = "batch") -> None:
    """Say so if the first batch, which no result can guide, takes all or most of the budget."""
    guided = max(evaluations - batch, 0)
    if guided < LEAST_GUIDED_SHARE * evaluations and batch > default_batch(evaluations):
        logger.warning(
            "with a %s of %d and a budget of %d, %s of the designs can learn from a result, "
            "so the search is blind; leave the %s out, which gives %d",
            name,
            batch,
            evaluations,
            f"only {guided}" if guided else "none",
            name,
            default_batch(evaluations),
        )
