"""`nehr` commands in the test's own process and on its database. Each saves a process's start."""

import sys
from types import SimpleNamespace

import pytest

from annotation import cli


@pytest.fixture
def nehr(db, tmp_path, monkeypatch, capsys):
    """Like `Site.nehr`, with `tmp_path` as the working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")  # Put back after the test.
    monkeypatch.setattr("django.setup", lambda: None)  # A second one would close pytest's logs.

    def nehr(*arguments, fails=False):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["nehr", *map(str, arguments)])
        status = 0
        try:
            cli.main()
        except SystemExit as end:
            status = end.code
        if isinstance(status, str):
            print(status, file=sys.stderr)
        stdout, stderr = capsys.readouterr()
        assert bool(status) == fails, stderr
        return SimpleNamespace(stdout=stdout, stderr=stderr)

    return nehr
