import pytest


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("[2, 12]", "[2, 14]", "variables.ribs.range: was [2, 12], is now [2, 14]"),
        ("4200", "5000", "conditions.load: was 4200, is now 5000"),
        ("goal: maximize", "goal: minimize", "objectives.stiffness.goal"),
        ("{home}", "{home} --fine", "--same-simulator"),
    ],
)
def test_a_changed_problem_is_refused_with_the_difference(shop, study, results, old, new, shown):
    study.tell(results)
    shop.edit(old, new)
    assert shown in shop("solve", "p.yaml", "s", fails=True)
