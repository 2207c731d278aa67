import json

import pytest

from fieldsmith.generator.spec import read_spec


@pytest.fixture
def read(tmp_path):
    """Reads a spec from a file of bytes, of text, or of a dict or a list as JSON."""

    def read(content, pick=""):
        path = tmp_path / ("spec.json" if pick else "spec.toml")
        text = json.dumps(content) if isinstance(content, dict | list) else content
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_spec(f"{path}{pick}")

    return read
