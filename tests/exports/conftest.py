import pytest

from fieldsmith.generator.exports import kind_named
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.toolchain.sources import generate


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """Writes a project straight from the generator, without validation, and gives its folder."""

    def write(kind, *specs, targets=("pclmul",), prefix=None, **choices):
        variants = [Variant.of(read_spec(spec), targets, choices, prefix) for spec in specs]
        folder = tmp_path_factory.mktemp(kind)
        libraries = [generate(variant, prove=False) for variant in variants]
        for name, text in kind_named(kind).files(libraries).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        return folder

    return write
