"""Whether the winner depends on the choice between the default criteria and the paper's five."""

from collections.abc import Mapping, Sequence
from itertools import compress

from emodm.arrays import Array
from emodm.ranking.criteria import BLIND_TO_COVERAGE, PAPER_CRITERIA, Criterion, indicator_of
from emodm.ranking.mcdm import topsis
from emodm.text import listed

OVERALL = ""


def disagreement(
    criteria: Sequence[Criterion],
    costs: Mapping[str, tuple[Sequence[str], Array]],
    winners: Mapping[str, Sequence[str]],
) -> str | None:
    """Say where TOPSIS has another winner on the other set of criteria.

    `costs` has the methods and their matrix over all `criteria`, by problem or under `OVERALL`.
    """
    if len(other := _other_criteria(criteria)) == 0:
        return None
    differing = []
    for case, (methods, matrix) in costs.items():
        first = list(compress(methods, topsis(matrix[:, other]).ranks == 1))
        if not {*first} & {*winners[case]}:
            where = "overall" if case == OVERALL or len(costs) == 1 else f"on {case}"
            differing.append(f"{first[0]} {where}, in place of {winners[case][0]}")
    if not differing:
        return None
    return (
        f"The indicators disagree. On {', '.join(criteria[i].title for i in other)}, TOPSIS puts "
        f"first: {listed(differing, 3)}. GD, spacing and MPFE favour a tight cluster, however "
        "little of the front it covers."
    )


def _other_criteria(criteria: Sequence[Criterion]) -> list[int]:
    """Those of coverage if the ranking weighs one that is blind to it, and else the paper's."""
    found = {indicator_of(c.name): i for i, c in reversed(list(enumerate(criteria)))}
    if any(c.weight and indicator_of(c.name) in BLIND_TO_COVERAGE for c in criteria):
        wanted: Sequence[str] = "igd_plus" if "igd_plus" in found else "igd", "hypervolume"
    else:
        wanted = PAPER_CRITERIA if BLIND_TO_COVERAGE & {*PAPER_CRITERIA} & {*found} else ()
    return [found[name] for name in wanted if name in found]
