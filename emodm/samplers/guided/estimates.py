"""The sampler's surrogate for other uses: predictions, and results without their noise."""

from dataclasses import dataclass

import numpy as np
import torch

from emodm.arrays import Array, Indices
from emodm.device import computing
from emodm.gp.process import GaussianProcess
from emodm.samplers.guided.fitting import Fitter
from emodm.samplers.guided.normalisation import Normalisation
from emodm.samplers.guided.posterior import GROUP
from emodm.samplers.guided.training_set import FITTED_ROWS, rows_near_front
from emodm.samplers.guided.window import Window
from emodm.space.codec import Codec

FEWEST_VALUES = 3
"""An output with fewer is predicted as NaN."""


@dataclass(frozen=True)
class _Part:
    """The process of those `columns` that are known in the same rows."""

    columns: Indices
    window: Window
    process: GaussianProcess


@dataclass(frozen=True)
class Regression:
    """Gaussian processes of any outputs. Of many designs, they see the last `FITTED_ROWS`."""

    codec: Codec
    outputs: int
    parts: tuple[_Part, ...]

    @staticmethod
    def fit(codec: Codec, X: Array, Y: Array) -> "Regression":
        """Y is [n, outputs], with NaN for what is unknown."""
        patterns, group = np.unique(np.isfinite(Y), axis=1, return_inverse=True)
        parts = []
        for index, known in enumerate(patterns.T):
            rows, columns = np.flatnonzero(known)[-FITTED_ROWS:], np.flatnonzero(group == index)
            if len(rows) >= FEWEST_VALUES:
                with computing():
                    fitted = Fitter(codec).outputs(
                        codec.encode(X[rows]), Y[np.ix_(rows, columns)], np.zeros(len(rows))
                    )
                parts.append(_Part(columns, fitted.window, fitted.process))
        return Regression(codec, Y.shape[1], tuple(parts))

    def quantiles(self, X: Array, deviations: tuple[float, ...]) -> Array:
        """[deviations, n, outputs]: of a new result, noise included, at these normal scores."""
        U, result = self.codec.encode(X), np.full((len(deviations), len(X), self.outputs), np.nan)
        with computing():
            for part in self.parts:
                groups = torch.split(part.process.kernel.tensor(part.window(U)), GROUP)
                values = [part.process.quantiles(each, deviations, noise=True) for each in groups]
                result[..., part.columns] = torch.cat(values, dim=1).numpy()
        return result

    def mean(self, X: Array) -> Array:
        """[n, outputs]: the posterior mean of each warped output, which is the output's median."""
        U, result = self.codec.encode(X), np.full((len(X), self.outputs), np.nan)
        with computing():
            for part in self.parts:
                result[:, part.columns] = _medians(part.process, part.window(U))
        return result


def denoised(codec: Codec, U: Array, Y: Array, normalise: Normalisation) -> Array:
    """The posterior's estimates of the objectives among the outcomes Y."""
    rows, remoteness = rows_near_front(Y, normalise)
    with computing():
        fitted = Fitter(codec).outputs(U[rows], Y[rows, :-1], remoteness)
        estimates = _medians(fitted.process, fitted.window(U))
        estimates[rows] = fitted.process.denoised()
    return estimates


def _medians(process: GaussianProcess, U: Array) -> Array:
    groups = torch.split(process.kernel.tensor(U), GROUP)
    return torch.cat(list(map(process.median, groups))).numpy()
