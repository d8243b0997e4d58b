import numpy as np
import pytest

import emodm


@pytest.mark.parametrize("price", [np.arange(3.0), [1, 2], {"file": "prices.csv"}])
def test_a_condition_of_several_values_is_refused_before_the_run(price):
    problem = emodm.get_problem("zdt1", n_var=3)
    problem.conditions = {"load": 4200, "site": "north", "price": price}
    with pytest.raises(emodm.EmodmError, match="condition price must be one number or word"):
        emodm.minimize(problem, evaluations=4)
