"""Arrays are held to the scalar interface, which other tests hold to the model."""

import copy
import operator
import subprocess
import sys
import threading
from array import array
from functools import cache, reduce
from pathlib import Path
from random import Random

import numpy as np
import pytest

import fieldsmith
from fieldsmith import InputError
from fieldsmith.generator.exports.python import for_numpy
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec

RS, GCM, BABY = "z^8+z^4+z^3+z^2+1", "z^128+z^7+z^2+z+1", "GF(2013265921)"
KERNELS = {
    "fold": "r[i] = a[i] + beta * (b[i] - a[i])",
    "weigh": "r = sum(a[i] * base(w[i]))",
    "lambda": "acc[i] += base(c) * a[i]",
}
FIELDS = [
    (RS, ""),
    ("z^13+z^4+z^3+z+1", "layout=words"),
    (GCM, "layout=reflected"),
    ("z^67+z^5+z^2+z+1", "layout=montgomery"),
    ("z^7+z+1", "representation=z^7+z^3+1"),
    ("GF(2^64-59)", ""),
    (f"{BABY}[x]/(x^3-2)", ""),
    (BABY, "layout=montgomery"),
    ("GF(2)[z]/(z^33+z^10+1)[u]/(u^2+u+1)", ""),
    ("GF(2)[z]/(z^3+z+1)[u]/(u^2+u+1)", ""),
]
MORE_FIELDS = [
    *(
        (spec, f"layout={layout}")
        for spec in ("z^5+z^2+1", "z^17+z^3+1", "GF(2^32)", "GF(2^64)", GCM, "z^163+z^7+z^6+z^3+1")
        for layout in ("words", "packed", "montgomery", "reflected")
    ),
    *(
        (spec, f"layout={layout}")
        for spec in (
            *("GF(3)", "GF(65537)", BABY, "GF(1099511627791)", "GF(12297829382473034447)"),
            *("GF(251)[x]/(x^2+1)", f"{BABY}[x]/(x^4-11)", "GF(2^64-2^32+1)[x]/(x^2-7)"),
        )
        for layout in ("words", "packed", "montgomery")
    ),
    ("z^7+z+1", "representation=normal"),
    *(
        (spec, setting)
        for spec in ("QM31", "Binius8", "Binius128", "GLS254", "GF(4)[y]/(y^9+y+1)")
        for setting in ("", "layout=words")
    ),
    ("K-163", ""),
    ("K-163", "representation=z^163+z^57+z^49+z^29+1"),
    ("K-163 normal", ""),
    ("K-163 normal", "representation=polynomial"),
]


@cache
def loaded(spec, setting="", targets="portable"):
    choices = dict([setting.split("=")]) if setting else {}
    return fieldsmith.load(spec, targets=targets, choices=choices, kernels=KERNELS)


@pytest.fixture
def rs():
    return loaded(RS).field


def check_against_elements(spec, own):
    F, p, random = own.field, read_spec(spec).field.characteristic, Random(0)

    def nonzero():
        return F([random.randrange(p) for _ in range(F.degree)]) or nonzero()

    xs, ys = ([F([-1] * F.degree), *(nonzero() for _ in range(36))] for _ in range(2))
    a, b, c, zero = F.array([int(x) for x in xs]), F.array(ys), ys[1], F(0)
    assert list(a) == xs and b.tolist() == [int(y) for y in ys]
    assert list(F(np.asarray(a)[::-1])) == xs[::-1] and np.asarray(a).dtype == a.dtype
    assert a.to_bytes().tobytes() == b"".join(map(bytes, xs))
    assert list(F.array.from_bytes(b"".join(map(bytes, xs)))) == xs == list(copy.deepcopy(a))
    assert F(np.array([1, 2], np.int8)).tolist() == [1, 2]
    if p > 2:
        assert [F(row) for row in a.coefficients().tolist()] == xs
        assert list(F.array.from_coefficients(a.coefficients())) == xs
    for op in (operator.add, operator.sub, operator.mul, operator.truediv):
        assert list(op(a, b)) == list(map(op, xs, ys))
        assert list(op(a, c)) == [op(x, c) for x in xs]
        assert list(op(c, a[::2])) == [op(c, x) for x in xs[::2]]
        assert op(a[:3, None], b[:2])[2, 1] == op(xs[2], c)
        assert int(op(F.array(xs[0]), c)) == int(op(xs[0], c))
        assert op(a[:0], c).tolist() == []
    assert list(-a) == [-x for x in xs] == list(a * -1) and list(3 * a) == [x + x + x for x in xs]
    assert list(a**-5) == [x**-5 for x in xs] and (a - a)[0] == zero
    exponents = np.array([0, 1, -(2**63), 2**63 - 1, 6])
    assert list(a[:5] ** exponents) == [x ** int(e) for x, e in zip(xs, exponents, strict=False)]
    assert (a * b / b == a).all() and not (a + b == a).any() and (xs[3] == a)[3]
    assert (a.sum(), a.prod()) == (sum(xs, zero), reduce(operator.mul, xs))
    assert a @ b == sum(map(operator.mul, xs, ys), zero) and a[:0] @ b[:0] == zero
    m, n = a[:12].reshape(3, 4), b[:20].reshape(4, 5)
    assert (m @ n == (m[:, :, None] * n).sum(1)).all() and (n.T @ m.T == (m @ n).T).all()

    kernels, w = own.kernels, np.array([random.randrange(p) for _ in xs], np.uint64)
    assert (kernels.fold(a, c, b) == a + c * (b - a)).all()
    assert kernels.weigh(a, w) == (a * w).sum()
    assert (kernels["lambda"](p - 1, b, acc=a.copy()) == a - b).all()

    with pytest.raises(ZeroDivisionError):
        a / F.array([*ys[1:], zero])
    top = p if p > 2 else (bits := read_spec(spec).field.bits) + 1 & ~bits
    for bad in ([-1], [top], [1 << 8 * len(bytes(c))]):
        with pytest.raises(InputError):
            F.array(bad)


