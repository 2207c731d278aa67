"""`make degrees`: the sparsest field of every degree, on each target that this CPU runs."""

import pytest

from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.variant import Variant
from fieldsmith.harness.compiled import Compiled
from fieldsmith.harness.sources import generate


@pytest.fixture(scope="session")
def native_targets(sources_of, toolchain):
    return Compiled(sources_of("z^2 + z + 1"), toolchain).supported


@pytest.mark.degrees
@pytest.mark.parametrize("degree", range(2, 601))
def test_every_degree(degree, native_targets, assert_valid):
    # One prefix for all, so that neighbours share the harness's own objects.
    variant = Variant.of(read_spec(f"GF(2^{degree})"), native_targets, prefix="f")
    assert assert_valid(generate(variant)) >= {"kernels on a basis", "field operations"}
