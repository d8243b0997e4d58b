"""The mutual information of variables with objectives (Eq. 11), normalised to [0, 1].

Each column is cut into bins of equal frequency, so only the order of its values matters: neither
units nor outliers do. Leading axes, such as the steps of a run, are computed together.
"""

from collections.abc import Iterator

import numpy as np

from emodm.arrays import Array, Mask

MOST_BINS = 10
"""Time grows with the square of the bins, and more than this no longer reorders the variables."""


def mutual_information(U: Array, F: Array, bins: int | None = None) -> Array:
    """Normalised MI of finite U [..., n, d] with finite F [..., n, m], as [..., m, d].

    It is I(x; y) over the mean of the entropies H(x) and H(y): 1 where each determines the other,
    and 0 for a constant. By default there are about n ** (1/3) bins, which is 5 for 100 designs.
    """
    *leading, n, d = U.shape
    m = F.shape[-1]
    if n < 2:
        return np.zeros((*leading, m, d))
    bins = bins or min(max(round(n ** (1 / 3)), 2), MOST_BINS)

    bin_of_objective = np.sum(list(_above_each_cut(F, bins)), axis=0).swapaxes(-1, -2)
    members = bin_of_objective[..., None, :] == np.arange(bins)[:, None]  # [..., m, bins, n]
    sizes = members.sum(axis=-1)
    counter = members.reshape(*leading, m * bins, n).astype(np.float32)

    # The entropy of counts c that sum to n is the sum of -c/n log(c/n): look the terms up.
    share = np.arange(n + 1) / n
    term = -share * np.log(share, out=np.zeros(n + 1), where=share > 0)
    joint, of_variable = np.zeros((*leading, m, d)), np.zeros((*leading, 1, d))
    remaining = sizes[..., None]
    for above in [*_above_each_cut(U, bins), None]:
        beyond = np.zeros(1, dtype=np.intp)
        if above is not None:
            counts = counter @ above.astype(np.float32)
            beyond = counts.astype(np.intp).reshape(*leading, m, bins, d)
        cells, remaining = remaining - beyond, beyond  # one bin of x against every bin of y
        joint += term[cells].sum(axis=-2)
        of_variable += term[cells[..., :1, :, :].sum(axis=-2)]

    apart = of_variable + term[sizes].sum(axis=-1, keepdims=True)
    normalised = np.divide(2 * (apart - joint), apart, out=np.zeros_like(joint), where=apart > 0)
    return np.asarray(normalised.clip(0.0, 1.0))


def _above_each_cut(values: Array, bins: int) -> Iterator[Mask]:
    """For each border between bins, which of the values [..., n, columns] lie above it.

    Equal values stay together: they all go to the bin of their middle rank.
    """
    n = values.shape[-2]
    ordered = np.sort(values, axis=-2)
    for border in range(1, bins):
        rank = min(int(border * n / bins), n - 1)
        cut = ordered[..., rank : rank + 1, :]
        beyond, reaching = values > cut, values >= cut
        twice_middle_rank = 2 * n - _count(beyond) - _count(reaching)
        yield beyond | (reaching & (twice_middle_rank >= 2 * border * n / bins))


def _count(mask: Mask) -> Array:
    # Summing bytes in the narrowest type that holds n is several times faster than summing bools.
    narrowest = np.min_scalar_type(mask.shape[-2])
    return np.asarray(mask.view(np.uint8).sum(axis=-2, dtype=narrowest, keepdims=True), dtype=float)
