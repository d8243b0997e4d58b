"""The README's picture: python benchmarks/quality/picture.py

For each reported plate, the optimum beside designs from the first batch.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from plan import REPEATS, History
from plates import solved
from trials import model

import emodm

PICTURE = Path(__file__).parents[2] / "docs" / "plates.png"
VOLUME = 3
"""Which of the solved volumes is shown."""


def generated(size: str, instance: int, mass: float) -> np.ndarray:
    """The stiffest design of the first batch that is no heavier."""
    plate = emodm.get_problem("plate", size=size, instance=instance)
    learned = model(History("solved", "plate"))
    run = emodm.minimize(plate, model=learned, evaluations=100, batch=100, progress=False)
    return run.X[np.where(run.F[:, 0] <= mass, run.F[:, 1], np.inf).argmin()].reshape(plate.grid)


def main() -> None:
    figure, axes = plt.subplots(len(REPEATS), 3, figsize=(9, 4.9), layout="constrained")
    for row, instance in zip(axes, REPEATS, strict=True):
        truth = solved("plate", "large", instance)
        mass = truth.objectives[VOLUME, 0]
        designs = (generated(size, instance, mass) for size in ("large", "huge"))
        for ax, design in zip(row, (truth.designs[VOLUME].reshape(40, 20), *designs), strict=True):
            ax.imshow(design.T, cmap="gray_r", origin="lower", vmin=0, vmax=1)
            ax.set(xticks=[], yticks=[])
    titles = ("Optimality criteria", "Generated, 800 cells", "Generated, and enlarged to 5000")
    for ax, title in zip(axes[0], titles, strict=True):
        ax.set_title(title)
    figure.savefig(PICTURE, dpi=100)


if __name__ == "__main__":
    main()
