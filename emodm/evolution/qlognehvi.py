"""BoTorch's qLogNEHVI, as a peer. It needs the `botorch` extra."""

import warnings
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np
import torch
from botorch.acquisition.multi_objective.logei import qLogNoisyExpectedHypervolumeImprovement
from botorch.acquisition.multi_objective.objective import IdentityMCMultiOutputObjective
from botorch.exceptions.errors import ModelFittingError
from botorch.fit import fit_gpytorch_mll
from botorch.models import SingleTaskGP
from botorch.optim.optimize import optimize_acqf
from botorch.sampling.normal import SobolQMCNormalSampler
from botorch.utils.multi_objective.hypervolume import infer_reference_point
from gpytorch.mlls import ExactMarginalLogLikelihood
from pymoo.core.problem import Problem

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.evolution.bayesian import BayesianSearch
from emodm.runs.fronts import front_rows


@dataclass(frozen=True)
class Effort:
    """The defaults are those of BoTorch's tutorial on constrained multi-objective optimisation."""

    samples: int = 128
    restarts: int = 10
    raw_samples: int = 512
    iterations: int = 200
    fit_iterations: int = 15_000  # SciPy's own limit
    separate_constraints: int = 10
    """With more constraints than this, one process models the largest: each costs a process."""


class QLogNEHVI(BayesianSearch):
    """Fills a batch one design at a time, against a reference point inferred from the front."""

    def __init__(self, pop_size: int = 100, effort: Effort | None = None) -> None:
        super().__init__(pop_size)
        self.effort = effort or Effort()

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        if problem.n_obj < 2:
            raise EmodmError("qlognehvi needs at least two objectives; try trust_region")
        super()._setup(problem)

    def _acquire(self, n: int) -> Array:
        effort, d = self.effort, self.problem.n_var
        with torch.random.fork_rng(devices=[]), warnings.catch_warnings(action="ignore"):
            torch.default_generator.manual_seed(int(self.random_state.integers(2**31)))
            chosen, _ = optimize_acqf(
                self._acquisition(),
                bounds=torch.as_tensor(np.array([np.zeros(d), np.ones(d)])),
                q=n,
                num_restarts=effort.restarts,
                raw_samples=effort.raw_samples,
                options={"maxiter": effort.iterations, "sample_around_best": True},
                sequential=True,
                retry_on_optimization_warning=False,
            )
        return np.asarray(chosen.detach().numpy())

    def _acquisition(self) -> Any:
        seen, m, G = self.seen, self.problem.n_obj, self.seen.G
        if G.shape[1] > self.effort.separate_constraints:
            G = G.max(axis=1, keepdims=True)
        U, Y = torch.as_tensor(seen.U), torch.as_tensor(np.hstack([-seen.F, G]))
        model = SingleTaskGP(U, Y)
        try:
            fit_gpytorch_mll(
                ExactMarginalLogLikelihood(model.likelihood, model),
                optimizer_kwargs={"options": {"maxiter": self.effort.fit_iterations}},
            )
        except ModelFittingError:
            model.eval()  # It keeps the modes of its priors.
        feasible = seen.violation == 0
        F = seen.F[feasible] if feasible.sum() > 1 else seen.F
        return qLogNoisyExpectedHypervolumeImprovement(
            model,
            ref_point=infer_reference_point(torch.as_tensor(-F[front_rows(F)])),
            X_baseline=U,
            sampler=SobolQMCNormalSampler(torch.Size([self.effort.samples])),
            objective=IdentityMCMultiOutputObjective(list(range(m))),
            constraints=[itemgetter((..., j)) for j in range(m, Y.shape[1])] or None,
            prune_baseline=True,
        )
