import pytest

from emodm.errors import EmodmError
from emodm.yaml_file import load_yaml


def nested(first, form):
    lines = [f"a{i + 1}: &a{i + 1} {form.format(', '.join([f'*a{i}'] * 9))}" for i in range(12)]
    return "\n".join([f"a0: &a0 {first}", *lines])


@pytest.mark.parametrize(
    "text",
    [nested("[x]", "[{}]"), nested("{x: 1}", "{{<<: [{}]}}"), "a: &a [*a]"],
    ids=["lists", "merges", "itself"],
)
def test_aliases_that_multiply_are_refused_before_they_are_written_out(tmp_path, text):
    (tmp_path / "p.yaml").write_text(text)
    with pytest.raises(EmodmError, match=r"p\.yaml: with its aliases written out"):
        load_yaml(tmp_path / "p.yaml")


def test_aliases_and_merges_repeat_a_value(tmp_path):
    (tmp_path / "p.yaml").write_text("a: &a {x: 1e-3, y: no}\nb: {<<: *a, z: 010}\nc: *a")
    shared = {"x": 0.001, "y": "no"}
    assert load_yaml(tmp_path / "p.yaml") == {"a": shared, "b": shared | {"z": 10}, "c": shared}
