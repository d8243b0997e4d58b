"""By how much a study beats its reference, the design that is in use today."""

import numpy as np

from emodm.study.findings import Findings
from emodm.study.wording import counted


def reference_verdict(found: Findings) -> list[str]:
    """What the reference is, whether it is beaten, and the most that each objective gains."""
    number, row = found.journal.reference, found.reference
    if number is None:
        return []
    if row is None:
        return [f"design {number} has no result yet"]
    if not found.succeeded[row]:
        return [f"design {number} failed: {found.failures[number]}"]
    spec, F = found.spec, found.F_judged
    Y, names = F * found.codec.signs, list(spec.objectives)

    def shown(row: int, column: int) -> str:
        return f"{Y[row, column]:.5g} {spec.units.get(names[column], '')}".rstrip()

    values = ", ".join(f"{name} {shown(row, column)}" for column, name in enumerate(names))
    lines = [f"design {number}: {values}{'' if found.estimates is None else ' (estimates)'}"]
    if broken := [name for name, rows in spec.broken(found.G).items() if rows[row]]:
        lines.append(f"it breaks the limit on {' and '.join(broken)}")
    better = np.flatnonzero(found.feasible & (F[row] >= F).all(axis=1) & (F[row] > F).any(axis=1))
    if not len(better):
        return [*lines, "not beaten: no feasible design is better without a loss in an objective"]
    lines.append(
        f"beaten by {counted(len(better), 'feasible design')}, with no loss in any objective"
    )
    for column, name in enumerate(names):
        best = better[np.lexsort([*F[better].T, F[better, column]])[0]]
        if change := Y[best, column] - Y[row, column]:
            base = Y[row, column]
            share = f"{abs(change / base):.1%}" if base else f"{abs(change):.5g}"
            lines.append(
                f"{name} up to {share} {'lower' if change < 0 else 'higher'}: "
                f"{shown(best, column)} in design {found.ids[best]}"
            )
    return lines
