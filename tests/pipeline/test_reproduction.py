"""The scaled-down paper preset, against the tables that the paper prints."""

from importlib import import_module

import pandas as pd
import pytest

from emodm.pipeline.jobs import EvaluateJob


@pytest.fixture
def tables(root, plan_of, monkeypatch):
    """The page's tables, had every planned run scored an IGD of 1."""
    monkeypatch.syspath_prepend(root / "benchmarks" / "reproduction")
    plan = plan_of(import_module("scaled").scaled_down("paper"))
    scores = pd.DataFrame(
        dict(entry) | {"problem": job.problem.label, "n_var": job.problem.n_var, "igd": 1.0}
        for job in plan.jobs.values()
        if isinstance(job, EvaluateJob)
        for entry in job.entries
    )
    return import_module("tables").paper_tables(scores)


def test_every_cell_of_the_papers_tables_has_runs_beside_it(tables):
    rows = {"table1": 13, "table2": 16, "table2_others": 16, "table3": 16, "table4": 4}
    for name, count in rows.items():
        assert len(tables[name]) == count
        cells = tables[name].drop(columns="`paper/full`", errors="ignore")
        assert cells.map(lambda cell: cell[:1].isalnum()).all(axis=None)
    wfg3 = tables["table1"].set_index("problem").loc["wfg3"]
    assert (wfg3["Printed"], wfg3["MOEA/D"]) == ("0.0456", "1 (0.209)")
    assert tables["table4"]["ξ = T"].tolist() == ["1 (4.92)", "1 (1.43)", "1 (0.364)", "1 (0.233)"]
    assert tables["summary"].set_index("Table").loc["1, LSMOP", "`paper`"] == "1.98×, 1 of 4"
