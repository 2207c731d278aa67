import shutil
import subprocess
import sys
from importlib.resources import files
from random import Random

import pytest

from fieldsmith.generator.algebra import gf2
from fieldsmith.generator.algebra.affine import AffineCurve
from fieldsmith.generator.algebra.agm import frobenius_trace
from fieldsmith.generator.explore.seeded import has_small_torsion
from fieldsmith.generator.spec import named_specs, read_spec
from fieldsmith.generator.spec.counting import point_counts
from fieldsmith.generator.spec.modulus import is_field, sparsest

# 2^m + 1 - ellcard(E) in PARI/GP 2.15, for `seeded(m, m)`.
PARI = {
    9: -43,
    10: -39,
    17: 231,
    32: 78795,
    33: -38283,
    64: -5375373035,
    65: 232332173,
    96: 459281687171461,
    163: 3361533097618917806519301,
    176: 287471035480045659255686437,
    283: 4525532532976752597398014399709187085218435,
}


def seeded(m, seed):
    """Over a dense modulus, if the seed is a multiple of 3."""
    random = Random(seed)
    moduli = iter(lambda: 1 << m | random.getrandbits(m), 0)
    modulus = sparsest(m) if seed % 3 else next(filter(is_field, moduli))
    return AffineCurve(modulus, random.getrandbits(m), random.randrange(1, 1 << m))


def pari_count(curve):
    script = (
        f"g = ffgen(Mod(1, 2) * Pol(binary({curve.field.modulus})));"
        "e(n) = subst(Pol(binary(n)), x, g) * g^0;\n"
        f"print(ellcard(ellinit([1, e({curve.a}), 0, 0, e({curve.b})], g)))"
    )
    return int(subprocess.check_output(["gp", "-qf", "-s", "400M"], input=script, text=True))


@pytest.mark.parametrize(("m", "trace"), PARI.items())
def test_answers_of_pari(m, trace):
    assert point_counts(seeded(m, m))[-1] == 2**m + 1 - trace


@pytest.mark.sweep
@pytest.mark.skipif(not shutil.which("gp"), reason="needs PARI's gp")
@pytest.mark.parametrize("m", [*range(2, 72), 127, 128, 129, 192, 255, 256, 409, 571, 1024])
def test_random_curves_agree_with_pari(m):
    for seed in range(1, 4 if m < 300 else 2):
        curve = seeded(m, 3000 * m + seed)
        assert point_counts(curve)[-1] == pari_count(curve)


@pytest.mark.parametrize("modulus", [0b111, 0b1011, 0b11111, 0b100101, 0b1000011])
def test_the_lift_of_every_curve_over_a_tiny_field(modulus):
    size = 2 ** gf2.degree(modulus)
    for b in range(1, size):
        by_every_element = point_counts(AffineCurve(modulus, 0, b))[-1]
        assert size + 1 - frobenius_trace(modulus, b) == by_every_element


@pytest.mark.parametrize(
    "draft",
    [
        pytest.param(d, id=d.name, marks=[pytest.mark.sweep] * (d.field.degree > 200))
        for d in named_specs()
        if d.curve and not d.extension
    ],
)
def test_named_curves(draft):
    spec = read_spec(draft.name)
    counted = point_counts(AffineCurve(spec.field.modulus, spec.curve.a, spec.curve.b))[-1]
    assert counted == draft.curve.order * draft.curve.cofactor


@pytest.mark.parametrize(
    ("polynomial", "b", "points"), [("17,3,0", 3, 130_982), ("41,3,0", 0xB, 2_199_023_965_830)]
)
def test_textbook_curves_need_no_order(read, polynomial, b, points):
    curve = read(f'[field]\npolynomial = "{polynomial}"\n[curve]\na = 1\nb = {b}').curve
    assert curve.order * curve.cofactor == points


@pytest.mark.parametrize("name", ["B-163", "c2onb191v4", "GLS254"])
def test_no_basis_needs_an_order(read, name):
    spec = read_spec(name)
    lines = files("fieldsmith.params").joinpath(f"{spec.name}.toml").read_text().splitlines()
    kept = [line for line in lines if not line.startswith(("order", "cofactor"))]
    assert len(kept) == len(lines) - 2
    assert read("\n".join(kept)) == spec


def test_a_small_order_is_checked_by_counting(read):
    text = '[field]\npolynomial = "17,3"\n[curve]\na = 1\nb = 3\norder = 79'
    assert read(text).curve.cofactor == 130_982 // 79


def test_the_counts_over_a_large_subfield_are_factors():
    modulus = sparsest(2 * 67)
    field = gf2.Residues(modulus)
    b = field.multiply(0b1011, field.square(0b1011, 67))
    below, twist, *_, points = point_counts(AffineCurve(modulus, 0, b))
    assert points == 2**134 + 1 - frobenius_trace(modulus, b)
    assert below * twist == points and below + twist == 2 * (2**67 + 1)


def test_a_curve_with_an_order_is_read_without_flint():
    script = (
        "import sys; from fieldsmith.generator.spec import read_spec;"
        "[*map(read_spec, ['K-163', 'B-163', 'c2pnb176v1'])]; print('flint' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


@pytest.mark.parametrize("m", [5, 6, 7, 20, 21])
def test_small_torsion_is_found_without_counting(m):
    for curve in (seeded(m, seed) for seed in range(60)):
        points = point_counts(curve)[-1]
        assert has_small_torsion(curve) == (points % 3 == 0 or points % 8 == 0)
