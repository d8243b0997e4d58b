import os

import pytest

from emodm.files import atomic


def test_a_failed_write_leaves_the_older_content(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")

    def fail_halfway():
        with atomic(path) as draft:
            draft.write_text("half")
            raise RuntimeError

    with pytest.raises(RuntimeError):
        fail_halfway()
    assert ([*tmp_path.iterdir()], path.read_text()) == ([path], "old")


@pytest.mark.parametrize(("make", "message"), [(os.mkfifo, "a pipe"), (os.mkdir, "a folder")])
def test_a_file_never_replaces_something_of_another_kind(tmp_path, make, message):
    make(path := tmp_path / "out")
    with pytest.raises(OSError, match=message), atomic(path) as draft:
        draft.write_text("text")
    assert path.exists()
    assert not path.is_file()
