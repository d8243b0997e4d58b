"""A digest of the package's own code: some modules, and all that they import from it.

It is read from the source and imports nothing. Comments, docstrings and layout do not count, and
neither does the version of Python or the place where the package is installed.
"""

import ast
import hashlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).parents[1]

Cuts = Mapping[str, tuple[str, ...]]
"""For some modules, the modules and packages whose import is not followed."""


class _Module(NamedTuple):
    digest: bytes
    imports: frozenset[str]


def code_digest(roots: Iterable[str], cuts: Cuts, package: Path = PACKAGE) -> str:
    """Hash the closure's modules, and the data files of each package that it enters."""
    total = hashlib.sha256()
    for name, file in sorted(closure(roots, cuts, package).items()):
        total.update(name.encode() + _read(file, package).digest)
        if file.name == "__init__.py":
            total.update(_data_digest(file.parent))
    return total.hexdigest()


def closure(roots: Iterable[str], cuts: Cuts, package: Path = PACKAGE) -> dict[str, Path]:
    """Files by module name, such as `runs.store`. A root that is a package stands for all of it."""
    files, found = _files(package), {}
    waiting = []
    for root in roots:
        if root not in files:
            raise LookupError(f"{package} has no module {root}")
        waiting += [name for name in files if _within(name, [root])]
    while waiting:
        if (name := waiting.pop()) in files and name not in found:
            found[name] = files[name]
            imports = _read(files[name], package).imports
            waiting += [other for other in imports if not _within(other, cuts.get(name, ()))]
            waiting.append(name.rpartition(".")[0])
    return found


def _within(name: str, packages: Iterable[str]) -> bool:
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


@cache
def _files(package: Path) -> dict[str, Path]:
    """The top `__init__` is left out: it only lists the public names."""
    paths = {file.relative_to(package).with_suffix(""): file for file in package.rglob("*.py")}
    names = {".".join(path.parts).removesuffix(".__init__"): file for path, file in paths.items()}
    return {name: file for name, file in names.items() if name != "__init__"}


@cache
def _read(file: Path, package: Path) -> _Module:
    words: list[str] = []
    imports: set[str] = set()

    def spell(node: object) -> None:
        """Like `ast.dump`, but with no empty fields, which newer versions of Python add."""
        if not isinstance(node, ast.AST):
            words.append(ascii(node))
            return
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports.update(_imported(node, file.relative_to(package.parent).parent.parts))
        words.append(type(node).__name__)
        for field in node._fields:
            value = getattr(node, field, None)
            if isinstance(value, list):
                if items := [item for item in value if not _is_inert(item, node)]:
                    words.append(field)
                    for item in items:
                        spell(item)
            elif value is not None and field != "ctx":
                words.append(field)
                spell(value)
        words.append(")")

    spell(ast.parse(file.read_bytes(), file))
    own = {name.partition(".")[2] for name in imports if _within(name, [package.name])}
    return _Module(hashlib.sha256(" ".join(words).encode()).digest(), frozenset(own))


def _is_inert(node: object, parent: ast.AST) -> bool:
    """A docstring, imports for the type checker, or the empty text that pads some f-strings."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.If(test=ast.Name("TYPE_CHECKING"), orelse=[]):
            return True
        case ast.Constant(value=""):
            return isinstance(parent, ast.JoinedStr)
    return False


def _imported(node: ast.Import | ast.ImportFrom, home: tuple[str, ...]) -> Iterator[str]:
    """Each name that may be a module."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
        return
    above = home[: len(home) + 1 - node.level] if node.level else ()
    yield (source := ".".join(filter(None, [*above, node.module])))
    yield from (f"{source}.{alias.name}" for alias in node.names)


@cache
def _data_digest(folder: Path) -> bytes:
    """Templates, reference fronts and the like, in the folder and in those that hold no code."""
    total = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        is_code = path.suffix == ".py" or (path / "__init__.py").exists()
        if not is_code and not path.name.startswith((".", "__")):
            content = _data_digest(path) if path.is_dir() else path.read_bytes()
            total.update(path.name.encode() + hashlib.sha256(content).digest())
    return total.digest()
