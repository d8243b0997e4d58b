"""Mean, deviation, median and best of every method's runs, with marks against a reference."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from emodm.ranking.criteria import Criterion
from emodm.ranking.samples import Sample
from emodm.ranking.significance import holm, rank_sums, smallest_p


def statistics(
    samples: Sequence[Sample], criteria: Sequence[Criterion], reference: str, alpha: float
) -> pd.DataFrame:
    """A row per criterion, problem and method.

    The four summaries leave undefined scores out, and `undefined` counts them. `mark` says that
    the method is better than the reference (+), worse (-) or not shown to differ (=). It is empty
    where either has a single run.
    """
    cells = [(sample, j) for sample in samples for j in range(len(sample.methods))]
    sizes = np.array([len(sample.runs[j]) for sample, j in cells])
    runs = pd.DataFrame(np.vstack([sample.runs[j] for sample, j in cells]))
    by_cell = runs.groupby(np.repeat(np.arange(len(cells)), sizes))
    names = {"case": [s.problem for s, _ in cells], "method": [s.methods[j] for s, j in cells]}
    tables = []
    for c, criterion in enumerate(criteria):
        column = by_cell[c]
        summary = {
            "criterion": criterion.name,
            "runs": sizes,
            "undefined": sizes - column.count(),
            "mean": column.mean(),
            "std": column.std(),
            "median": column.median(),
            "best": column.max() if criterion.maximize else column.min(),
        }
        tables.append(pd.DataFrame(names | summary).join(_tests(cells, c, reference, alpha)))
    return pd.concat(tables, ignore_index=True).fillna({"mark": ""})


def too_few_runs(sample: Sample, reference: str, alpha: float) -> bool:
    """Whether even samples that do not overlap could not be called different."""
    others = [j for j in range(len(sample.methods)) if _testable(sample, j, reference)]
    if not others:
        return False
    n = len(sample.runs[sample.methods.index(reference)])
    most = max(len(sample.runs[j]) for j in others)
    return len(others) * smallest_p(n, most) >= alpha


def _testable(sample: Sample, j: int, reference: str) -> bool:
    if reference not in sample.methods or sample.methods[j] == reference:
        return False
    return min(len(sample.runs[j]), len(sample.runs[sample.methods.index(reference)])) > 1


def _tests(
    cells: Sequence[tuple[Sample, int]], c: int, reference: str, alpha: float
) -> pd.DataFrame:
    """Test criterion c. Holm's family is the methods of one problem."""
    tested = {i: (s, j) for i, (s, j) in enumerate(cells) if _testable(s, j, reference)}
    pairs = [(s.costs[j], s.costs[s.methods.index(reference)]) for s, j in tested.values()]
    p, lower = rank_sums([(own[:, c], theirs[:, c]) for own, theirs in pairs])
    adjusted = p.copy()
    for family in pd.Series(p).groupby([s.problem for s, _ in tested.values()]).indices.values():
        adjusted[family] = holm(p[family])
    mark = np.where(adjusted >= alpha, "=", np.where(lower > 0.5, "+", "-"))
    return pd.DataFrame({"p": p, "p_holm": adjusted, "mark": mark}, index=list(tested))
