from dataclasses import replace

import pytest

from fieldsmith.harness.toolchain.compiled import Compiled

# Each with the targets that `make test` takes; the sweep takes them all.
AWKWARD = {
    "z^2 + z + 1": "",
    "z^3 + z^2 + 1": "avx2 portable32",
    "z^8 + z^4 + z^3 + z + 1": "avx512 portable",
    "z^63 + z + 1": "pclmul portable32",
    "z^64 + z^4 + z^3 + z + 1": "",
    "z^65 + z^18 + 1": "avx2 pmull portable",
    "GHASH": "avx512 pclmul",
    "POLYVAL": "avx2 portable32",
    "z^233 + z^159 + 1": "pclmul",
    " + ".join(f"z^{i}" for i in range(130, -1, -1)): "avx2 portable",
}
LARGE = "z^1223 + z^255 + 1"


@pytest.mark.parametrize(
    ("spec", "targets"),
    [
        *AWKWARD.items(),
        *(pytest.param(spec, "", marks=pytest.mark.sweep) for spec in [*AWKWARD, LARGE]),
    ],
    ids=lambda text: text[:30],
)
def test_awkward_fields(spec, targets, sources_of, assert_valid):
    passed = assert_valid(sources_of(spec, *targets.split()))
    assert passed >= {"kernels on a basis", "field operations", "field batches", "self-test"}


@pytest.mark.sweep
def test_forcing_a_target_that_is_not_compiled_does_nothing(sources_of, toolchain):
    absent = "pmull" if toolchain.machine == "x86_64" else "pclmul"
    forced = replace(toolchain, flags=(*toolchain.flags, "-O0", f"-DFIELDSMITH_BACKEND_{absent}"))
    assert Compiled(sources_of("z^2 + z + 1", absent, "portable"), forced).chosen == "portable"
