import numpy as np
import pytest

import emodm


@pytest.mark.parametrize("price", [np.arange(3.0), [1, 2], {"file": "prices.csv"}])
def test_a_condition_of_several_values_harms_neither_the_run_nor_its_training(price):
    problem = emodm.get_problem("zdt1", n_var=3)
    problem.conditions = {"load": 4200, "site": "north", "price": price}
    run = emodm.minimize(problem, evaluations=4)
    model = emodm.train(run, settings={"samplers": ["guided"], "prior": {"steps": 1}})
    assert model.prior is not None
    assert run.conditions["load"] == 4200
    assert ("price" in run.conditions) != isinstance(price, dict)
