"""Test cases with answers from OpenSSL's libcrypto, which is called through ctypes."""

import ctypes
from contextlib import ExitStack
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from ctypes.util import find_library
from functools import cache
from itertools import product
from random import Random
from typing import Any

from fieldsmith.generator.algebra.gf2 import exponents
from fieldsmith.generator.spec.model import Spec
from fieldsmith.harness.cases.calls import Suite
from fieldsmith.harness.cases.curves import edge_scalars
from fieldsmith.harness.oracle import BinaryField, Group, OddField, group_of, model_of

_CONVERTED = ", through the change of basis"


class Unavailable(Exception):
    """OpenSSL is missing, or cannot handle these parameters. The message says which."""


@cache
def _library() -> ctypes.CDLL:
    for name in filter(None, ["libcrypto.so.3", find_library("crypto")]):
        try:
            library = ctypes.CDLL(name)
        except OSError:
            continue
        if not hasattr(library, "BN_GF2m_mod_mul_arr") or not hasattr(library, "OpenSSL_version"):
            raise Unavailable("this OpenSSL has no binary fields")
        return library
    raise Unavailable("OpenSSL's libcrypto is not installed")


def library_name() -> str:
    return _library()._name


def version() -> str:
    return str(_call("OpenSSL_version", 0, returns=c_char_p).decode())


def generator_bytes(g: Group) -> bytes:
    """The uncompressed generator in the polynomial basis, as OpenSSL has no normal basis."""
    return b"\4" + g.curve.gx.to_bytes(g.field.size) + g.curve.gy.to_bytes(g.field.size)


def openssl_suites(spec: Spec) -> list[Suite]:
    suites = [Suite("outsiders", "OpenSSL field")]
    suites += [Suite("outsiders", "OpenSSL curve")] if spec.curve else []
    try:
        with _Session() as session:
            if isinstance(f := model_of(spec), OddField):
                _prime_field_calls(suites[0], session, f)
            else:
                _field_calls(suites[0], session, f)
            if spec.curve:
                _curve_calls(suites[1], session, group_of(spec))
    except Unavailable as reason:
        for suite in suites:
            suite.note = suite.note or str(reason)
    return suites


def _call(function: str, *arguments: Any, returns: Any = c_int) -> Any:
    pointer = _library()[function]
    pointer.restype = returns
    result = pointer(*arguments)
    if not result:
        _library().ERR_clear_error()
        raise Unavailable(f"OpenSSL's {function} refuses these parameters")
    return result


