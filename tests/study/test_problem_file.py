import pytest


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("range: [2, 12], ", "", "variables.ribs: has no bounds"),
        ("[2, 12]", "[12, 2]", "variables.ribs.range: the bounds are reversed; write [2, 12]"),
        ("[0, 1]", "[0, .inf]", "variables.x.range: both bounds must be finite"),
        ("1e-1", "0", "variables.skin.range: a log scale needs a lower bound above 0"),
        ("ribs:", "skin:", 'line 4: duplicate key "skin"'),
        ("ribs:", "X_1:", "variables.X_1: duplicate name"),
        ("scale:", "scael:", "variables.skin.scael: unknown key 'scael'; did you mean 'scale'?"),
        ("60s", "soon", "simulator.timeout: write a time"),
        ("range: [2, 12]", "min: 2", "variables.ribs.min: unknown key 'min'; choose from size"),
        ("{max: 250}", "250", "constraints.stress: should be a mapping with keys from unit"),
        ("4200", "[1, 2]", "conditions.load: write one finite number or word"),
        ("4200", ".nan", "conditions.load: write one finite number or word"),
        ("command:", "python: model.py:run #", "simulator.python: leave out the .py"),
    ],
)
def test_a_bad_problem_file_is_refused_with_file_key_and_fix(shop, old, new, message):
    shop.edit(old, new)
    assert f"p.yaml: {message}" in shop("check", "p.yaml", fails=True)