@pytest.mark.parametrize(("spec", "setting"), FIELDS)
def test_arrays_agree_with_elements(spec, setting):
    check_against_elements(spec, loaded(spec, setting))


@pytest.mark.sweep
@pytest.mark.parametrize(("spec", "setting"), MORE_FIELDS)
def test_every_layout(spec, setting):
    check_against_elements(spec, loaded(spec, setting, ()))


@pytest.mark.parametrize(
    ("spec", "choices", "layout"),
    [
        (RS, {}, "packed"),
        (BABY, {}, "packed"),
        (RS, {"layout": "words"}, "words"),
        (BABY, {"reduce": "montgomery"}, ""),
        ("z^7+z+1", {"representation": "normal"}, ""),
        ("K-163", {}, ""),
    ],
)
def test_the_default_layout(spec, choices, layout):
    assert for_numpy(Variant.of(read_spec(spec), (), choices)).spec.layout == layout


def test_any_array_of_integers_means_its_values():
    F = fieldsmith.load("z^64+z^4+z^3+z+1", targets="portable").field
    plain = np.array([2**63, 5], np.uint64)
    unaligned = np.frombuffer(b"\0" + plain.tobytes(), np.uint64, offset=1)  # read-only too
    for values in (plain, plain.astype(">u8"), plain.repeat(2)[::2], unaligned, plain.astype("O")):
        assert (F(values) * F(2)).tolist() == [0x1B, 10]
    assert (F.array(unaligned, copy=False) * F(2)).tolist() == [0x1B, 10]
    for five in (array("Q", [5]), memoryview(array("Q", [5])), [np.uint8(5)]):
        assert F.array(five).tolist() == [5]
    assert F(np.array(5)) == F(np.uint64(5)) == F(5) == F(np.array([5], np.uint64))[0]
    assert F.array([2**63, 1]).tolist() == [2**63, 1] and F.array([]).shape == (0,)
    with pytest.raises(TypeError):
        F.array.from_bytes(memoryview(array("Q", [5])))
    with pytest.raises(ValueError, match="does not fit"):
        np.asarray(F(plain), np.uint8)


def test_bad_values_are_refused(rs):
    for bad in (np.array([256]), np.array([-1], np.int8), [2**63, -1], np.array([256], ">u2")):
        with pytest.raises(InputError, match="out of range"):
            rs.array(bad)
    masked = np.ma.array([1], mask=[True])
    for bad in (np.ones(2), np.array([True]), [1.0], b"\1", "1", None, masked, [[1], None]):
        with pytest.raises(TypeError):
            rs.array(bad)
    a = rs.array([1, 2, 3])
    for error, call in [
        (ValueError, lambda: a + a[:2]),
        (ValueError, lambda: a @ a[:2]),
        (ValueError, lambda: bool(a)),
        (InputError, lambda: operator.setitem(a, 0, 256)),
        (InputError, lambda: loaded(RS).kernels.weigh(a, [0, 1, 2])),
        (ZeroDivisionError, lambda: (a - a) ** -1),
        (ZeroDivisionError, lambda: (a - a).inverse()),
        (TypeError, lambda: a + 1),
        (TypeError, lambda: np.ones(3, int) + a),
        (TypeError, lambda: a * 1.0),
        (TypeError, lambda: a**a),
        (TypeError, lambda: np.convolve(a, a)),
        (TypeError, lambda: np.sqrt(a)),
    ]:
        with pytest.raises(error):
            call()


