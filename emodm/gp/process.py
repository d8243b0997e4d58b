"""The posterior of several outputs. The symbols are in `gp`; g is the number of kernels."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from emodm.arrays import Array
from emodm.gp import likelihood, sparse
from emodm.gp.kernel import SALIENT_BANDS, Kernel, harmonics
from emodm.gp.likelihood import Fit, squared_distances
from emodm.gp.warp import Warp

CELLS = 256
"""A variable's harmonics are summed into a table of this many cells: 8 to the shortest wave."""

COLD_STEPS, WARM_STEPS, STEP_ROWS = 8, (2, 6), 1500
"""Newton steps. From a warm start a few keep up with the data: the last number over the rows."""

PriorMeans = Callable[[Tensor], Tensor]
"""Maps designs to the functions that each output may be a blend of, [k, n, any]."""


class GaussianProcess:
    """Fitted to designs U [n, d] and values [n, k], from the hyperparameters `theta` if given.

    `remoteness`, [n] in [0, 1], says how far each row is from where accuracy matters. The fit may
    treat remote rows as noisier. Each output has hyperparameters of its own or, if `shared`, all
    have the same, and each a sparse mean of its own. Hundreds of outputs then cost little more
    than one.
    """

    def __init__(
        self,
        U: Array,
        values: Array,
        remoteness: Array,
        kernel: Kernel,
        theta: Array | None,
        prior_means: PriorMeans | None = None,
        *,
        warp: bool = True,
        shared: bool = False,
    ) -> None:
        self.kernel, tensor = kernel, kernel.tensor
        rows, f = kernel.inputs(tensor(U)), tensor(values.T)
        P = kernel.features(rows)
        self._origin = P[int(remoteness.argmin())]
        self._prior_means, self._shared = prior_means, shared
        self._bands = (trends := self._trends(tensor(U), P)) + kernel.bands(rows)
        self._centre, self._feature_centre = kernel.design(rows).mean(0), P.mean(0)
        self._rows = self._scaled_rows(rows)
        grams = rows.new_empty(len(self._bands), len(U), len(U))
        for band, gram in zip(self._bands, grams, strict=True):
            if band.ndim == 2:
                torch.mm(band, band.T, out=gram)
        self._data = data = likelihood.Data(
            features=P - self._feature_centre,
            distances=squared_distances(self._rows, self._rows),
            grams=grams,
            noises=tensor(np.array([np.ones(len(U)), remoteness**4])),
        )
        mean, covariance = kernel.hyperprior(trends[-1].ndim == 3)
        prior = tensor(mean), tensor(np.linalg.inv(covariance))
        steps = COLD_STEPS if theta is None else int(np.clip(STEP_ROWS // len(U), *WARM_STEPS))
        starts = tensor(np.tile(mean, (1 if shared else len(f), 1)) if theta is None else theta)
        warps = Warp.candidates(f, warp)
        warped, slopes = warps.forward(f[:, None])
        self._sparse: Tensor | None = None
        if shared:
            self._terms = sparse.Terms.around(rows[int(remoteness.argmin())], rows)
            first = steps if theta is None else 0  # A warm theta belongs with sparse means.
            fit = likelihood.fit(data, warped, slopes.sum(2), starts[0], prior, first)
            self._warp = warps.take(fit.warp)
            y = self._warp.forward(f)[0]
            self._fits = [
                self._with_sparse_means(fit, self._offered(tensor(U), rows), y, prior, steps)
            ]
        else:
            self._fits = []
            for j, one in enumerate(
                zip(warped[:, None], slopes.sum(2)[:, None], starts, strict=True)
            ):
                for own, gram in zip(trends, grams, strict=False):
                    if own.ndim == 3:
                        torch.mm(own[j], own[j].T, out=gram)
                self._fits.append(likelihood.fit(data, *one, prior, steps))
            self._warp = warps.take(torch.cat([fit.warp for fit in self._fits]))
        self._warped = self._warp.forward(f)[0]
        self._mean = torch.cat([fit.mean for fit in self._fits])[:, None]
        self._scale = torch.cat([fit.scale for fit in self._fits])[:, None]
        self._alpha = torch.cat([fit.alpha for fit in self._fits])
        thetas = torch.stack([fit.theta for fit in self._fits])
        self.theta: Array = thetas.cpu().numpy()
        self._w, self._w_0, self._a, self._b = likelihood.split(thetas, data)
        self._scaled = data.features * self._w.sqrt()[:, None]
        self._tabulate(len(trends))

    def median(self, U: Tensor) -> Tensor:
        """The posterior median, [n, k], differentiable in U."""
        return self._warp.inverse(self.warped_mean(U).T).T

    @property
    def outputs(self) -> int:
        return len(self._alpha)

    def warped(self, values: Tensor) -> Tensor:
        """Values [n, k] on the scale that the process models, from the least that it has seen."""
        return self._warp.forward(values.T.maximum(self._warp.least))[0].T

    def warped_mean(self, U: Tensor) -> Tensor:
        rows = self.kernel.inputs(U)
        P = self.kernel.features(rows)
        y = _SmoothPart.apply(*self._kernel_inputs(rows, P), self._grouped_alpha)  # type: ignore[no-untyped-call]
        for weights, trend in zip(self._trend_weights, self._trends(U, P), strict=True):
            y = y + (weights @ trend.mT)[:, 0]
        return self._level(U, rows, y + self._additive(rows)).T

    def quantiles(self, U: Tensor, scores: tuple[float, ...], *, noise: bool = False) -> Tensor:
        """The posterior quantiles at these standard normal scores: [scores, n, k]."""
        rows = self.kernel.inputs(U)
        P = self.kernel.features(rows)
        cross = _smooth_kernel(*self._kernel_inputs(rows, P))
        variance = torch.ones_like(cross[..., 0])
        bands = self._trends(U, P) + self.kernel.bands(rows)
        for a, new, old in zip(self._a.T, bands, self._bands, strict=True):
            cross.addcmul_(new @ old.mT, a[:, None, None])
            variance += a[:, None] * new.square().sum(-1)
        for fit, known, left in zip(self._fits, cross, variance, strict=True):
            left -= fit.whiten(known.T).square().sum(0)
        deviation = self._scale * (variance.clamp_min(0) + noise * self._b[:, :1]).sqrt()
        mean = self._level(U, rows, (self._grouped_alpha @ cross.mT).flatten(0, 1))
        return torch.stack([self._warp.inverse(mean + score * deviation).T for score in scores])

    def denoised(self) -> Array:
        """The fitted rows' values, without the noise that all rows share: [n, k]."""
        return self._less(self._b[:, :1] * self._alpha)

    def leave_one_out(self) -> Array:
        """What each fitted row would be predicted to be, were it left out: [n, k]."""
        return self._less(self._alpha / torch.stack([fit.inverse.diagonal() for fit in self._fits]))

    def relevance(self) -> Array:
        """[g, p]: each feature's share of the distance between two typical rows."""
        spread = self._w * self._data.features.square().mean(0)
        total = spread.sum(1, keepdim=True) + self._w_0 * self._rows.square().sum(1).mean()
        return (spread / total.clamp_min(1e-300)).cpu().numpy()

    def inclusion_scores(self, U: Array) -> Array:
        """[g, d]: how fast the likelihood would rise if each variable became a feature."""
        rows = self.kernel.tensor((U - U.mean(axis=0)) / U.std(axis=0).clip(1e-12))
        scores = [likelihood.inclusion_scores(fit, rows) for fit in self._fits]
        return torch.stack(scores).cpu().numpy()

    def _with_sparse_means(
        self, fit: Fit, offered: Tensor, y: Tensor, prior: likelihood.Prior, steps: int
    ) -> Fit:
        """The kernel is fitted to what the means leave, and they are then chosen once more."""
        for each in (steps, 0):
            self._sparse = sparse.select(fit.whiten, offered, y)
            rest = (y - self._sparse @ offered.T)[:, None]
            fit = likelihood.fit(self._data, rest, 0 * rest[..., 0], fit.theta, prior, each)
        return fit

    @property
    def _grouped_alpha(self) -> Tensor:
        """[g, k / g, n]."""
        return self._alpha.unflatten(0, (len(self._fits), -1))  # type: ignore[no-untyped-call, no-any-return]

    def _trends(self, U: Tensor, P: Tensor) -> list[Tensor]:
        """Groups of functions with a variance each: energies, and each output's prior means."""
        if self._prior_means is None or self._shared:
            return self.kernel.energies(P, self._origin)
        average = (means := self._prior_means(U)).mean(2, keepdim=True)
        return [*self.kernel.energies(P, self._origin), average, means - average]

    def _offered(self, U: Tensor, rows: Tensor) -> Tensor:
        """The terms from which sparse means are chosen."""
        if self._prior_means is None:
            return self._terms(rows)
        return torch.cat([self._terms(rows), self._prior_means(U).mean(2).T], dim=1)

    def _level(self, U: Tensor, rows: Tensor, standardised: Tensor) -> Tensor:
        y = self._mean + self._scale * standardised
        return y if self._sparse is None else y + self._sparse @ self._offered(U, rows).T

    def _less(self, residual: Tensor) -> Array:
        return self._warp.inverse(self._warped - self._scale * residual).T.cpu().numpy()

    def _scaled_rows(self, U: Tensor) -> Tensor:
        return (self.kernel.design(U) - self._centre).mul_(self.kernel.d**-0.5)

    def _kernel_inputs(self, U: Tensor, P: Tensor) -> tuple[Tensor, ...]:
        scaled = (P - self._feature_centre) * self._w.sqrt()[:, None]
        return scaled, self._scaled_rows(U), self._scaled, self._rows, self._w_0

    def _tabulate(self, trends: int) -> None:
        """Sum the additive part into a parabola for each variable, and a table for its waves."""
        kernel = self.kernel
        alpha = self._alpha[:, None]
        parts = [alpha @ band * self._a[:, t, None, None] for t, band in enumerate(self._bands)]
        self._trend_weights = parts[:trends]
        common, salient = kernel.per_variable([part[:, 0] for part in parts[trends:]])
        self._line, self._parabola = common[:, 0], common[:, 1]
        edges = kernel.tensor(np.linspace(0, 1, CELLS + 1)[:, None])
        grid = harmonics(edges, SALIENT_BANDS[-1])[..., 0]
        self._tabled, tables = kernel.salient, [grid @ salient]
        if common.shape[1] > 2:
            every = torch.arange(kernel.d, device=kernel.device)
            self._tabled = torch.cat([self._tabled, every])
            tables.append(grid[:, 2 : common.shape[1]] @ common[:, 2:])
        table = torch.cat(tables, dim=2).mT
        self._table, self._rises = table[..., :-1].flatten(1), table.diff().flatten(1)

    def _additive(self, U: Tensor) -> Tensor:
        line, parabola, design = self._line, self._parabola, self.kernel.design(U)
        total = (2 * line - 6 * parabola) @ design.T + 6 * parabola @ design.square().T
        total = total + (parabola - line).sum(1, keepdim=True)
        if not len(self._tabled):
            return total
        place = U[:, self._tabled] * CELLS
        cell = place.detach().floor().clamp(0, CELLS - 1)
        index = cell.long() + CELLS * torch.arange(place.shape[1], device=U.device)
        starts, rises = (
            each.gather(1, index.view(1, -1).expand(len(each), -1)).view(len(each), *index.shape)
            for each in (self._table, self._rises)
        )
        return total + starts.sum(2) + (rises * (place - cell)).sum(2)


def _smooth_kernel(
    scaled: Tensor, rows: Tensor, known_scaled: Tensor, known_rows: Tensor, w_0: Tensor
) -> Tensor:
    distances = squared_distances(scaled, known_scaled)
    return distances.addcmul_(squared_distances(rows, known_rows), w_0[..., None]).add_(1).rsqrt_()


class _SmoothPart(torch.autograd.Function):
    """alpha @ kernel with a hand-written derivative, which saves most of a local search's time."""

    @staticmethod
    def forward(ctx: Any, *inputs: Tensor) -> Tensor:
        ctx.save_for_backward(*inputs)
        ctx.kernel = kernel = _smooth_kernel(*inputs[:-1])
        return (inputs[-1] @ kernel.mT).flatten(0, 1)

    @staticmethod
    def backward(ctx: Any, *upstream: Tensor) -> tuple[Tensor | None, ...]:
        scaled, rows, known_scaled, known_rows, w_0, alpha = ctx.saved_tensors
        pull = ctx.kernel.pow_(3).mul_(upstream[0].unflatten(0, alpha.shape[:2]).mT @ alpha)  # type: ignore[no-untyped-call]
        by_feature = pull @ known_scaled - pull.sum(2, keepdim=True) * scaled
        whole = torch.tensordot(w_0[:, 0], pull, dims=1)
        by_row = torch.addmm(rows * -whole.sum(1, keepdim=True), whole, known_rows)
        return by_feature, by_row, None, None, None, None
