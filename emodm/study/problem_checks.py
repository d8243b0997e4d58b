"""What a problem is refused for when it is read. A study that holds such a one still opens."""

import re
from collections.abc import Iterator

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from emodm.errors import EmodmError
from emodm.study.problem_file import ProblemSpec

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_SERIAL = r"[+-]?0[\dxob].*|\d+E\d+"
"""007, 0x1F and 12E3 are numbers to YAML, and lose their spelling."""

_VERSION = r"[1-9]\d*\.\d*[1-9]0+|\d+(_\d{1,2})+"
"""So do 1.10 and 12_3, which matters in a choice. 0.50 and 2.0 are plain numbers."""


def require_workable(spec: ProblemSpec, source: str) -> None:
    """Refuse a problem that would spend its budget in vain, or that no table could hold."""
    for key, text in _texts(spec):
        if _CONTROL.search(text):
            raise EmodmError(f"{source}: {key}: {text!r} holds a control character; remove it")
    for name, constraint in spec.constraints.items():
        if constraint.min == constraint.max:
            raise EmodmError(
                f"{source}: constraints.{name}: `min` equals `max`, and a search never hits one "
                "exact value; set them a tolerance apart. If it is a sum of variables, write it "
                "under `input_constraints`, as in 'a + b + c == 1'"
            )
    try:
        spec.codec.require_designs()
    except EmodmError as error:
        raise EmodmError(f"{source}: {error}") from None


def refuse_lost_spellings(document: Node, source: str) -> None:
    """Refuse a choice or condition that may be a part number, and would be read as a number."""
    for name, variable in _entries(_entries(document).get("variables")).items():
        if isinstance(choices := _entries(variable).get("choices"), SequenceNode):
            for choice in choices.value:
                _refuse(choice, f"{_SERIAL}|{_VERSION}", f"{source}: variables.{name}.choices")
    for name, value in _entries(_entries(document).get("conditions")).items():
        _refuse(value, _SERIAL, f"{source}: conditions.{name}")


def _refuse(node: Node, pattern: str, place: str) -> None:
    numeric = isinstance(node, ScalarNode) and str(node.tag).endswith((":int", ":float"))
    if numeric and re.fullmatch(pattern, node.value):
        raise EmodmError(
            f"{place}: {node.value} would be read as a number, and lose its spelling. If it is a "
            f"name, quote it: '{node.value}'. If it is a number, write it in its shortest form"
        )


def _entries(node: Node | None) -> dict[str, Node]:
    pairs = node.value if isinstance(node, MappingNode) else ()
    return {key.value.lower(): value for key, value in pairs if isinstance(key, ScalarNode)}


def _texts(spec: ProblemSpec) -> Iterator[tuple[str, str]]:
    for section in "variables", "objectives", "constraints":
        for name, entry in getattr(spec, section).items():
            yield section, name
            yield f"{section}.{name}.unit", entry.unit
            for choice in getattr(entry, "choices", None) or ():
                yield f"{section}.{name}.choices", str(choice)
