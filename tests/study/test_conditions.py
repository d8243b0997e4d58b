"""Conditions with many values, from the problem file to the simulator, the tables and history."""

import json
import runpy
import shutil
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import emodm
from emodm import EmodmError, Study
from emodm.space.conditions import per_problem, per_variable
from emodm.study.past_runs import open_run
from emodm.study.problem_file import read_problem
from emodm.study.proposing import _seed

PRICES = [40.5, -3.25, 1200.0]
PROBLEM = {
    "variables": {"power": {"size": 3, "range": [-1, 1], "given": "price"}},
    "objectives": {"cost": {"goal": "minimize"}, "wear": {"goal": "minimize"}},
    "conditions": {"price": {"file": "prices.csv", "column": "eur"}, "loss": 0.1},
    "budget": {"evaluations": 40, "batch": 4},
}
DESIGN = {"power": [0.5, 0, -0.5], "cost": 1.0, "wear": 2.0}


def write_prices(prices, name="prices.csv"):
    pd.DataFrame({"hour": range(len(prices)), "eur": prices}).to_csv(name, index=False)


@pytest.fixture
def week(shop):
    write_prices(PRICES)
    shop.write("week.yaml", PROBLEM)
    return Study("s", "week.yaml")


def with_price(price, **power):
    variables = {"power": PROBLEM["variables"]["power"] | power}
    return PROBLEM | {"variables": variables, "conditions": {"price": price}}


@pytest.mark.parametrize(
    "text",
    [
        "eur\n40.5\n-3.25\n1200\n",
        "EUR\r\n40,5\r\n-3,25\r\n1200\r\n",
        "eur\n40.500\n-3.250\n1200.000\n",
        'Day-ahead prices\n\nTime;Eur [EUR/MWh]\n00:00;40,50\n\n01:00;-3,25\n02:00;"1.200,00"\n',
        "time,eur\nMon,40.5\nTue,-3.25\nWed,1200\nTotal,1237.25\nSource: the exchange\n",
        "eur\tload\n40.5\t1\n-3.25\t2\n1200\t3\n\t4\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_values(shop, text):
    Path("prices.csv").write_bytes(text.encode())
    assert read_problem(PROBLEM).conditions["price"] == PRICES


def test_a_workbook_is_found_beside_its_problem_file_and_several_columns_give_rows(shop):
    Path("site").mkdir()
    pd.DataFrame({"Price": PRICES, "b": [1, 2, 3]}).to_excel("site/data.xlsx", index=False)
    conditions = {
        "price": {"File": "data.xlsx"},
        "both": {"file": "data.xlsx", "column": ["b", "price"]},
    }
    shop.write("site/p.yaml", PROBLEM | {"conditions": conditions})
    found = read_problem("site/p.yaml").conditions
    assert found == {"price": PRICES, "both": [[1, 40.5], [2, -3.25], [3, 1200]]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hour,euro\n0,1\n", "conditions.price: prices.csv: unknown column 'eur'; did you mean"),
        ("40.5\n-3.25\n1200\n", "has no header"),
        ("hour,eur\n0,1\n1,\n2,3\n", "row 3, eur: has no finite number"),
        ("hour,eur\n0,1\n1,cheap\n2,3\n", "row 3, eur: 'cheap' is not a number"),
        ("hour,eur\n", "eur has no values"),
        ("eur\n1\n2\n", "power.given: price has 2 values, and power has 3 values"),
    ],
)
def test_a_faulty_file_is_refused_with_its_place(shop, text, message):
    Path("prices.csv").write_text(text)
    with pytest.raises(EmodmError, match=message):
        read_problem(PROBLEM)


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (with_price([1, "two", 3]), "conditions.price: a list takes finite numbers.*'two'"),
        (with_price([1, np.nan, 3]), "finite numbers"),
        (with_price([[1, 2], [3]]), "row 1 differs"),
        (with_price([]), "write 1 to 1,000,000 numbers"),
        (with_price(4), "price is a single value"),
        (with_price(PRICES, given=["prices"]), "did you mean 'price'"),
        (with_price(PRICES, size=None), "only a variable with a `size`"),
        (with_price(np.ones((3, 2)), size=[2, 3]), "has 3 × 2 values, and power has 2 × 3"),
        (with_price({"column": "eur"}), "conditions.price: file: missing"),
        (with_price({"file": "gone.csv"}), "gone.csv: no such file"),
    ],
)
def test_a_faulty_condition_is_refused(shop, problem, message):
    with pytest.raises(EmodmError, match=message):
        read_problem(problem)


def test_only_given_makes_a_list_describe_variables():
    variables = {"gap": {"range": [0, 1]}, "t": {"size": [2, 2], "range": [0, 1], "given": "heat"}}
    conditions = {"heat": [[1, 2], [3, 4]], "gears": pd.Series(range(5))}
    spec = read_problem(PROBLEM | {"variables": variables, "conditions": conditions})
    own = per_variable(spec.codec, spec.condition_values)
    np.testing.assert_equal(own, {"heat": [np.nan, 1, 2, 3, 4]})
    assert per_problem(spec.codec, spec.condition_values) == {f"gears[{i}]": i for i in range(5)}


