"""How a study's front has grown, and how the designs from its history fared."""

from dataclasses import dataclass

import moocore
import numpy as np

from emodm.arrays import Array, Indices, Mask, unit_box
from emodm.indicators import hypervolume
from emodm.runs.fronts import front_rows, succeeded
from emodm.study.wording import counted

MOST_MARKS = 16
"""A study of more batches than this shows its progress at evenly spaced counts."""

REFERENCE = 1.1
"""Hypervolume reaches this far beyond the worst point of the fronts that are compared."""

LEVELLED_OFF = 0.01
"""The last batches improved the front if they added this share of hypervolume."""

RECENT_SHARE = 0.2
"""The last batches are the fewest that hold this share of all evaluations."""

FEWEST_RECENT = 5
"""Where every other design would improve the front, so many all fail to do so one time in 32."""

FEWEST_COMPARED = 5
"""Designs on either side, below which a share of comparisons says nothing."""


@dataclass(frozen=True)
class Mark:
    """The front at the end of a batch, and how many designs that batch put on it."""

    batch: int
    evaluations: int
    failed: int
    front: int
    added: int
    hypervolume: float


def marks(F: Array, G: Array, batch: Indices) -> list[Mark]:
    batches = np.unique(batch)
    if len(batches) > MOST_MARKS:
        batches = np.unique(batch[np.arange(1, MOST_MARKS + 1) * len(batch) // MOST_MARKS - 1])
    fronts, counts, front, start = [], [], np.empty(0, dtype=int), 0
    for last in batches.tolist():
        end = int(np.searchsorted(batch, last, side="right"))
        front = np.concatenate([front, np.arange(start, end)])
        front = front[front_rows(F[front], G[front])]
        failed = int((~succeeded(F[start:end], G[start:end])).sum())
        counts.append((last, end, failed, len(front), int((front >= start).sum())))
        fronts.append(F[front])
        start = end
    return [Mark(*c, volume) for c, volume in zip(counts, _volumes(fronts), strict=True)]


def _volumes(fronts: list[Array]) -> list[float]:
    """The share of one box that each front dominates. The box spans all the fronts."""
    if not sum(map(len, fronts)):
        return [0.0] * len(fronts)
    points = np.vstack(fronts)
    corner = np.ones(points.shape[1])
    return [hypervolume(unit_box(front, points) / REFERENCE, corner) for front in fronts]


def recent_gain(F: Array, G: Array, batch: Indices, guided: Mask) -> tuple[bool | None, str]:
    """Compare the last two fronts on their own scale, which a poor start would swamp.

    Blind designs say nothing of what guided ones will do, so those alone can have levelled off.
    """
    after = F[front_rows(F, G)]
    if not len(after):
        return None, "no feasible design yet" if len(F) else "no results yet"
    if not guided.any():
        return None, "too early to say: no design has been guided by results yet"
    start = max(batch[int(len(batch) * (1 - RECENT_SHARE))], batch[guided][0])
    if guided.sum() >= FEWEST_RECENT:
        start = min(start, batch[guided][-FEWEST_RECENT])
    if not (earlier := batch < start).any():
        return None, "too early to say"
    last = f"the last {counted(int((~earlier).sum()), 'evaluation')}"
    before = F[front_rows(F[earlier], G[earlier])]
    if not len(before):
        return True, f"still improving: {last} found the first feasible designs"
    if F.shape[1] == 1:  # A box around two numbers says nothing of how far apart they are.
        blind = F[succeeded(F, G) & ~guided]
        span = np.median(np.abs((blind if len(blind) > 1 else F[succeeded(F, G)]) - after))
        fall = float((before - after).item())
        gain = fall / max(float(span), fall) if fall > 0 else 0.0
        measured = f"{last} gained {gain:.1%} of the way from a typical blind design to the best"
    else:
        old, new = _volumes([before, after])
        gain = new / old - 1
        growth = f"enlarged the front by {gain:.1%}" if gain <= 1 else "more than doubled the front"
        measured = f"{last} {growth}"
    if gain >= LEVELLED_OFF:
        return True, f"still improving: {measured}"
    if guided[~earlier].sum() < FEWEST_RECENT:
        return None, f"too early to say: {measured}"
    return False, f"levelled off: {measured}"


def history_wins(
    F: Array, G: Array, batch: Indices, from_history: Mask
) -> tuple[float | None, str]:
    """How often a design from the history outranks another of the batches that they open.

    That is all that one study can measure. What it would have found with no history is unknown.
    """
    enough = np.minimum(from_history.cumsum(), (~from_history).cumsum()) >= FEWEST_COMPARED
    if not enough.any():
        return None, f"{counted(int(from_history.sum()), 'result')} so far from its own designs"
    opening = batch <= batch[enough.argmax()]
    ranks, own = _ranks(F[opening], G[opening]), from_history[opening]
    ours, theirs = ranks[own], np.sort(ranks[~own])
    beaten_by = (np.searchsorted(theirs, ours) + np.searchsorted(theirs, ours, "right")) / 2
    wins = float(1 - beaten_by.mean() / len(theirs))
    return wins, (
        f"its first {len(ours)} designs won {wins:.0%} of comparisons with {len(theirs)} others; "
        "its effect on the front is not measured"
    )


def _ranks(F: Array, G: Array) -> Array:
    """Lower is better: Pareto rank if feasible, then by violation, and failures last."""
    violation = np.where(succeeded(F, G), G.clip(min=0).sum(axis=1), np.inf)
    ranks = len(F) + np.unique(violation, return_inverse=True)[1].astype(float)
    if (feasible := violation == 0).any():
        points = F[feasible]
        ranks[feasible] = moocore.pareto_rank(np.hstack([points, points[:, :1]]))
    return np.asarray(ranks)
