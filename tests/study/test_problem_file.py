import json

import numpy as np
import pandas as pd
import pytest

from emodm import EmodmError, Study
from emodm.study.problem_file import read_problem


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
        ("4200", "[1, a]", "conditions.load: a list takes finite numbers"),
        ("4200", ".nan", "conditions.load: write one finite number or word"),
        ("[al, ti]", "[007, ti]", "variables.material.choices: 007 would be read as a number"),
        ("[al, ti]", "[1.1, 1.10]", "variables.material.choices: 1.10 would be read as a number"),
        ("[al, ti]", "[0x1F, 2]", "variables.material.choices: 0x1F would be read as a number"),
        ("4200", "0042", "conditions.load: 0042 would be read as a number"),
        ("[al, ti]", '["a\\x01", b]', "variables.material.choices: 'a\\x01' holds a control"),
        ("{max: 250}", "{min: 1, max: 1}", "constraints.stress: `min` equals `max`"),
        ("size: 3", "size: [3, 2, 1]", "variables.x.size: write a count, or [rows, columns]"),
        ("size: 3", "size: [400, 400]", "variables.x.size: is past the limit"),
        ("type: integer", "step: 11", "variables.ribs.step: is wider than the range"),
        ("type: integer", "type: integer, step: 0.5", "variables.ribs.step: an integer needs"),
        ("seed: 1", "input_constraints: [skin + ribs >= 23]", "no design within"),
        ("seed: 1", "input_constraints: [skin * ribs <= 9]", "input"),
        ("command:", "python: model.py:run #", "simulator.python: leave out the .py"),
    ],
)
def test_a_bad_problem_file_is_refused_with_file_key_and_fix(shop, old, new, message):
    shop.edit(old, new)
    assert f"p.yaml: {message}" in shop("check", "p.yaml", fails=True)


def test_choices_keep_their_declared_types_on_every_route(shop, plain):
    choices = {"gauge": [0.50, 2.5], "n": [8, 2], "ribbed": [True, False], "part": ["007", "1.10"]}
    study = plain(variables={name: {"choices": values} for name, values in choices.items()})
    batch = study.ask(16)
    for name in "b.csv", "b.xlsx":
        shop("ask", "s", "--pending", "-o", name)
        assert "Left blank: 16" in shop("tell", "s", name)
    study.tell(batch.assign(f=batch.index, g=-batch.index))
    for table in batch, study.front(), study.evaluations():
        assert {name: set(table[name]) for name in choices} == {
            n: set(v) for n, v in choices.items()
        }
        assert [table[name].dtype.kind for name in choices] == ["f", "i", "b", "O"]
    assert list(map(type, study.pick().design.values())) == [float, int, bool, str]


def test_plain_numbers_and_quoted_part_numbers_are_taken(shop):
    shop.edit("[al, ti]", "[0.50, 2.0, 1e-3, 10, '007', '1.10']")
    choices = Study("s", "p.yaml").journal().spec.variables["material"].choices
    assert choices == (0.5, 2.0, 0.001, 10, "007", "1.10")


def test_no_proposal_leaves_its_steps_or_breaks_an_input_constraint(plain):
    share = {"range": (0, 1)}
    study = plain(
        variables={"a": share, "b": share, "c": share, "width": {"range": [1, 10], "step": 0.5}}
        | {"cap": {"choices": np.array([4.7, 1.0, 2.2])}},
        input_constraints=["width + 2 * cap <= 14", "a + b + c == 1"],
        budget={"evaluations": 24, "batch": 8},
    )
    for _ in range(3):
        d = study.ask()
        study.tell(d.assign(f=d.a - d.width * d.cap, g=d.b + d.width))
    d = study.evaluations()
    np.testing.assert_allclose(d.a + d.b + d.c, np.ones(24))
    assert (d.width + 2 * d.cap).max() <= 14
    assert (set(d.width % 0.5), set(d.cap)) == ({0}, {1.0, 2.2, 4.7})
    assert study.status().feasible == 24


def test_a_grids_columns_go_row_by_row(shop, plain):
    study = plain(variables={"d": {"size": [2, 3], "range": [0, 9]}})
    study.add({"d": [[0, 1, 2], [3, 4, 5]], "f": 1, "g": 1})
    assert study.front().loc[1, "d_0":"d_5"].tolist() == [0, 1, 2, 3, 4, 5]
    assert json.dumps(study.pick().design) == '{"d": [[0.0, 1.0, 2.0], [3.0, 4.0, 5.0]]}'
    with pytest.raises(EmodmError, match="should have size"):
        study.add({"d": [[0, 1], [2, 3], [4, 5]]})


def test_a_dict_is_the_same_problem_as_its_file(shop, plain):
    batch = plain().ask(3)
    shop.write("q.yaml", Study("s").journal().spec.model_dump(exclude_defaults=True))
    pd.testing.assert_frame_equal(Study("t", "q.yaml").ask(3), batch)
    with pytest.raises(EmodmError, match=r"problem: variables\.x\.range: the bounds are reversed"):
        plain("u", variables={"x": {"range": [1, 0]}})


def test_a_band_is_two_limits_that_belong_to_one_output():
    spec = read_problem(
        {
            "variables": {"x": {"range": [0, 1]}},
            "objectives": {"mass": {"goal": "minimize"}},
            "constraints": {"gain": {"min": 3}, "mass": {"min": 8, "max": 10}},
        }
    )
    _, G = spec.minimised(np.array([[7.0, 3.0], [9.0, 2.0], [11.0, 5.0]]))
    assert spec.codec.constraints == ("gain", "mass (min)", "mass (max)")
    assert G.tolist() == [[0, 1, -3], [1, -1, -1], [-2, -3, 1]]
    broken = {name: rows.tolist() for name, rows in spec.broken(G).items()}
    assert broken == {"gain": [False, True, False], "mass": [True, False, True]}
