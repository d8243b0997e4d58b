"""The two-loop recursion of L-BFGS, on many problems at once, for arrays and tensors alike."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Rows = TypeVar("Rows", bound=Any)


def dot(a: Rows, b: Rows) -> Rows:
    """Row by row: [n, d] -> [n, 1]. A matrix product is the faster way for long rows."""
    product: Rows = (
        (a[:, None] @ b[..., None])[:, 0] if a.shape[1] > 100 else (a * b).sum(1)[:, None]
    )
    return product


def newton_direction(
    gradient: Rows, pairs: Sequence[tuple[Rows, Rows, Rows]], initial: Callable[[Rows], Rows]
) -> Rows:
    """The estimated inverse Hessian times each row's gradient.

    A pair is a step s, the gradient's change y, and 1 / (s . y), which is 0 to skip it. The oldest
    comes first. `initial` multiplies by the estimate before any pair.
    """
    q, shares = gradient + 0, []
    for s, y, rho in reversed(pairs):
        shares.append(rho * dot(s, q))
        q -= shares[-1] * y
    direction = initial(q)
    for (s, y, rho), share in zip(pairs, reversed(shares), strict=True):
        direction += s * (share - rho * dot(y, direction))
    return direction
