from dataclasses import replace

import pytest

from fieldsmith.generator.ir.builder import Leak
from fieldsmith.generator.library.declarations import DECLARATIONS, Type
from fieldsmith.generator.library.files import Library
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.targets import TARGETS


@pytest.fixture(scope="module")
def curve(tmp_path_factory):
    path = tmp_path_factory.mktemp("spec") / "tiny.toml"
    path.write_text('[field]\npolynomial = "z^7 + z + 1"\n[curve]\na = 1\nb = 1\n')
    return read_spec(path)


@pytest.mark.parametrize(("name", "vartime"), [("fe_inv", True), ("fe_inv_vartime", False)])
def test_a_name_must_agree_with_its_timing(name, vartime):
    with pytest.raises(ValueError, match=f"{name} must end in _vartime if and only if"):
        replace(DECLARATIONS[name], vartime=vartime)


@pytest.mark.parametrize("target", ["pclmul", "portable"])
def test_variable_time_code_cannot_serve_a_constant_time_function(curve, target):
    library = Library(Variant.of(curve, ["pclmul", "portable"], prefix="t"))
    entries = library.backends[target].entries
    entries["point_mul"] = entries["point_mul_vartime"]
    with pytest.raises(Leak, match=f"point_mul is constant-time, but t_{target}_"):
        dict(library.files)


def test_a_length_names_only_size_macros_and_the_functions_own_numbers():
    for function in DECLARATIONS.values():
        known = {"FE_BYTES", "SCALAR_BYTES", "POINT_BYTES", "DER_BYTES"}
        known |= {number.name for number in function.numbers}
        for pointer in function.pointers:
            assert pointer.length or pointer.type != Type.BYTE, function.name
            assert {factor for factor in pointer.length if isinstance(factor, str)} <= known


def test_the_header_and_the_dispatcher_fit_in_100_columns(curve):
    files = Library(Variant.of(curve, list(TARGETS), {"threads": "on"}, "k283")).files
    lines = (files["k283.h"] + files["k283.c"]).splitlines()
    assert [line for line in lines if len(line) > 100] == []
