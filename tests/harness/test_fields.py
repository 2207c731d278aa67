import pytest


@pytest.mark.parametrize(
    "spec",
    [
        "z^2 + z + 1",
        "z^3 + z^2 + 1",
        "z^8 + z^4 + z^3 + z + 1",
        "z^63 + z + 1",
        "z^64 + z^4 + z^3 + z + 1",
        "z^65 + z^18 + 1",
        "GHASH",
        "z^128 + z^127 + z^126 + z^121 + 1",  # POLYVAL
        "z^233 + z^159 + 1",
        pytest.param(" + ".join(f"z^{i}" for i in range(130, -1, -1)), id="all ones"),
        "z^1223 + z^255 + 1",
    ],
)
def test_awkward_fields(spec, sources_of, assert_valid):
    passed = assert_valid(sources_of(spec))
    assert passed >= {"kernels on a basis", "field operations", "field batches", "self-test"}
