"""Exports of extension fields and their curves. Rust's and Python's tests are with their kind."""

import pytest

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.exports import kind_named
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec


@pytest.mark.parametrize("kind", ["openssl", "go", "relic", "cryptopp", "tiny-ecdh"])
def test_a_kind_for_binary_fields_refuses(kind):
    with pytest.raises(InputError, match="binary"):
        kind_named(kind).check([Variant.of(read_spec("paper32"), ["portable"])])
