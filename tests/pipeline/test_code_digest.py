"""What the digest of the source notices, on a small package of the test's own."""

import pytest

from emodm.pipeline.code_digest import code_digest

PACKAGE = {
    "__init__.py": "",
    "stage.py": (
        "from typing import TYPE_CHECKING\n"
        "from toy import limits\n"
        "if TYPE_CHECKING:\n    from toy.unrelated import Name\n"
        "def run(x):\n    from toy.maths.costs import cost\n    return f'{cost(x):>{x}} µm'\n"
    ),
    "limits.py": "import toy.choice\nPENALTY = 5.0\n",
    "choice.py": "A = 1\n",
    "unrelated.py": "Name = str\n",
    "maths/__init__.py": "",
    "maths/costs.py": "from .deep import B\ndef cost(x):\n    x += B\n    return x\n",
    "maths/deep.py": "B = 1\n",
    "maths/data/front.csv": "0,1\n",
}


@pytest.fixture
def digest(tmp_path_factory):
    def of(changes, cuts=None):
        package = tmp_path_factory.mktemp("installed") / "toy"
        for name, text in (PACKAGE | changes).items():
            (package / name).parent.mkdir(parents=True, exist_ok=True)
            (package / name).write_text(text, encoding="utf-8")
        return code_digest(["stage"], cuts or {}, package)

    return of


@pytest.mark.parametrize(
    "changes",
    [
        {"limits.py": "import toy.choice\nPENALTY = 5.000001\n"},
        {"limits.py": "import toy.choice\nPENALTY = 5\n"},
        {"choice.py": "A = 2\n"},
        {"maths/deep.py": "B = -1\n"},
        {"maths/__init__.py": "import random\nrandom.seed(1)\n"},
        {"maths/data/front.csv": "0,2\n"},
    ],
)
def test_any_edit_that_the_stage_can_reach_changes_it(digest, changes):
    assert digest(changes) != digest({})


def test_indentation_that_changes_the_meaning_counts(digest):
    inside, after = ({"choice.py": f"if A:\n    A = 1\n{gap}B = 2\n"} for gap in ("    ", ""))
    assert digest(inside) != digest(after)


@pytest.mark.parametrize(
    "changes",
    [
        {"limits.py": '"""Limits."""\n\nimport toy.choice  # why\nPENALTY = (\n5.00)\n"Tuned."'},
        {"limits.py": PACKAGE["limits.py"].replace("\n", "\r\n")},
        {"unrelated.py": "Name = int\n"},
        {"workflow/Snakefile": "rule all:"},
        {"maths/__pycache__/costs.pyc": "compiled", "maths/.DS_Store": "icons"},
    ],
)
def test_prose_layout_other_code_and_the_kind_of_installation_do_not(digest, changes):
    assert digest(changes) == digest({})


def test_a_cut_import_is_not_followed(digest):
    cuts = {"limits": ("choice",)}
    assert digest({"choice.py": "A = 2\n"}, cuts) == digest({}, cuts)


def test_every_version_of_python_gives_the_same(digest):
    """CI runs this on the oldest and the newest Python."""
    assert digest({})[:12] == "1d5efe9f2c0e"
