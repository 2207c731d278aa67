import pytest

import fieldsmith


def test_equal_specs_give_equal_output():
    assert fieldsmith.generate("x^17+x^3+1") == fieldsmith.generate("[17, 3, 0]")


def test_choices_reach_the_output_and_override_the_file(tmp_path):
    path = tmp_path / "f.toml"
    path.write_text('[field]\npolynomial = "233,74"\n[choices]\nmultiply = "schoolbook"')
    schoolbook, karatsuba = (
        fieldsmith.generate(path, targets=["pclmul"], choices=choices, prefix="f")["f_pclmul.c"]
        for choices in ({}, {"multiply": "karatsuba"})
    )
    assert schoolbook.count("clmul128(") > karatsuba.count("clmul128(")


def test_a_weak_curve_warns(tmp_path):
    (tmp_path / "tiny.toml").write_text('[field]\npolynomial = "17,3"\n[curve]\na = 1\nb = 1')
    with pytest.warns(UserWarning, match="weak curve"):
        fieldsmith.generate(tmp_path / "tiny.toml", targets="portable")


@pytest.mark.parametrize("function", [fieldsmith.generate, fieldsmith.load])
def test_bad_input(function):
    with pytest.raises(fieldsmith.InputError, match="prefix"):
        function("AES", prefix="no good")
