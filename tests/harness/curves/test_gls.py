"""GLS curves in no table. `examples/crrl` holds GLS254 to crrl."""

import pytest

from fieldsmith.generator.library.files import Library
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.toolchain.sources import generate

SWEEP = pytest.mark.sweep
# The polynomial of the field below, b, and the order, which PARI/GP counted.
CURVES = {
    5: ("z^5+z^2+1", 0x19, 0x209),
    47: ("z^47+z^5+1", 0x61, 0x1FFFFFFFFFFFABB4753CF8F5),
    89: ("z^89+z^38+1", 0x9B, 0x1FFFFFFFFFFFFFFFFFFFFFE5676F5DD72A184E384868D),
}


@pytest.fixture
def gls(tmp_path):
    def read(degree):
        below, b, order = CURVES[degree]
        field = f"[field]\npolynomial = 'GF(2)[z]/({below})[u]/(u^2+u+1)'\n"
        (tmp_path / "gls.toml").write_text(
            f"{field}[curve]\na = 'u'\nb = {b}\norder = '{order:#x}'"
        )
        return read_spec(tmp_path / "gls.toml")

    return read


@pytest.mark.parametrize(
    ("degree", "targets", "choices"),
    [
        (5, ["avx512"], {}),
        (47, ["avx2"], {}),
        (5, ["portable"], {"window": "3"}),
        *(pytest.param(degree, [], {}, marks=SWEEP) for degree in CURVES),
        pytest.param(47, [], {"window": "7", "layout": "packed"}, marks=SWEEP),
        pytest.param(47, [], {"optimise": "size"}, marks=SWEEP),
        pytest.param(47, [], {"method": "ladder", "vartime": "halving"}, marks=SWEEP),
    ],
    ids=str,
)
def test_it_agrees_with_the_model(degree, targets, choices, gls, assert_valid):
    passed = assert_valid(generate(Variant.of(gls(degree), targets, choices)))
    assert ("every scalar" if degree == 5 else "scalar multiplication") in passed


def test_the_endomorphism_is_found_from_the_parameters(gls):
    for spec in gls(89), read_spec("GLS254"):
        backend = Library(Variant.of(spec, ["avx2"])).backends["avx2"]
        assert backend.decisions["method"] == "gls"
        assert "ec_psi_x4" in [function.name for function in backend.functions]


@SWEEP
def test_gls254(sources_of, assert_valid):
    assert "scalar multiplication" in assert_valid(sources_of("GLS254"))
