import shutil
import subprocess

import pytest

from fieldsmith import InputError
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.spec.pem import explicit_parameters, parameters_pem


@pytest.mark.parametrize("explicit", [False, True])
@pytest.mark.parametrize("name", ["K-163", "sect113r1", "c2onb191v4", "K-163 normal", "DSTU-167"])
def test_parameters_read_back(read, name, explicit):
    spec = read_spec(name)
    again = read(parameters_pem(spec, explicit))
    assert (again.name, again.field, again.curve) == (spec.name, spec.field, spec.curve)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs the openssl command")
@pytest.mark.parametrize("name", ["sect163k1", "sect233k1"])
def test_openssl_writes_the_same(name):
    for explicit, encoding in ((False, "named_curve"), (True, "explicit")):
        command = ["openssl", "ecparam", "-name", name, "-param_enc", encoding]
        theirs = subprocess.check_output(command, text=True)
        assert parameters_pem(read_spec(name), explicit) == theirs


def test_a_curve_of_dstu_is_written_in_full():
    spec = read_spec("DSTU-163")
    assert parameters_pem(spec) == parameters_pem(spec, explicit=True)


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        ('polynomial = "7,5,4,3,2,1"', "only trinomials and pentanomials"),
        ('polynomial = "GF(2)[z]/(z^7+z+1)[u]/(u^2+u+1)"', "no towers"),
        ('basis = "normal"\ndegree = 5\ntype = 6', "a reader would take type 2"),
        ('characteristic = 13\npolynomial = "x^3-2"', "odd characteristic"),
    ],
)
def test_fields_that_have_no_form(read, field, cause):
    spec = read(f"[field]\n{field}\n[curve]\na = 1\nb = 1")
    assert explicit_parameters(spec) == b""
    with pytest.raises(InputError, match=f"no PEM form: X9.62 .*{cause}"):
        parameters_pem(spec)


def test_a_field_has_no_parameters():
    with pytest.raises(InputError, match="field alone"):
        parameters_pem(read_spec("AES"))
