import random
import shutil
import subprocess
from pathlib import Path

import pytest

from fieldsmith.generator.algebra import gf2
from fieldsmith.generator.errors import InputError
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.oracle import field_of

STAND_IN = Path(__file__).parent / "relic"
FUNCTIONS = ("muln", "mulm", "sqrm", "invn", "srtn", "slvn", "trcn", "itrn")
FAST = ("-DFB_MUL=INTEG", "-DFB_SQR=INTEG", "-DFB_INV=LOWER")
needs_cmake = pytest.mark.skipif(not shutil.which("cmake"), reason="cmake is not installed")


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def planted(exported, polynomial):
    folder = exported("relic", polynomial, prefix="f")
    shutil.copytree(STAND_IN, folder / "src")
    shutil.copytree(folder / "fieldsmith-f", folder / "src/low/fieldsmith-f")
    return folder


def configure(folder, degree, *options):
    settings = ("-DARITH=fieldsmith-f", f"-DFB_POLYN={degree}", "-DWSIZE=64", "-DAMALG=off", *FAST)
    return run("cmake", "-S", "src", "-B", "build", *settings, *options, cwd=folder)


def right_answers(name, modulus, a, b):
    if name == "muln":
        return {gf2.multiply(a, b)}
    field = field_of(modulus)
    a, b = gf2.divide(a, modulus)[1], gf2.divide(b, modulus)[1]
    if name == "slvn":
        root = field.solve(a ^ field.trace(a))
        return {0} if root is None else {root, root ^ 1}
    unary = {"sqrm": field.sqr, "itrn": field.sqr, "invn": field.inv, "srtn": field.sqrt}
    return {field.mul(a, b) if name == "mulm" else unary.get(name, field.trace)(a)}


@needs_cmake
@pytest.mark.parametrize(
    "polynomial",
    [
        "z^283 + z^12 + z^7 + z^5 + 1",
        *(
            pytest.param(name, marks=pytest.mark.sweep)
            for name in ("aes", "gf2_64", "sqrt127", "ghash", "K-163", "sqrt233", "sqrt571")
        ),
    ],
)
def test_back_end_computes_in_its_field_and_refuses_another(exported, polynomial):
    modulus = read_spec(polynomial).field.modulus
    degree = gf2.degree(modulus)
    size = (degree + 63) // 64 * 8
    folder = planted(exported, polynomial)
    configured = configure(folder, degree)
    assert (configured.returncode, configured.stderr) == (0, "")
    built = run("cmake", "--build", "build", cwd=folder)
    assert built.returncode == 0, built.stderr

    rng = random.Random(1)
    values = [0, 1, 2**degree - 1, 2 ** (degree - 1), 256**size - 1]
    values += [rng.getrandbits(bits) for bits in [degree] * 12 + [8 * size] * 2]
    others = [modulus ^ 2, modulus ^ 2 ** (degree - 1)]
    cases = [
        (name, in_place, chosen, a, rng.choice(values))
        for chosen in (modulus, *others, modulus)
        for name in FUNCTIONS
        for in_place in (0, 1)
        for a in values
    ]
    lines = (
        f"{name} {in_place} "
        + " ".join((n % 256**size).to_bytes(size, "little").hex() for n in numbers)
        for name, in_place, *numbers in cases
    )
    answers = run(folder / "build/caller", input="\n".join(lines), check=True).stdout.splitlines()
    for (name, _, chosen, a, b), answer in zip(cases, answers, strict=True):
        threw, digits = answer.split()
        result = int.from_bytes(bytes.fromhex(digits), "little")
        if chosen == modulus:
            assert threw == "0" and result in right_answers(name, modulus, a, b), (name, a, b)
        else:
            assert (threw, result) == ("1", 0), name


@needs_cmake
def test_other_builds_are_refused(exported):
    folder = planted(exported, "aes")
    for option, reason in [
        ("-DFB_POLYN=9", "-DFB_POLYN=8"),
        ("-DWSIZE=32", "-DWSIZE=64"),
        ("-DAMALG=on", "-DAMALG=off"),
    ]:
        refused = configure(folder, 8, option)
        assert refused.returncode and reason in refused.stderr
    slow = configure(folder, 8, "-DFB_MUL=LODAH")
    assert slow.returncode == 0 and "FB_METHD" in slow.stderr
    for sizes in (("-DFB_POLYN=9", "-DWSIZE=64"), ("-DFB_POLYN=8", "-DWSIZE=32")):
        refused = run("cc", "-E", "-Isrc", *sizes, "fieldsmith-f/relic_fb_inv_low.c", cwd=folder)
        assert refused.returncode and "needs FB_POLYN=8 and WSIZE=64" in refused.stderr


def test_what_relic_cannot_use_is_refused(exported):
    with pytest.raises(InputError, match="takes no representation"):
        exported("relic", "aes", representation="z^8+z^4+z^3+z^2+1")
    with pytest.raises(InputError, match="lower"):
        exported("relic", "aes", prefix="Aes")
