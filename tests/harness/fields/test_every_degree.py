"""The sparsest field of every degree, on the targets that this CPU runs, or on the others."""

import pytest

from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.targets import DEFAULT_TARGETS
from fieldsmith.harness.toolchain.compiled import Compiled
from fieldsmith.harness.toolchain.sources import generate


@pytest.fixture(scope="session")
def targets(sources_of, toolchain):
    native = Compiled(sources_of("z^2 + z + 1"), toolchain).supported
    return {"native": native, "emulated": [t for t in DEFAULT_TARGETS if t not in native]}


@pytest.mark.degrees
@pytest.mark.parametrize("degree", range(2, 601))
@pytest.mark.parametrize("execution", ["native", "emulated"])
def test_every_degree(execution, degree, targets, assert_valid):
    # One prefix for all, so that neighbours share the harness's own objects.
    variant = Variant.of(read_spec(f"GF(2^{degree})"), targets[execution], prefix="f")
    assert assert_valid(generate(variant)) >= {"kernels on a basis", "field operations"}
