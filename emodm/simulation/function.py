"""A Python function as a simulator's command, so that its crash or hang fails one design only."""

import json
import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any


def call(home: str, name: str, source: str, target: str) -> None:
    """Give the design in `source` to `module:function`, and write its answer to `target`."""
    sys.path.insert(0, home)
    found = resolve_name(name)(json.loads(Path(source).read_bytes()))
    Path(target).write_text(as_json(found))


def as_json(found: Any) -> str:
    """What a function returned: a dict, or the like of one, such as a pandas Series."""
    if not hasattr(found, "keys"):
        kind = type(found).__name__
        raise TypeError(f"the function must return a dict of outputs by name, not a {kind}")
    return json.dumps(dict(found), default=_plain, skipkeys=True)


def _plain(value: Any) -> object:
    """Arrays and their scalars become numbers and lists. Other extras need only be readable."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return float(value) if hasattr(value, "__float__") else repr(value)


if __name__ == "__main__":
    call(*sys.argv[1:])
