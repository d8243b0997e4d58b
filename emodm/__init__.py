"""Multi-objective optimisation by diffusion, for problems where every evaluation is costly.

Each public name is imported when first used, so that importing the package loads no library.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "EmoDM",
    "EmodmError",
    "GuidedSettings",
    "Model",
    "PaperSettings",
    "Run",
    "Study",
    "TrainSettings",
    "evolve",
    "get_problem",
    "import_run",
    "indicators",
    "load_model",
    "load_problem",
    "load_run",
    "minimize",
    "ranking",
    "save_run",
    "train",
]

# OptunaSampler is not in __all__, so that `from emodm import *` needs no Optuna.
_HOMES = {
    "EmoDM": "optimise.pymoo_adapter",
    "EmodmError": "errors",
    "GuidedSettings": "samplers.guided.settings",
    "Model": "samplers.model",
    "OptunaSampler": "optimise.optuna_adapter",
    "PaperSettings": "samplers.paper.settings",
    "Run": "runs.run",
    "Study": "study.study",
    "TrainSettings": "samplers.settings",
    "evolve": "optimise.evolve",
    "get_problem": "problems.registry",
    "import_run": "study.imports",
    "load_problem": "optimise.file_problem",
    "load_model": "samplers.model",
    "load_run": "runs.store",
    "minimize": "optimise.minimize",
    "save_run": "runs.store",
    "train": "study.training",
}

if TYPE_CHECKING:
    from emodm import indicators, ranking
    from emodm.errors import EmodmError
    from emodm.optimise.evolve import evolve
    from emodm.optimise.file_problem import load_problem
    from emodm.optimise.minimize import minimize
    from emodm.optimise.optuna_adapter import OptunaSampler as OptunaSampler
    from emodm.optimise.pymoo_adapter import EmoDM
    from emodm.problems.registry import get_problem
    from emodm.runs.run import Run
    from emodm.runs.store import load_run, save_run
    from emodm.samplers.guided.settings import GuidedSettings
    from emodm.samplers.model import Model, load_model
    from emodm.samplers.paper.settings import PaperSettings
    from emodm.samplers.settings import TrainSettings
    from emodm.study.imports import import_run
    from emodm.study.study import Study
    from emodm.study.training import train

    __version__: str
else:

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            return getattr(import_module(f"emodm.{_HOMES[name]}"), name)
        if name in __all__:
            return import_module(f"emodm.{name}")
        if name == "__version__":
            return import_module("importlib.metadata").version("emodm")
        raise AttributeError(f"module 'emodm' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
