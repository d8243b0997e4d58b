"""A user's algorithm with options, and lists of them as grids."""

import pytest

from emodm.errors import EmodmError
from emodm.pipeline.evolving import run_baseline
from emodm.pipeline.jobs import BaselineJob
from emodm.runs.store import load_run

FACTORY = """
from pymoo.algorithms.moo.nsga2 import NSGA2

def make(F, CR=1, shape=()):
    with open("called", "a") as file:
        print(F, CR, shape, file=file)
    return NSGA2(pop_size=10)
"""


@pytest.fixture
def planned(folder, plan_of):
    (folder.path / "mine.py").write_text(FACTORY)

    def planned_(options, **keys):
        method = {"name": "mine:make", "options": options} | keys
        experiment = {"name": "e", "test": "zdt1", "methods": ["random", method], "evaluations": 20}
        plan = plan_of({"experiments": experiment})
        runs = [job for job in plan.jobs.values() if isinstance(job, BaselineJob)]
        return dict(zip(plan.report.methods["e"][1:], runs[1:], strict=True))

    return planned_


def test_a_list_makes_a_method_for_each_value_and_its_label_says_which(planned):
    options = {"F": [0.5, 0.9], "CR": 0.7}
    assert list(planned(options)) == ["mine:make (F=0.5, CR=0.7)", "mine:make (F=0.9, CR=0.7)"]
    assert list(planned(options, label="DE")) == ["DE (F=0.5)", "DE (F=0.9)"]
    assert len(planned({"F": [1, 2], "CR": [3, 4, 5]})) == 6


def test_changing_one_value_runs_that_setting_alone(planned):
    old, new = ([job.path for job in planned({"F": F}).values()] for F in ([1, 2], [1, 3]))
    assert (old[0] == new[0], old[1] == new[1]) == (True, False)
    assert planned({"F": 1}, label="DE")["DE"].path == old[0]


def test_the_job_calls_the_factory_with_them_and_records_them(folder, planned):
    (job,) = planned({"F": 0.5, "CR": None, "shape": [[2, 3]]}).values()
    (folder.path / "called").unlink()
    run_baseline(BaselineJob.model_validate_json(job.model_dump_json()), seed=0)
    assert (folder.path / "called").read_text() == "0.5 None [2, 3]\n"
    assert load_run(job.store(0)).provenance["options"] == {"F": 0.5, "CR": None, "shape": [2, 3]}


@pytest.mark.parametrize(
    ("options", "keys", "message"),
    [
        ({"F": [1, 2], "Cr": 1}, {}, "methods.1: .* unexpected keyword argument 'Cr'"),
        ({"F": []}, {}, "options.F: is empty"),
        ({"F": [1, 1]}, {}, "two are called"),
        ({key: list(range(11)) for key in "abc"}, {}, "1,331 combinations is past the limit"),
        ({"F": 1}, {"name": "nsga2"}, "`options` has no effect"),
    ],
)
def test_a_mistake_is_refused_before_any_job(planned, options, keys, message):
    with pytest.raises(EmodmError, match=message):
        planned(options, **keys)