def test_a_study_keeps_its_values_and_refuses_a_changed_file(shop, week):
    week.add(DESIGN)
    write_prices([40.5, 7, 8])
    for command in ("ask", "s", "--problem", "week.yaml"), ("amend", "s", "week.yaml"):
        said = shop(*command, fails=True)
        assert "conditions.price: entry [1] was -3.25, is now 7, and 1 other value" in said
        assert "--history" in said
    Path("prices.csv").unlink()
    assert Study("s").pick().design["price"] == PRICES
    assert "[40.5, -3.25, 1200]" in Study("s").report().read_text()
    run = open_run("s")
    np.testing.assert_equal(per_variable(run.codec, run.conditions), {"price": PRICES})


def test_given_can_be_amended_and_a_list_can_become_a_variable(shop, week):
    week.add(DESIGN)
    plain = {"power": {"size": 3, "range": [-1, 1]}}
    assert "given: was [price]" in str(week.amend(PROBLEM | {"variables": plain}))
    both = plain | {"price": {"size": 3, "range": [-10, 2000]}}
    week.amend(PROBLEM | {"variables": both, "conditions": {"loss": 0.1}})
    assert week.evaluations().filter(like="price_").to_numpy().tolist() == [PRICES]


def test_other_values_give_other_designs_and_single_values_keep_their_seed(shop):
    a, b = (Study(f"s{i}", with_price([1, 2, i])).ask(2) for i in (3, 4))
    assert not a.equals(b)
    problem = PROBLEM | {"variables": {"x": {"range": [0, 1]}}, "conditions": {"load": 4200}}
    assert _seed(read_problem(problem)) == zlib.crc32(b'[["load", 4200]]')


@pytest.mark.parametrize(
    "stating",
    [
        lambda prices: {"price": prices},
        lambda prices: {"Price": json.dumps(prices)},
        lambda prices: {f"price_{i}": price for i, price in enumerate(prices)},
    ],
)
def test_results_at_other_prices_are_refused_and_an_import_records_them(week, stating):
    other = [40.5, -3.25, 99.0]
    for rows in [DESIGN | stating(other)], pd.DataFrame([DESIGN | stating(other)]):
        with pytest.raises(EmodmError, match=r"price: entry \[2\] is 99, but .* at 1200"):
            week.add(rows)
    week.add([DESIGN | stating(PRICES)])
    assert not week.evaluations().filter(regex="(?i)price").size
    flat = {"power_0": 0, "power_1": 0, "power_2": 0, "cost": 1, "wear": 1}
    table = pd.DataFrame([flat | stating(other)] * 2)
    assert emodm.import_run(table, "week.yaml").conditions["price"].tolist() == other
    with pytest.raises(EmodmError, match="price varies"):
        emodm.import_run(pd.DataFrame([flat | stating(p) for p in (other, PRICES)]), "week.yaml")


def test_an_import_on_another_mesh_takes_its_own_prices_or_none(shop, week):
    Path("old.csv").write_text("power_0,power_1,cost,wear\n0,1,2,3\n")
    assert emodm.import_run("old.csv", "week.yaml").conditions == {"loss": 0.1}
    write_prices([5, 6], "then.csv")
    command = "import", "old.csv", "--problem", "week.yaml", "--condition"
    for into, price in ("a", "then.csv:eur"), ("b", "[5, 6]"):
        assert "price = [5, 6]" in shop(*command, f"price={price}", "--into", into)
        run = emodm.load_run(into)
        np.testing.assert_equal(per_variable(run.codec, run.conditions), {"price": [5, 6]})
    assert "price has 3 values" in shop(*command, "price=prices.csv:eur", "--into", "c", fails=True)


def test_a_template_gets_a_list_and_its_entries(shop, week):
    Path("deck.sh").write_text(
        'echo "{{ price }}" > seen; echo \'{"cost": {{ price[1] }}, "wear": {{ price_2 }}}\' > "$1"'
    )
    simulator = {"templates": ["deck.sh"], "command": "sh deck.sh {output}"}
    shop.write("week.yaml", PROBLEM | {"simulator": simulator})
    assert emodm.load_problem("week.yaml").evaluate(np.zeros(3)).tolist() == PRICES[1:]


def test_the_battery_example_runs_and_is_the_one_in_the_guide(shop):
    root = Path(__file__).parents[2]
    shutil.copytree(root / "examples/battery", "battery")
    assert Path("battery/battery.yaml").read_text() in (root / "docs/own-problems.md").read_text()
    assert "(24 values)" in shop("check", "battery/battery.yaml")
    study = Study("s", "battery/battery.yaml", evaluations=40)
    study.solve(runpy.run_path("battery/schedule.py")["simulate"], lockstep=True)
    best, prices = study.pick(minimize="cost"), pd.read_csv("battery/prices.csv").eur
    power = np.array(best.design["power"])
    assert best.outputs["cost"] == pytest.approx(prices @ (power + 0.1 * power**2))
