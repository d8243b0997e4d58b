"""The names of the built-in algorithms, importable without pymoo."""

from importlib.util import find_spec

DEFAULT_TEACHER = "decomposed"

BLIND_CONTROLS = ("random", "diagonal")
NEEDS_HISTORY = ("warm_nsga2", "reduced_basis_pca", "reduced_basis_cosine")
NEEDS_OPTUNA = ("optuna_tpe", "optuna_gp", "optuna_nsga2")
BAYESIAN = ("trust_region", "qlognehvi")

EXTRAS = {**dict.fromkeys(NEEDS_OPTUNA, "Optuna"), "qlognehvi": "BoTorch"}
"""The library that an algorithm needs. Its module and emodm's extra are that in lower case."""

ALGORITHMS = (
    DEFAULT_TEACHER,
    *("nsga2", "moead", "smsemoa", "spea2", "paes", "omopso", "smpso", "ansga2", "lmocso"),
    *BLIND_CONTROLS,
    *NEEDS_HISTORY,
    *NEEDS_OPTUNA,
    *BAYESIAN,
)


def missing_library(name: str) -> str:
    """What to install before that algorithm can run, if anything."""
    if name not in EXTRAS or find_spec(EXTRAS[name].lower()):
        return ""
    return f"{name} needs {EXTRAS[name]}: pip install {EXTRAS[name].lower()}"
