import errno
import fcntl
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


def test_writing_works_where_only_a_handle_for_writing_can_be_flushed(tmp_path, monkeypatch):
    flushed = []

    def as_on_windows(descriptor):
        if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            raise OSError(errno.EBADF, "Bad file descriptor")
        flushed.append(descriptor)

    monkeypatch.setattr(os, "fsync", as_on_windows)
    with atomic(tmp_path / "store") as draft:
        draft.mkdir()
        (draft / "a.txt").write_text("text")
    assert ((tmp_path / "store/a.txt").read_text(), len(flushed)) == ("text", 1)
