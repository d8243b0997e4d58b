"""Users' own code, named as `module:function`."""

import importlib
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from emodm.errors import EmodmError, unknown


def load_factory(spec: str) -> Callable[..., Any]:
    """Import the function or class that `spec` names. The working folder is searched too."""
    factory_source(spec)
    module_name, _, name = spec.partition(":")
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise EmodmError(f"{spec}: importing {module_name} raised {error!r}") from error
    if not callable(factory := getattr(module, name, None)):
        offered = [key for key, value in vars(module).items() if callable(value)]
        raise EmodmError(f"{spec}: {unknown('function', name, offered)}")
    return factory  # type: ignore[no-any-return]


def factory_source(spec: str) -> Path:
    """The file that holds the factory, found without running it."""
    module_name, _, name = spec.partition(":")
    if not all(part.isidentifier() for part in (*module_name.split("."), name)):
        raise EmodmError(f"{spec!r} is not of the form module:function, such as wing:make_problem")
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    importlib.invalidate_caches()
    try:
        found = find_spec(module_name)
    except (ImportError, ValueError):
        found = None
    if found is None or found.origin is None:
        is_file_name = module_name.endswith(".py")
        hint = "leave out the .py" if is_file_name else f"install it or put it in {folder}"
        raise EmodmError(f"{spec}: there is no module {module_name!r}; {hint}")
    return Path(found.origin)
