"""The generated point decoder against the model, on seeded mutations of valid encodings."""

from random import Random

import pytest

from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.cases.calls import Suite
from fieldsmith.harness.cases.curves import expect_decoding
from fieldsmith.harness.oracle import group_of

TOYS = {
    "koblitz": 'field.polynomial = "11,2"\ncurve = {a = 1, b = 1}',
    "odd": 'field = {characteristic = 13, polynomial = "x^3 - 2"}\ncurve = {a = -3, b = 5}',
    "general": 'field.polynomial = "13,4,3,1"\ncurve = {a = 0, b = 7}',
    "normal": 'field = {basis = "normal", degree = 11}\ncurve = {a = 1, b = 1}',
}


def mutated(data, random):
    data = bytearray(data)
    for _ in range(random.choice((0, 1, 1, 1, 2))):
        i = random.randrange(len(data) + 1)
        match random.randrange(6):
            case 0:
                data[:1] = [random.randrange(8)]
            case 1:
                data[i : i + random.randrange(2)] = random.randbytes(random.randrange(2))
            case _:
                data[i : i + 1] = [byte ^ 1 << random.randrange(8) for byte in data[i : i + 1]]
    return bytes(data)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("koblitz", 400),
        ("odd", 200),
        *(pytest.param(name, 3000, marks=pytest.mark.sweep) for name in TOYS),
        *(pytest.param(name, 300, marks=pytest.mark.sweep) for name in ("K-163", "paper-32")),
    ],
)
def test_mutated_points(name, count, tmp_path, sources_of, assert_valid):
    (path := tmp_path / "toy.toml").write_text(f'name = "tiny"\n{TOYS.get(name)}')
    spec = path if name in TOYS else name
    g, random, suite = group_of(read_spec(spec)), Random(count), Suite("model", "mutations")
    outcomes = set()
    for i in range(count):
        # Half start in the subgroup, and half anywhere on the curve.
        start = g.lift(g.field.random(random)) if i % 2 else None
        start = start or g.mul_base(random.randrange(g.curve.order))
        data = mutated(g.encode(start, random.choice((2, 4, 6))), random)
        point = g.decode(data)
        inside = point is not None and g.mul(g.curve.order, point) is None
        outcomes.add((point is not None, inside))
        expect_decoding(suite, g, data, point if inside else None)
        cleared = g.cleared(point)
        options = {"gives": g.padded(cleared), "returns": cleared is not None}
        suite.expect("point_from_bytes_cleared", data, **options)
    assert outcomes == {(False, False), (True, False), (True, True)}
    assert "mutations" in assert_valid(sources_of(spec, "portable"), [suite])
