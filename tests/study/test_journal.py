import resource
import subprocess
import sys
from pathlib import Path

import pytest

from emodm import EmodmError
from emodm.study.folder import locked
from emodm.study.journal_file import encode_entry


def test_a_second_writer_is_refused_while_readers_go_on(study, results, monkeypatch):
    monkeypatch.setattr("emodm.study.folder.LOCK_SECONDS", 0)
    with locked(study.path):
        with pytest.raises(EmodmError, match="another process"):
            study.tell(results)
        assert study.status().evaluated == 0


def test_a_write_that_runs_out_of_room_loses_nothing(study, results):
    study.tell(results[:2])
    results.to_csv("r.csv")
    before = Path("s/journal.log").read_bytes()
    told = subprocess.run(
        [sys.executable, "-m", "emodm", "tell", "s", "r.csv"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 20,) * 2),
        capture_output=True,
        text=True,
    )
    assert told.stderr.startswith("error:")
    assert Path("s/journal.log").read_bytes() == before
    assert len(study.tell("r.csv").results) == 4


def test_a_newer_format_is_refused(shop, study):
    Path("s/journal.log").write_bytes(encode_entry({"format": 99}))
    assert "format version 99" in shop("status", "s", fails=True)


def test_a_torn_line_is_ignored_but_damage_is_reported(study, results):
    journal = Path("s/journal.log")
    start = journal.stat().st_size
    study.tell(results)
    whole = journal.read_bytes()
    for end in range(start, len(whole), 7):
        journal.write_bytes(whole[:end])
        assert study.status().evaluated == 0
    study.tell(results)
    assert journal.read_bytes() == whole
    journal.write_bytes(whole.replace(b"11.5", b"11.6"))
    with pytest.raises(EmodmError, match="line 3 is damaged"):
        study.front()
