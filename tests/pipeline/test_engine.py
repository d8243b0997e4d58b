from dataclasses import make_dataclass
from types import SimpleNamespace

import pytest

from emodm.pipeline.engine import Engine


def frozen(**fields):
    return make_dataclass("Frozen", fields, frozen=True)(**fields)


@pytest.mark.parametrize(
    ("local", "jobs", "kept"), [(True, 100, False), (True, 3, True), (False, 100, True)]
)
def test_only_the_default_rate_of_a_local_run_is_lifted(local, jobs, kept):
    scheduler = SimpleNamespace(job_rate_limiter=frozen(max_jobs=jobs, timespan=1))
    Engine(frozen(local_exec=local, scheduler=scheduler)).lift_default_rate()
    assert (scheduler.job_rate_limiter is not None) == kept


@pytest.mark.parametrize("dag", [frozen(forcefiles=set()), SimpleNamespace(forcefiles={}), None])
def test_internals_that_are_frozen_retyped_or_gone_are_left_as_they_are(dag):
    workflow = frozen(
        local_exec=True,
        remote_exec=True,
        attempt=2,
        dag=dag,
        execution_settings=frozen(keep_going=False),
        scheduler=frozen(job_rate_limiter=frozen(max_jobs=100, timespan=1)),
    )
    before, engine = repr(workflow), Engine(workflow)
    engine.protect_group()
    engine.lift_default_rate()
    engine.plan_quickly()
    assert engine.due_jobs() == {}
    assert (repr(workflow), engine.runs_jobs_in_own_python) == (before, False)
