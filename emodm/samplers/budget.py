"""The default budget, and the batch size that follows from a budget. This loads no library."""

DEFAULT_EVALUATIONS, LARGEST_DEFAULT_BATCH = 800, 100
"""The EmoDM paper's budget and population."""

FEWEST_BATCHES = 8
"""As many as the paper's budget has: one for the initial design, and seven that learn."""


def default_batch(evaluations: int) -> int:
    return max(1, min(LARGEST_DEFAULT_BATCH, evaluations // FEWEST_BATCHES))
