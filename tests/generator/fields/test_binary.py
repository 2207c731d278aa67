"""The kernels of arbitrary fields, interpreted: every option, layout and target."""

from random import Random

import pytest

from fieldsmith.generator.algebra import gf2
from fieldsmith.generator.choices import AUTO, Decisions, Site
from fieldsmith.generator.fields.binary.field import BinaryField
from fieldsmith.generator.fields.binary.multiply import MULTIPLY
from fieldsmith.generator.fields.binary.reduce import REDUCE
from fieldsmith.generator.fields.binary.square import SQUARE
from fieldsmith.generator.fields.layout import Layout
from fieldsmith.generator.ir import linearity
from fieldsmith.generator.ir.interpret import Interpreter
from fieldsmith.generator.ir.nodes import buffers
from fieldsmith.generator.spec import model
from fieldsmith.generator.targets import TARGETS

LAYOUTS = [
    *((name, True) for name in ("portable", "portable32", "zbc", "avx2")),
    *((name, wide) for name in ("avx512", "pclmul", "pmull") for wide in (False, True)),
]


def field_of(modulus, target, wide, **choices):
    site = Site(model.Spec("f", model.BinaryField(modulus)), TARGETS[target])
    layout = (Layout.wide if wide else Layout.narrow)(site.target)
    return BinaryField(Decisions(site, choices), layout, Layout.wide(site.target))


def run(field, function, *operands):
    arrays = [[x >> 64 * i & 2**64 - 1 for i in range(field.words) for x in xs] for xs in operands]
    Interpreter().run(function, arrays[0], *arrays)
    lanes = (arrays[0][lane :: field.lanes] for lane in range(field.lanes))
    return [sum(word << 64 * i for i, word in enumerate(lane)) for lane in lanes]


def arbitrary_modulus(random):
    """Products and squares need no irreducibility, so any shape can be tried."""
    degree = random.choice(
        [random.randrange(2, 420), 64 * random.randrange(1, 6) + random.randrange(-1, 2)]
    )
    highest = random.choice([min(degree, 12), degree // 2 + 1, degree])
    terms = random.sample(range(highest), min(highest, random.choice([1, 3, 3, 5, 40])))
    return gf2.from_exponents({degree, 0, *terms})


def check_every_option(seed):
    random = Random(seed)
    modulus = arbitrary_modulus(random)
    f = gf2.Residues(modulus)
    for target, wide in LAYOUTS:
        site = field_of(modulus, target, wide).decisions.site
        options = {
            c.name: [o for o in c.options_at(site) if o != AUTO] for c in (MULTIPLY, REDUCE, SQUARE)
        }
        for turn in range(max(map(len, options.values()))):
            choices = {name: listed[turn % len(listed)] for name, listed in options.items()}
            field = field_of(modulus, target, wide, **choices)
            a, b = (
                [random.getrandbits(f.degree) | 1 << f.degree - 1 for _ in range(field.lanes)]
                for _ in "ab"
            )
            where = gf2.exponents(modulus), target, wide, choices
            assert run(field, field.mul, a, b) == list(map(f.multiply, a, b)), where
            assert run(field, field.sqr, a) == list(map(f.square, a)), where
            linearity.prove(field.sqr, field.words, field.lanes, [(0,)])


@pytest.mark.parametrize("seed", range(10))
def test_every_option_on_arbitrary_moduli(seed):
    check_every_option(seed)


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(10, 600))
def test_every_option_on_many_moduli(seed):
    check_every_option(seed)


@pytest.mark.parametrize(("target", "wide"), LAYOUTS)
@pytest.mark.parametrize("terms", [[2, 1], [64, 4, 3, 1], [131, 8, 3, 2]], ids=str)
@pytest.mark.parametrize("multisquare", ["repeated", "matrix", "pieces"])
def test_roots_and_powers(terms, target, wide, multisquare):
    f = gf2.Residues(gf2.from_exponents([*terms, 0]))
    field = field_of(f.modulus, target, wide, multisquare=multisquare)
    a = [Random(lane).getrandbits(f.degree) for lane in range(field.lanes)]
    assert [f.square(root) for root in run(field, field.sqrt, a)] == a
    assert run(field, field.frobenius(7), a) == [f.square(x, 7) for x in a]


@pytest.mark.parametrize(
    ("target", "wide"), [("avx512", False), ("avx2", False), ("avx2", True), ("pmull", True)]
)
def test_a_map_by_pieces_is_proved_and_has_a_small_table(target, wide):
    field = field_of(gf2.from_exponents([233, 74, 0]), target, wide, multisquare="pieces")
    kernel = field.frobenius(29)
    linearity.prove(kernel, field.words, field.lanes, [(0,)])
    entries, _ = (buffer for buffer in buffers(kernel.body) if buffer.role == "table")
    assert entries.size <= 256 * field.words * (1 if wide else 0.5)
    if target != "avx512":  # any blocks are linear, but a lookup's entries need not be
        entries.data = (entries.data[0] ^ 1, *entries.data[1:])
        with pytest.raises(linearity.NotProved, match="lookup"):
            linearity.prove(kernel, field.words, field.lanes, [(0,), (0,)])


def test_five_words_take_thirteen_products():
    modulus = gf2.from_exponents([283, 12, 7, 5, 0])
    field = field_of(modulus, "pclmul", False, multiply="five-way", reduce="factored")
    assert sum(node.op == "clmul" for node in field.mul.body) == 13
