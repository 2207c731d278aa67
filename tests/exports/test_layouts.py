"""Each kind serves a layout and a kernel, or says why not."""

import pytest

from fieldsmith.generator.errors import InputError


@pytest.mark.parametrize("kind", ["go", "relic"])
@pytest.mark.parametrize("layout", ["montgomery", "reflected"])
def test_a_kind_that_reads_words_refuses_another_layout(exported, kind, layout):
    with pytest.raises(InputError, match=f"layout={layout}"):
        exported(kind, ("gf2_64", layout), targets=("portable",))


def test_go_refuses_a_kernel(exported):
    with pytest.raises(InputError, match="the kernel twice"):
        exported("go", "AES", targets=("portable",), kernels=["twice: r[i] = a[i] + a[i]"])