class _Session(ExitStack):
    """Creates OpenSSL objects, and frees them on exit."""

    def new(self, kind: str, constructor: str, *arguments: Any) -> c_void_p:
        made = c_void_p(_call(constructor, *arguments, returns=c_void_p))
        self.callback(_library()[f"{kind}_free"], made)
        return made

    def number(self, value: int) -> c_void_p:
        data = value.to_bytes(value.bit_length() // 8 + 1)
        return self.new("BN", "BN_bin2bn", data, len(data), None)


def _field_calls(suite: Suite, session: _Session, f: BinaryField) -> None:
    random, terms = Random(f.m), [*exponents(f.modulus), -1]
    modulus, context = (c_int * len(terms))(*terms), session.new("BN_CTX", "BN_CTX_new")
    result, out = session.number(0), ctypes.create_string_buffer(f.size)

    def expect(operation: str, *operands: int) -> None:
        numbers = map(session.number, operands)
        _call(f"BN_GF2m_mod_{operation}_arr", result, *numbers, modulus, context)
        _call("BN_bn2binpad", result, out, f.size)
        gives = f.encode(int.from_bytes(out.raw))
        suite.expect(f"fe_{operation}", *map(f.encode, operands), gives=gives)

    values = f.edge_values() + [random.getrandbits(f.m) for _ in range(32)]
    for a in values:
        expect("sqr", a)
        for b in random.sample(values, 8):
            expect("mul", a, b)
    for a in values[-4:]:
        expect("sqrt", a)
    suite.note = version() + (_CONVERTED if f.normal_bytes else "")
    try:
        for a in filter(None, values):
            expect("inv", a)
    except Unavailable:
        suite.note += ", which cannot invert in this field"


def _prime_field_calls(suite: Suite, session: _Session, f: OddField) -> None:
    if f.m > 1:
        raise Unavailable("OpenSSL has no extensions of odd characteristic")
    random, modulus, context = Random(f.p), session.number(f.p), session.new("BN_CTX", "BN_CTX_new")
    result, out = session.number(0), ctypes.create_string_buffer(f.size)

    def expect(ours: str, theirs: str, *operands: int) -> None:
        numbers = map(session.number, operands)
        returns = c_void_p if theirs == "inverse" else c_int
        _call(f"BN_mod_{theirs}", result, *numbers, modulus, context, returns=returns)
        _call("BN_bn2binpad", result, out, f.size)
        suite.expect(f"fe_{ours}", *map(f.encode, operands), gives=out.raw)

    values = f.edge_values() + [f.random(random) for _ in range(32)]
    for a in values:
        expect("sqr", "sqr", a)
        if a:
            expect("inv", "inverse", a)
        for operation, b in product(("add", "sub", "mul"), random.sample(values, 8)):
            expect(operation, operation, a, b)
    suite.note = version()


def _curve_calls(suite: Suite, session: _Session, g: Group) -> None:
    curve, number, random = g.curve, session.number, Random(g.field.m)
    kind, modulus = (
        ("GF2m", f.modulus) if isinstance(f := g.field, BinaryField) else ("GFp", f.count)
    )
    coefficients = map(number, (modulus, curve.a, curve.b))
    group = session.new("EC_GROUP", f"EC_GROUP_new_curve_{kind}", *coefficients, None)
    base, p, r = (session.new("EC_POINT", "EC_POINT_new", group) for _ in range(3))
    _call("EC_POINT_oct2point", group, base, generator_bytes(g), c_size_t(g.point_bytes), None)
    _call("EC_GROUP_set_generator", group, base, number(curve.order), number(curve.cofactor))

    def encode(point: c_void_p, form: int = 4) -> bytes:
        out = ctypes.create_string_buffer(g.point_bytes)
        asked = 4 if f.normal_bytes else form  # the compression bit depends on the basis
        size = _call("EC_POINT_point2oct", group, point, asked, out, c_size_t(len(out)), None)
        if f.normal_bytes and size > 1:
            x, y = out.raw[1 : 1 + f.size], out.raw[1 + f.size :]
            return g.encode((int.from_bytes(x), int.from_bytes(y)), form)
        return out.raw[:size]

    def padded(point: c_void_p) -> bytes:
        return encode(point).ljust(g.point_bytes, b"\0")

    scalars = edge_scalars(g) + [random.randrange(curve.order) for _ in range(16)]
    for k, l in zip(scalars, reversed(scalars), strict=True):
        _call("EC_POINT_mul", group, p, number(random.randrange(1, curve.order)), None, None, None)
        _call("EC_POINT_mul", group, r, number(k), None, None, None)
        suite.expect("point_mul_base", g.scalars(k), gives=padded(r))
        _call("EC_POINT_mul", group, r, None, p, number(k), None)
        suite.expect("point_mul", g.scalars(k), padded(p), gives=padded(r))
        suite.expect("point_mul_vartime", g.scalars(k), padded(p), gives=padded(r))
        _call("EC_POINT_mul", group, r, number(k), p, number(l), None)
        inputs = g.scalars(k), g.scalars(l), padded(p)
        suite.expect("point_mul_add_vartime", *inputs, gives=padded(r))
        operands = padded(p), padded(r)
        _call("EC_POINT_add", group, r, p, r, None)
        suite.expect("point_add", *operands, gives=padded(r))
        for data in (encode(p, form) for form in (2, 4, 6)):
            suite.expect("point_from_bytes", data, gives=padded(p), returns=1)
        short = encode(p, 2)
        suite.expect("point_to_bytes", padded(p), gives=short, returns=len(short), n=1)
    suite.note = version() + (_CONVERTED if f.normal_bytes else "")
