import os
import signal
import sys
from subprocess import CompletedProcess
from unittest import mock

import pytest

from tui.cli import main


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    """`ptz-twin` as typed in an empty folder, but in this process, which saves a second or two of imports a call."""
    monkeypatch.chdir(tmp_path)

    def call(*words):
        with (
            mock.patch.object(sys, "argv", ["ptz-twin", *map(str, words)]),
            mock.patch.object(signal, "signal"),
            mock.patch.dict(os.environ),
            pytest.raises(SystemExit) as ending,
        ):
            main()
        return CompletedProcess(words, ending.value.code or 0, *capfd.readouterr())

    return call


@pytest.fixture
def contents(tmp_path):
    return lambda: {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
