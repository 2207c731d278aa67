import pytest

from fieldsmith.generator.spec import read_spec


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "spec.toml").write_text(text)
        return read_spec(tmp_path / "spec.toml")

    return read
