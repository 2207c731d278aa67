import random
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.exports import kind_named
from fieldsmith.generator.library.interface import Generated
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.oracle import field_of, group_of

CALLER = Path(__file__).with_name("tiny_ecdh_caller.c")
RESIDUE = CALLER.with_name("tiny_ecdh_residue.c")
# Key bytes, and the number that ECC_CURVE has.
CURVES = {
    "K-163": (24, 2),
    "B-163": (24, 1),
    "K-233": (32, 4),
    "K-283": (36, 6),
    "sect113r1": (16, 11),
    "c2pnb176v1": (24, 11),
}
# The x of the public key that tiny-ECDH-c itself gives for a private key.
FROM_UPSTREAM = {
    "K-163": (2**100, "02c635dce7c60e4e945ce312ff13499876b4217701000000"),
    "K-233": (
        2**201 + 2**100 + 7,
        "5c4491af3f5b2757dca8f7132041544207cefd1e3ae6e0d116a156ea4e010000",
    ),
}


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def build(folder, *flags):
    for command in (
        ("make", "CFLAGS=-O1", f"CPPFLAGS=-Wall -Wextra -Werror {' '.join(flags)}"),
        ("cc", *flags, "-I.", CALLER, "libecdh.a", "-o", "caller"),
    ):
        done = run(*command, cwd=folder)
        assert done.returncode == 0, done.stderr


def call(folder, size, cases):
    """Gives the caller's sizes, and (ok, key, (x, y)) for each (function, key, (x, y))."""
    lines = (
        " ".join([what, *(n.to_bytes(size, "little").hex() for n in (key, *peer))])
        for what, key, peer in cases
    )
    sizes, *answers = run(folder / "caller", input="\n".join(lines), check=True).stdout.splitlines()
    results = []
    for answer in answers:
        data = bytes.fromhex(answer[2:])
        key, x, y = (int.from_bytes(data[i * size :][:size], "little") for i in range(3))
        results.append((int(answer[0]), key, (x, y)))
    return [int(n) for n in sizes.split()], results


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name in FROM_UPSTREAM else pytest.mark.sweep)
        for name in CURVES
    ],
)
def test_keys_and_secrets_match_the_model(exported, name):
    spec, (size, number) = read_spec(name), CURVES[name]
    curve, degree, group = spec.curve, spec.field.degree, group_of(spec)
    folder, rng, none = exported("tiny-ecdh", name), random.Random(1), (0, 0)
    base = -2 if curve.a == 0 else 2

    def scalar(key):
        return sum(base**i for i in range(8 * size) if key >> i & 1) % curve.order

    keys = [1, 256**size - 1, curve.order + 1, *(rng.getrandbits(8 * size) for _ in range(4))]
    odd_bits = 256**size // 3 * 2 if base < 0 else 0
    zero = (curve.order + odd_bits) ^ odd_bits
    peer = group.mul_base(rng.randrange(1, curve.order))
    order_two = (0, field_of(spec.field.modulus).sqrt(curve.b))
    mixed = group.add(peer, order_two)
    x, y = peer
    invalid = [none, order_two, (x, y ^ 1), (x ^ spec.field.modulus, y), (x, y | 256**size // 2)]

    top, shortest = 2 ** (curve.order.bit_length() - 1), 2 ** (degree // 2 - 1)
    generated = {
        ("g", key, none): (1, key % top, group.mul_base(scalar(key % top)))
        for key in (shortest, *keys[1:])
    }
    generated |= {("g", key, none): (0, key, none) for key in (0, shortest - 1)}
    generated["g", top, none] = (0, 0, none)

    for flags, factor in [((), 1), (("-DECDH_COFACTOR_VARIANT=1",), curve.cofactor)]:
        expected = dict(generated)
        for key in keys:
            secret = (1, key, group.mul(scalar(key) * factor, peer))
            expected["s", key, peer] = expected["i", key, peer] = secret
            expected["s", key, mixed] = secret if flags else (0, key, none)
        expected |= {("s", 3, point): (0, 3, none) for point in invalid}
        expected |= {("s", key, peer): (0, key, none) for key in (0, zero)}
        build(folder, *flags)
        sizes, results = call(folder, size, expected)
        assert sizes == [number, degree, size, 2 * size]
        assert dict(zip(expected, results, strict=True)) == expected

    run("cc", "-O2", "-I.", RESIDUE, "libecdh.a", "-o", "residue", cwd=folder, check=True)
    assert run(folder / "residue").returncode == 0

    if name in FROM_UPSTREAM:
        key, known = FROM_UPSTREAM[name]
        _, [(_, _, (x, _))] = call(folder, size, [("g", key, none)])
        assert x.to_bytes(size, "little").hex() == known


def test_a_caller_for_another_curve_does_not_link(exported):
    folder = exported("tiny-ecdh", "sect113r1", "sect131r1", targets=["portable"])
    run("make", "CFLAGS=-O0", cwd=folder, check=True)
    link = "cc", "-O2", "-I.", RESIDUE, "libecdh.a", "-o", "residue"
    refused = run(*link, "-DECC_CURVE=ECC_CURVE_SECT131R1", cwd=folder)
    assert refused.returncode and "_for_ECC_CURVE_SECT131R1" in refused.stderr
    run(*link, cwd=folder, check=True)
    assert run(folder / "residue").returncode == 0  # unoptimised code wipes its stack too


def test_ecc_curve_selects_among_the_specs():
    specs = [read_spec("K-283"), replace(read_spec("B-163"), name="mine", aliases=())]
    variants = [Variant.of(spec) for spec in (*specs, read_spec("sect113r1"))]
    libraries = [Generated(variant, interface=None, files={}) for variant in variants]
    header = kind_named("tiny-ecdh").files(libraries)["ecdh.h"]

    def selected(*flags):
        return run("cc", "-E", "-P", *flags, "-", input=header + "CURVE_DEGREE ECC_PRV_KEY_SIZE")

    assert selected().stdout.split()[-2:] == ["163", "24"]
    assert selected("-DECC_CURVE=NIST_K283").stdout.split()[-2:] == ["283", "36"]
    assert selected("-DECC_CURVE=ECC_CURVE_SECT113R1").stdout.split()[-2:] == ["113", "16"]
    for absent in ("NIST_K163", "MISSPELT"):
        refused = selected(f"-DECC_CURVE={absent}")
        assert refused.returncode and "was not exported" in refused.stderr


def test_what_tiny_ecdh_cannot_use_is_refused():
    kind, k163 = kind_named("tiny-ecdh"), read_spec("K-163")
    with pytest.raises(InputError, match="needs a curve"):
        kind.check([Variant.of(read_spec("aes"))])
    with pytest.raises(InputError, match="two specs are the curve NIST_K163"):
        kind.check([Variant.of(k163), Variant.of(k163, prefix="again")])
