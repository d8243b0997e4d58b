"""The check on a seed that a user gives."""

from emodm.errors import require_whole


def require_seed(seed: object) -> None:
    require_whole("seed", seed, 0, 2**63 - 1)
