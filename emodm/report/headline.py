"""A comparison in one sentence: the winner, its lead, and whether that is significant."""

import numpy as np

from emodm.ranking.comparison import Comparison
from emodm.ranking.samples import gather
from emodm.ranking.statistics import statistics, too_few_runs
from emodm.text import listed


def headline(comparison: Comparison) -> str:
    overall = comparison.overall
    if overall is None:
        return "No problem has every method, so there is no overall winner."
    if len(overall.methods) == 1:
        return f"{overall.methods[0]} is the only method."
    if len(first := overall.first("topsis")) > 1:
        return f"There is a tie for first place: {listed(first)}."
    winner, second = (overall.methods[j] for j in overall.topsis.order[:2])
    others = overall.first("vikor")
    rule = "" if winner in others else f" by TOPSIS (VIKOR prefers {listed(others)})"
    return f"{winner} ranks first{rule}, ahead of {second}: {_lead(comparison, winner, second)}."


def _lead(comparison: Comparison, winner: str, second: str) -> str:
    """On the heaviest criterion, with the tables' own test, but with the winner as reference."""
    criterion = max(comparison.weighted, key=lambda c: (c.weight, c.name.startswith("igd")))
    every = gather(comparison.rows, [criterion])
    samples = [sample for sample in every if len(sample.methods) == len(comparison.methods)]
    pair = [samples[0].methods.index(method) for method in (winner, second)]
    own, theirs = np.array([sample.mean_costs[pair, 0] for sample in samples]).T
    scored = np.array([all(np.isfinite(s.runs[j]).all() for j in pair) for s in samples])
    problems = f"{len(samples)} problem{'s' * (len(samples) > 1)}"
    lead = f"its mean {criterion.title} is better on {(own < theirs).sum()} of {problems}"
    if (sized := scored & (theirs != 0)).any():
        gain = np.median((theirs - own)[sized] / np.abs(theirs[sized]))
        lead += f" ({abs(gain):.1%} {'better' if gain >= 0 else 'worse'} at the median)"
    alpha = comparison.settings.alpha
    tests = statistics(samples, [criterion], winner, alpha)
    marks = tests.loc[tests["method"] == second, "mark"].tolist()
    if not any(
        m and not too_few_runs(s, winner, alpha) for m, s in zip(marks, samples, strict=True)
    ):
        return f"{lead}, and there are too few runs to tell whether that is significant"
    against = f", but significantly worse on {marks.count('+')}" * ("+" in marks)
    return f"{lead}, and significantly better on {marks.count('-') or 'none'}{against}"
