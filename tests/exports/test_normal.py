"""Exports of specs in a normal basis, or in a tower's."""

import pytest

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.exports import kind_named
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec


@pytest.mark.parametrize("kind", ["openssl", "go", "relic", "cryptopp", "tiny-ecdh"])
@pytest.mark.parametrize("spec", ["K-163 normal", "GLS254"])
def test_a_kind_with_polynomial_bytes_refuses(kind, spec):
    with pytest.raises(InputError, match="polynomial basis"):
        kind_named(kind).check([Variant.of(read_spec(spec), ["portable"])])


@pytest.mark.parametrize("kind", ["go", "relic"])
def test_a_kind_with_polynomial_words_refuses(kind):
    variant = Variant.of(read_spec("K-163"), ["portable"], {"representation": "normal"})
    with pytest.raises(InputError, match="representation"):
        kind_named(kind).check([variant])


def test_key_files_name_the_basis(tmp_path):
    spec, path = read_spec("K-163 normal"), tmp_path / "parameters.der"
    values = kind_named("python").spec_values(Variant.of(spec))
    assert not values["oids"]  # sect163k1 is in a polynomial basis
    path.write_bytes(bytes.fromhex(values["explicit"]))
    assert (read_spec(path).field, read_spec(path).curve) == (spec.field, spec.curve)
