"""A run, a model and a study of format 3 open whole. tests/data/write_format3.py wrote them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

import emodm
from emodm.samplers.guided.history import History

STORED = Path(__file__).parent / "data" / "format3"
EXPECTED = json.loads((STORED / "expected.json").read_text())


def test_a_run_keeps_its_rows_and_its_conditions():
    run = emodm.load_run(STORED / "run.zarr")
    assert run.designs[:].tolist() == EXPECTED["designs"]
    assert np.c_[run.objectives, run.constraints].tolist() == EXPECTED["outputs"]
    assert run.conditions["price"].tolist() == [1, 2, 3, 4, 5, 6]
    assert run.codec.constraints == ("peak (min)", "peak (max)")


def test_a_models_network_generates_what_it_did():
    run, model = (
        emodm.load_run(STORED / "run.zarr"),
        emodm.load_model(STORED / "study/history.model"),
    )
    generator = History(model.prior, run.codec, run.conditions, True, "cpu").generator
    places, cold = np.array([[-0.5, 0.5], [0.5, -0.5]]), np.zeros((2, 1))
    typical = generator.draw(places, np.ones(1), cold, np.random.default_rng(0), None, None)
    np.testing.assert_allclose(typical, EXPECTED["typical"], atol=1e-3)
    assert model.prior.surrogates is not None


def test_an_amended_study_opens_whole_and_goes_on(tmp_path):
    study = emodm.Study(shutil.copytree(STORED / "study", tmp_path / "study"))
    for name in "evaluations", "pending":
        rows = pd.DataFrame(**EXPECTED[name]).rename_axis("id")
        found = getattr(study, name)()[rows.columns]
        pd.testing.assert_frame_equal(found, rows, check_dtype=False, check_exact=True)
    assert (study.front().index.tolist(), study.journal().reference) == (EXPECTED["front"], 9)
    assert study.ask(2).index.tolist() == [13, 14]
