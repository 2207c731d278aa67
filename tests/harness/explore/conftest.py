import json

import pytest

from fieldsmith.cli import main


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command line in an empty folder, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(words), *capsys.readouterr())


@pytest.fixture
def explored(run):
    def document(*words):
        status, out, errors = run("explore", *words, "--json")
        assert status == 0, errors
        return json.loads(out)

    return document
