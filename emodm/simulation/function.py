"""A Python function as a simulator's command, so that its crash or hang fails one design only."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name


def call(home: str, name: str, source: str, target: str) -> None:
    """Give the design in `source` to `module:function`, and write its answer to `target`."""
    sys.path.insert(0, home)
    found = resolve_name(name)(json.loads(Path(source).read_bytes()))
    if not isinstance(found, Mapping):
        sys.exit(f"{name} must return a dict of outputs by name, not a {type(found).__name__}")
    Path(target).write_text(json.dumps(dict(found), default=_plain))


def _plain(value: object) -> object:
    """Arrays and their scalars become numbers and lists. Other extras need only be readable."""
    return value.tolist() if hasattr(value, "tolist") else repr(value)


if __name__ == "__main__":
    call(*sys.argv[1:])
