"""How numbers and names are written in a comparison's tables."""

from collections.abc import Sequence
from math import isfinite

from emodm.ranking.comparison import Comparison
from emodm.ranking.criteria import SCALED, Criterion
from emodm.ranking.samples import key_labels

MISSING = "n/a"


def scientific(value: float) -> str:
    """The papers' form: 6.88e-1."""
    if not isfinite(value):
        return MISSING
    mantissa, exponent = f"{value:.2e}".split("e")
    return f"{mantissa}e{int(exponent):+d}"


def percent(share: float) -> str:
    return f"{share:.0%}"


def count(value: float) -> str:
    return f"{value:,.0f}" if isfinite(value) else MISSING


def between(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def case_labels(comparison: Comparison) -> tuple[list[str], dict[str, list[str]]]:
    """The headers of the columns that name a problem, and each problem's cells under them."""
    cases = comparison.rows.drop_duplicates("case").set_index("case")
    labels = key_labels(cases, comparison.keys).loc[list(comparison.problems)]
    header = ["Problem" if name == "problem" else name for name in labels.columns]
    return header, dict(zip(labels.index, labels.to_numpy().tolist(), strict=True))


def column_order(comparison: Comparison) -> list[str]:
    """The methods in their config's order, or with the reference last as in the EmoDM paper."""
    if comparison.order:
        return [method for method in comparison.order if method in comparison.methods]
    return sorted(comparison.methods, key=lambda method: method == comparison.reference)


def defined(criteria: Sequence[Criterion]) -> str:
    """Name the definition of each criterion and the units of the objectives, for a caption."""
    known = [criterion for criterion in criteria if criterion.definition]
    scaled = {criterion.name.endswith(SCALED) for criterion in known}
    parts = [f"{criterion.title}: {criterion.definition}." for criterion in known]
    if True in scaled:
        parts.append("Scaled: each objective is divided by its range on the reference front.")
    elif scaled:
        parts.append("Objectives are in their own units.")
    return " ".join(parts)


def directions(criteria: Sequence[Criterion]) -> str:
    higher = [criterion.title for criterion in criteria if criterion.maximize]
    if len(higher) == len(criteria):
        return "Higher is better."
    return f"Lower is better{', except for ' if higher else ''}{', '.join(higher)}."


def weighting(comparison: Comparison) -> str:
    """The criteria and their weights, and the form of the two that have rival definitions."""
    criteria = comparison.weighted
    total = sum(criterion.weight for criterion in criteria)
    if len({criterion.weight for criterion in criteria}) == 1:
        text = f"Equal weights on {', '.join(criterion.title for criterion in criteria)}."
    else:
        text = f"Weights: {', '.join(f'{c.title} {c.weight / total:.2g}' for c in criteria)}."
    return f"{text} {defined([c for c in criteria if c.name.startswith(('gd', 'spacing'))])}"