def test_fields_do_not_mix_but_layouts_do(rs):
    a, other = rs.array([1, 2]), loaded(BABY, "layout=montgomery").field.array([1, 2])
    for op in (operator.add, operator.mul, operator.matmul, operator.eq):
        for operand in (other, other[0]):
            with pytest.raises(TypeError):
                op(a, operand)
    for foreign in (other, [other], list(other), np.array(list(other), object)):
        with pytest.raises(TypeError):
            rs.array(foreign)
    reflected = loaded(RS, "layout=reflected").field.array([2, 128])
    assert (a * reflected).tolist() == (reflected * a).tolist() == [2, 0x1D]
    assert (a * reflected[1]).tolist() == [128, 0x1D]


def test_memory_is_shared_only_when_asked(rs):
    buffer = np.arange(8, dtype=np.uint8)
    own, shared = rs(buffer), rs.array(buffer[::2], copy=False)
    shared *= rs(2)
    assert buffer.tolist() == [0, 1, 4, 3, 8, 5, 12, 7] and own.tolist() == [*range(8)]
    assert np.shares_memory(np.asarray(shared), buffer)
    assert not np.shares_memory(np.array(shared), buffer)
    with pytest.raises(ValueError, match="takes an array of uint8"):
        rs.array(buffer.astype(int), copy=False)
    frozen = rs.array(np.frombuffer(b"\1\2", np.uint8), copy=False)
    with pytest.raises(ValueError, match="read-only"):
        frozen += frozen


@pytest.mark.parametrize("op", [operator.iadd, operator.imul, operator.itruediv])
def test_overlap_in_place(op, rs):
    every = slice(None)
    for left, right in [
        (slice(1, None), slice(-1)),
        (slice(-1), slice(1, None)),
        (every, slice(None, None, -1)),
        (slice(None, None, 2), slice(100)),
        (every, slice(3, 4)),
        (every, every),
    ]:
        a = rs(np.arange(1, 201))
        expected = op(a[left].copy(), a[right].copy())
        op(a[left], a[right])
        assert (a[left] == expected).all()


def test_numpy_functions(rs):
    a = rs(np.arange(24).reshape(2, 3, 4))
    assert np.sum(a, axis=(0, -1)).tolist() == np.bitwise_xor.reduce(a.tolist(), (0, 2)).tolist()
    assert np.array_equal(np.multiply(a, a), np.square(a)) and np.array_equal(a, a.tolist())
    assert np.array_equal(np.add.reduce(a), a[0] + a[1]) and np.shape(a) == (2, 3, 4)
    assert np.array_equal(a @ a[0].T, np.stack([np.dot(each, a[0].T) for each in a]))
    assert np.array_equal(a @ a[1, 1], (a * a[1, 1]).sum(-1))
    assert (a[0, :, :0] @ a[0, :0]).tolist() == [[0] * 4] * 3
    assert a[a == 5].tolist() == [5] and np.concatenate([a, a], axis=1).shape == (2, 6, 4)


def test_the_arguments_of_a_kernel(rs):
    kernels, a = loaded(RS).kernels, rs(np.arange(100))
    buffer, expected = np.arange(101, dtype=np.uint8), kernels.fold(a, 7, 9)
    kernels.fold(b=9, beta=7, a=buffer[:-1], r=buffer[1:])
    assert (expected == buffer[1:]).all() and list(kernels) == list(KERNELS)
    for call in (
        lambda: kernels.fold(a, 7),
        lambda: kernels.fold(a, 7, a, a=a),
        lambda: kernels.fold(a, a, a),
        lambda: kernels["lambda"](1, a),
    ):
        with pytest.raises(TypeError):
            call()
    with pytest.raises(ValueError, match="does not fit"):
        kernels.fold(a, 7, a, r=a[:1])


def test_other_threads_run_during_a_call(rs):
    """With no switching by the clock, a thread can only see a call's middle if it lets go."""
    buffer, seen = np.ones(1 << 22, np.uint8), False
    a, two, interval = rs.array(buffer, copy=False), rs(2), sys.getswitchinterval()
    worker = threading.Thread(target=lambda: [a.__imul__(two) for _ in range(20000) if not seen])
    sys.setswitchinterval(60)
    try:
        worker.start()
        while worker.is_alive() and not seen:
            seen = buffer[0] != buffer[-1]
            worker.join(1e-4)
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert seen


def test_importing_fieldsmith_does_not_import_numpy():
    program = "import sys, fieldsmith, fieldsmith.cli; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True, cwd=Path(__file__).parents[2])
