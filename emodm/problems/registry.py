"""The built-in problems by name. Nothing heavy is imported until one is built."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from inspect import signature
from typing import TYPE_CHECKING, Any

from emodm.errors import EmodmError, require_whole, unknown
from emodm.problems.factories import load_factory

if TYPE_CHECKING:
    from pymoo.core.problem import Problem

LIMITS: dict[str, tuple[int, int | None]] = {
    "n_var": (1, 100_000),
    "n_obj": (2, 15),
    "k": (1, 100_000),
    "instance": (0, None),
    "twin_seed": (0, None),
}


@dataclass(frozen=True)
class _Entry:
    """Where a problem's class is, the options it takes, and any leading arguments."""

    module: str
    builder: str
    options: tuple[str, ...] = ()
    arguments: tuple[int, ...] = ()


_OPTIONS = (*LIMITS, "size", "twin")
_SIZES, _FAMILY = ("n_var", "n_obj"), ("n_var", "instance")
_SMOOTH, _AWKWARD = ("beam", "servo", "battery", "portfolio"), ("milling", "dispatch")
_RE = ("re21", "re22", "re23", "re24", "re31", "re32", "re33", "re34", "re37", "re41")
_SIMULATORS = {
    ("instance",): ("Airfoil", "OpAmp"),
    ("size", "instance"): ("PowerFlow", "Water", "WindFarm", "Truss", "Plate", "Rover"),
}
_ENTRIES = {
    **{f"zdt{i}": _Entry("classic", f"ZDT{i}", ("n_var",)) for i in range(1, 7)},
    **{f"dtlz{i}": _Entry("classic", f"DTLZ{i}", _SIZES) for i in range(1, 8)},
    **{f"wfg{i}": _Entry("wfg", f"WFG{i}", (*_SIZES, "k")) for i in range(1, 10)},
    **{f"lsmop{i}": _Entry("lsmop", "LSMOP", _SIZES, (i,)) for i in range(1, 10)},
    "kursawe": _Entry("classic", "Kursawe"),
    **{name: _Entry("families.smooth", name.title(), _FAMILY) for name in _SMOOTH},
    **{name: _Entry("families.awkward", name.title(), _FAMILY) for name in _AWKWARD},
    "battery_week": _Entry("families.smooth", "BatteryWeek", _FAMILY),
    **{name: _Entry("real_world", name.upper()) for name in (*_RE, "cre21", "cre22", "cre31")},
    **{
        name.lower(): _Entry(f"simulators.{name.lower()}", name, options)
        for options, names in _SIMULATORS.items()
        for name in names
    },
    "plate_two_loads": _Entry("simulators.plate", "TwoLoadPlate", ("instance",)),
}

PROBLEMS = tuple(_ENTRIES)
FAMILIES = (*_SMOOTH, *_AWKWARD, "battery_week")
SIMULATORS = {
    name.lower(): ("small", "large") if "size" in options else ("small",)
    for options, names in _SIMULATORS.items()
    for name in names
}
"""The suite of problems on real simulators, with their sizes. They have instances too."""

ALL_SIMULATORS = SIMULATORS | {"plate": ("small", "large", "huge"), "plate_two_loads": ("large",)}
"""With those that lie outside the suite. The first size is the default."""


def get_problem(
    name: str,
    n_var: int | None = None,
    n_obj: int | None = None,
    *,
    k: int | None = None,
    instance: int | None = None,
    size: object = None,
    twin: str | None = None,
    twin_seed: int | None = None,
    **others: object,
) -> Problem:
    """Build a built-in problem, or call a `module:factory` with the options that are given.

    `k` is WFG's number of position variables. `instance` picks a member of a family or of a
    simulator, whose `size` is "small", "large" or, for the plate, "huge". `twin` is "mirrored" or
    "scrambled"; `twin_seed` picks the scramble.
    """
    given = {"n_var": n_var, "n_obj": n_obj, "k": k, "instance": instance, "twin_seed": twin_seed}
    options: dict[str, Any] = {
        key: require_whole(f"{name}: {key}", value, *LIMITS[key])
        for key, value in given.items()
        if value is not None
    }
    if size is not None:
        options["size"] = size
    seed = options.pop("twin_seed", 0)
    if seed and twin != "scrambled":
        raise EmodmError(f"{name}: twin_seed needs twin='scrambled'")
    if ":" in str(name):
        problem = _from_factory(name, {**options, **others})
    elif str(name).endswith((".yaml", ".yml")):
        raise EmodmError(f"{name}: a problem file is read by `emodm.load_problem`")
    elif others:
        raise EmodmError(f"{name}: {unknown('option', next(iter(others)), _OPTIONS)}")
    else:
        problem = _built_in(str(name).lower(), options)
    if twin is None:
        return problem
    from emodm.problems.twins import Twin

    return Twin(problem, twin, seed)


def _built_in(name: str, options: dict[str, Any]) -> Problem:
    if (entry := _ENTRIES.get(name)) is None:
        raise EmodmError(unknown("problem", name, PROBLEMS))
    if sizes := ALL_SIMULATORS.get(name):
        if (size := str(options.pop("size", sizes[0])).lower()) not in sizes:
            raise EmodmError(f"{name}: {unknown('size', size, sizes)}")
        options |= {"size": size} if "size" in entry.options else {}
    taken = {key: value for key, value in options.items() if key in entry.options}
    try:
        builder = getattr(import_module(f"emodm.problems.{entry.module}"), entry.builder)
        problem = builder(*entry.arguments, **taken)
    except EmodmError as error:
        raise EmodmError(f"{name}: {error}") from None
    except ModuleNotFoundError as error:
        raise EmodmError(
            f"{name} needs {error.name}: in emodm's folder, run `pip install '.[simulators]'`"
        ) from None
    if sizes:
        problem.label = f"{name}-{size}-{options.get('instance', 0)}"
    for key, value in options.items():
        if key not in taken and key not in _SIZES:
            raise EmodmError(f"{name} takes no {key}; leave it out")
        if key not in taken and value != (fixed := getattr(problem, key)):
            raise EmodmError(f"{name}: {key} is always {fixed}, not {value}; leave it out")
    if "n_var" in entry.options and problem.n_var < problem.n_obj:
        raise EmodmError(f"{name}: n_var must be at least {problem.n_obj}, not {problem.n_var}")
    return problem


def _from_factory(spec: str, options: dict[str, object]) -> Problem:
    from pymoo.core.problem import Problem

    factory = load_factory(spec)
    try:
        signature(factory).bind(**options)
    except TypeError as error:
        given = options or "no options"
        raise EmodmError(f"{spec} cannot be called with {given}: {error}") from None
    if not isinstance(problem := factory(**options), Problem):
        raise EmodmError(f"{spec} must return a pymoo Problem, not {type(problem).__name__}")
    return problem
