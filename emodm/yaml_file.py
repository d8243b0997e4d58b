"""Reading a YAML file into a pydantic model, with errors that name the file, key and fix."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from itertools import chain
from math import inf
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from emodm.errors import EmodmError, unknown
from emodm.text import read_text

Schema = TypeVar("Schema", bound=BaseModel)

MAX_MEGABYTES = 2
"""Room for 20,000 variables that are declared one by one."""

MAX_VALUES = 300_000
"""With aliases written out. Those 20,000 variables have about 200,000 keys and values."""

SHOWN_ERRORS = 10


def load_yaml(path: str | Path, check: Callable[[Node], None] | None = None) -> dict[str, Any]:
    """The mapping in a YAML 1.2 file, where `1e-3` is a number and `no` is text.

    `check` sees the values as they were spelt, and may refuse them.
    """
    text = read_text(path, MAX_MEGABYTES).replace("\N{NO-BREAK SPACE}", " ")
    try:
        yaml = YAML(typ="safe", pure=True)
        if (document := yaml.compose(text)) and _size(document, {}) > MAX_VALUES:
            raise EmodmError(
                f"{path}: with its aliases written out, it is past the limit of {MAX_VALUES:,} "
                "values; repeat less through `*name`, and never inside `&name` itself"
            )
        if document and check:
            check(document)
        data = yaml.constructor.construct_document(document) if document else None
    except EmodmError:
        raise
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1
        raise EmodmError(f"{path}: line {line}: {_syntax_problem(error)}") from None
    except (YAMLError, RecursionError, TypeError, ValueError) as error:
        raise EmodmError(f"{path}: not valid YAML: {error}") from None
    if not isinstance(data, dict):
        found = "it is empty" if data is None else f"it holds a {type(data).__name__}"
        raise EmodmError(f"{path}: expected lines of `key: value`, but {found}")
    return data


def validate(model: type[Schema], data: Any, source: str | Path) -> Schema:
    """Check `data` against `model`. Letter case in the model's own keys does not matter."""
    data = deepcopy(data)
    while True:
        try:
            return model.model_validate(data)
        except ValidationError as error:
            errors = error.errors()
        strays = [details for details in errors if details["type"] == "extra_forbidden"]
        if not sum(_mend_case(model, data, details["loc"]) for details in strays):
            break
    # A misspelt key is also a missing one, and the spelling is the news.
    errors = [e for e in errors if not (strays and e["type"] == "missing")]
    lines = dict.fromkeys(f"{source}: {_explain(model, data, details)}" for details in errors)
    raise EmodmError("\n".join(list(lines)[:SHOWN_ERRORS]))


def _size(node: Node, known: dict[int, float]) -> float:
    """The values under a node, as often as aliases repeat them. Long text counts as several."""
    if isinstance(node, ScalarNode):
        return 1.0 + len(node.value) // 100
    if id(node) not in known:
        known[id(node)] = inf  # which a node that holds itself will find
        parts = chain(*node.value) if isinstance(node, MappingNode) else node.value
        known[id(node)] = 1 + sum(_size(part, known) for part in parts)
    return known[id(node)]


def _syntax_problem(error: MarkedYAMLError) -> str:
    problem = str(error.problem)
    if isinstance(error, DuplicateKeyError):
        return f"{problem.split(' with value')[0].removeprefix('found ')}; rename or remove one"
    if "'\\t'" in problem:
        return "YAML does not allow tabs; indent with spaces"
    return (
        f"not valid YAML: {problem}; check the indentation and brackets, put a space after each "
        "colon, and quote any text that starts with {"
    )


def _explain(model: type[BaseModel], data: Any, details: ErrorDetails) -> str:
    kind, location = details["type"], details["loc"]
    keys, _ = _follow(data, location)
    if kind == "extra_forbidden":
        problem = unknown("key", location[-1], _keys_at(model, location[:-1]))
    elif kind == "missing":
        keys, problem = [*keys, location[-1]], "missing; add it"
    elif kind == "value_error":
        problem = str(details["ctx"]["error"])
    elif details["input"] is None:
        problem = "has no value; give one, or remove the key"
    else:
        problem = f"{_expected(model, details)}; found {details['input']!r:.60}"
    return f"{'.'.join(map(str, keys))}: {problem}" if keys else problem


def _expected(model: type[BaseModel], details: ErrorDetails) -> str:
    if details["type"] == "model_type":
        return f"should be a mapping with keys from {', '.join(_keys_at(model, details['loc']))}"
    if details["type"] == "dict_type":
        return "should be lines of `name: ...`, with no dash before them"
    return details["msg"].removeprefix("Input ")


def _mend_case(model: type[BaseModel], data: Any, location: Sequence[int | str]) -> bool:
    _, holder = _follow(data, location[:-1])
    typed, key = location[-1], str(location[-1]).lower()
    if not isinstance(holder, dict) or typed not in holder or key in holder:
        return False
    if known := key in _keys_at(model, location[:-1]):
        holder[key] = holder.pop(typed)
    return known


def _follow(data: Any, location: Sequence[int | str]) -> tuple[list[int | str], Any]:
    """The steps that exist in the data (pydantic adds the names of types), and their end."""
    keys = []
    for step in location:
        steps = range(len(data)) if isinstance(data, list) else data
        if isinstance(data, dict | list) and step in steps:
            keys.append(step)
            data = data[step]  # type: ignore[index]
    return keys, data


def _keys_at(model: type[BaseModel], location: Sequence[int | str]) -> list[str]:
    models, in_mapping = [model], False
    for step in location:
        fields = [m.model_fields[str(step)] for m in models if step in m.model_fields]
        if in_mapping:
            in_mapping = False
        elif fields:
            models = [inner for field in fields for inner in _models_in(field.annotation)]
            in_mapping = get_origin(fields[0].annotation) is dict
    return [field.alias or name for m in models for name, field in m.model_fields.items()]


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
