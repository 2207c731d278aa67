import pytest

from fieldsmith._request import parse_kernels, read_variants
from fieldsmith.generator.exports import kind_named
from fieldsmith.harness.toolchain.sources import generate


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """Writes a project straight from the generator, without validation, and gives its folder."""

    def write(kind, *specs, targets=("pclmul",), prefix=None, kernels=(), **choices):
        """A spec may come with a layout of its own, as a pair."""
        variants = []
        for spec in specs:
            name, layout = spec if isinstance(spec, tuple) else (spec, None)
            own = choices | ({"layout": layout} if layout else {})
            variants += read_variants([str(name)], targets, own, prefix, (), parse_kernels(kernels))
        folder = tmp_path_factory.mktemp(kind)
        libraries = [generate(variant, prove=False) for variant in variants]
        for name, text in kind_named(kind).files(libraries).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        return folder

    return write
