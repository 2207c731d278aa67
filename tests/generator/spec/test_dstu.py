"""Keys of DSTU 4145, put together here from the model's arithmetic."""

from dataclasses import replace
from functools import reduce
from operator import xor
from random import Random

import pytest
from asn1crypto import pem
from asn1crypto.core import Integer, ObjectIdentifier, OctetBitString, OctetString
from asn1crypto.parser import emit

from fieldsmith import InputError
from fieldsmith.generator.algebra import gf2
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.spec.pem import explicit_parameters
from fieldsmith.harness.oracle import group_of

LITTLE = "1.2.804.2.1.1.1.1.3.1.1"
ALGORITHMS = {"little": LITTLE, "big": f"{LITTLE}.1.1"}
DEGREES = [163, 167, 173, 179, 191, 233, 257, 307, 367, 431]
S_BOX = OctetString(bytes(64)).dump()


def sequence(*parts):
    return emit(0, 1, 16, b"".join(Integer(p).dump() if isinstance(p, int) else p for p in parts))


def oid(text):
    return ObjectIdentifier(text).dump()


def explicit(spec, byte_order, **changes):
    f, curve = group_of(spec).field, spec.curve
    conjugates = [f.mul(curve.gy, f.inv(curve.gx))]
    for _ in range(spec.field.degree - 1):
        conjugates.append(f.sqr(conjugates[-1]))
    m, *middle, _ = gf2.exponents(spec.field.modulus)

    def octets(n):
        return OctetString(n.to_bytes(spec.field.byte_length, byte_order)).dump()

    parts = {
        "field": sequence(m, sequence(*middle[::-1]) if middle[1:] else middle[0]),
        "a": curve.a,
        "b": octets(curve.b),
        "order": curve.order,
        "base": octets(curve.gx & ~1 | reduce(xor, conjugates)),
    }
    return sequence(sequence(*(parts | changes).values()), S_BOX)


def public_key(parameters, algorithm=LITTLE):
    return sequence(sequence(oid(algorithm), parameters), OctetBitString(b"\4\1\1").dump())


def private_key(parameters, algorithm=LITTLE):
    return sequence(0, sequence(oid(algorithm), parameters), OctetString(b"\1").dump())


def certificate(parameters, algorithm=LITTLE):
    signer, empty = sequence(oid(algorithm)), sequence()
    body = sequence(1, signer, empty, empty, empty, public_key(parameters, algorithm))
    return sequence(body, signer, OctetBitString(b"\1").dump())


@pytest.mark.parametrize(("number", "m"), list(enumerate(DEGREES)))
def test_each_curve_by_its_oid_and_in_full(read, number, m):
    spec = read_spec(f"DSTU-{m}")
    assert read(public_key(sequence(oid(f"{LITTLE}.2.{number}")))) == spec
    assert read(public_key(explicit(spec, "little"))) == spec


@pytest.mark.parametrize("container", [public_key, private_key, certificate])
@pytest.mark.parametrize("byte_order", ALGORITHMS)
def test_containers_and_byte_orders(read, container, byte_order):
    spec = read_spec("DSTU-173")
    data = container(explicit(spec, byte_order), ALGORITHMS[byte_order])
    assert read(data) == read(pem.armor("KEY", data)) == spec


def test_the_forms_of_x962_under_its_oid(read):
    spec = read_spec("DSTU-163")
    for parameters in (oid(f"{LITTLE}.2.0"), explicit_parameters(spec)):
        assert read(private_key(parameters, ALGORITHMS["big"])) == spec


def test_the_other_point_with_that_x(read):
    spec = read_spec("DSTU-163")
    negated = replace(spec, curve=replace(spec.curve, gy=spec.curve.gx ^ spec.curve.gy))
    assert read(public_key(explicit(negated, "little"))).curve == negated.curve


@pytest.mark.parametrize(
    ("changes", "algorithm", "cause"),
    [
        ({}, ALGORITHMS["big"], "read as big-endian, the generator is not on the curve"),
        ({}, "1.2.804.2.1.1.1.1.3.1.2", "only those of a polynomial basis"),
        ({"field": sequence(173)}, LITTLE, "normal basis"),
        ({"field": sequence(163, 1)}, LITTLE, "reducible"),
        ({"field": sequence(163, 2**40)}, LITTLE, "above its degree"),
        ({"field": sequence(162, 27)}, LITTLE, "odd degree"),
        ({"a": 2}, LITTLE, "a is 0 or 1"),
        ({"order": 15}, LITTLE, "not prime"),
        ({"order": -7}, LITTLE, "not prime"),
    ],
)
def test_refusals(read, changes, algorithm, cause):
    with pytest.raises(InputError, match=cause):
        read(public_key(explicit(read_spec("DSTU-163"), "little", **changes), algorithm))


def test_a_damaged_key_is_refused_or_gives_the_same_curve(read):
    spec = read('[field]\npolynomial = "7,1"\n[curve]\na = 1\nb = 1')
    data, random, refused = public_key(explicit(spec, "little")), Random(1), 0
    for at in range(data.index(S_BOX)):
        try:
            curve = read(
                data[:at] + bytes([data[at] ^ random.randrange(1, 256)]) + data[at + 1 :]
            ).curve
        except InputError:
            refused += 1
        else:
            assert curve.order == spec.curve.order
    assert refused > 20
